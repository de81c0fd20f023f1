/* The qualifiers and intrinsics in OpenCL C 1.2, which has no generic pointers: one without a
 * qualifier reaches only the thread's own memory. States and tails lie there. */
typedef uchar uint8_t;
typedef short int16_t;
typedef uint uint32_t;
typedef ulong uint64_t;

#define ENTRY static __attribute__((noinline))
#define INLINE static inline __attribute__((always_inline, unused))
#define CONSTANT static __constant
#define IN_CONSTANT __constant
#define LOCAL __local

/* The kernels' names that OpenCL has taken. */
#define constant constant_
#define half half_
#define mix mix_

#define __builtin_clz(x) clz((uint32_t)(x))

#include "common.h"

/* The distance is from 1 to 31. */
INLINE uint32_t funnel_left(uint32_t high, uint32_t low, int n)
{
    return high << n | low >> (32 - n);
}

#define HAS_ADDRESS_SPACES
typedef struct {
    __global const quadword *message; /* if not null, the blocks lie here, `stride` quads apart */
    uint32_t stride;
    uint32_t thread; /* in its work-group */
    LOCAL const doubleword *tables;
} other_spaces;
