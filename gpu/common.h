/* What OpenCL C and CUDA spell alike. Each one's language.h includes it. */
#include "variant.h"

#define LOOPED_FOR _Pragma("unroll 1") for
#define LIKELY(x) (x)
#define UNLIKELY(x) (x)
#define INNER_CONSTANT const

/* Each is one load or store. */
typedef struct {
    uint32_t part[2] __attribute__((aligned(8)));
} doubleword;

typedef struct {
    uint32_t part[4] QUAD_ALIGNED;
} quadword;

INLINE uint64_t join(uint32_t high, uint32_t low) { return (uint64_t)high << 32 | low; }
