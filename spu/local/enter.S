/* cellhash_spu_enter(request, run). The ABI keeps $80 to $127, and a core keeps only $127. */
	.set	KEPT, 47
	.set	FRAME, 32 + 16 * KEPT

	.macro	each_kept, instruction
	.set	number, 80
	.rept	KEPT
	.set	offset, 32 + 16 * (number - 80)
	\instruction	number, offset($1)
	.set	number, number + 1
	.endr
	.endm

	.text
	.align	3
	.global	cellhash_spu_enter
	.type	cellhash_spu_enter, @function
cellhash_spu_enter:
	stqd	$0, 16($1)
	hbrp		/* two of these near an entry prevent the hang erratum (balancer/emit.py) */
	stqd	$1, -FRAME($1)
	il	$2, -FRAME
	a	$1, $1, $2	/* word 1, the room left on the stack, goes down as well */
	hbrp
	each_kept	stqd
	bisl	$0, $4
	il	$2, FRAME
	hbrp
	lqd	$0, 16 + FRAME($1)
	lnop
	lnop
	hbrp
	each_kept	lqd
	a	$1, $1, $2
	bi	$0
	.size	cellhash_spu_enter, . - cellhash_spu_enter
