"""The pipeline balancer: a pass over the assembly that spu-gcc makes of a kernel.

    assembly   reads the text into functions and blocks
    lift       recovers each block's data flow, dropping the compiler's registers and spills
    loops      tidies loops, and moves their first loads an iteration earlier
    funnels    finds rotates and shifts, and spells them for the odd pipe
    plan       walks a block cycle by cycle and chooses each one's pipe
    allocate   gives the planned order registers, and spills what does not fit
    schedule   packs the result for dual issue
    search     repeats those three under different policies and keeps the shortest
    emit       adds hints and writes the text
    check      checks, from the two texts alone, that the data flow is unchanged

It relies on these properties of a kernel, and refuses one that visibly lacks them: it calls
nothing and returns nothing; its stack holds only spills; no argument points into its own static
data; it may read one block past its last; and its caller treats every register except $1 and $127
as clobbered.
"""
