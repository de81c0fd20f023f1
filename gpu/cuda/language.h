/* The qualifiers and intrinsics in CUDA C++. */
#define ENTRY static __device__ __noinline__
#define INLINE __device__ __forceinline__
#define CONSTANT static __constant__ const
#define IN_CONSTANT const
#define LOCAL
#define UNROLLED_FOR _Pragma("unroll") for

#define __builtin_clz __clz

#include "common.h"

/* opencl/prelude.cl and opencl/language.h say what these mean. */
#define permute_bytes __byte_perm
INLINE uint32_t funnel_left(uint32_t high, uint32_t low, int n)
{
    return __funnelshift_l(low, high, n);
}
