#include "spu.h"

void spusim_library_call(spusim *spu, uint32_t code)
{
    spusim_fault(spu, SPUSIM_BAD_CALL, spu->pc, "library call 0x%x is not supported",
                 (unsigned)code);
}
