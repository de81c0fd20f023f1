/* What only the device's compiler can decide. It goes before each flattened core.
 *
 * Under a plain "unroll", LLVM 14 and earlier unroll a helper's loop in part before inlining has
 * given it a count, and the arrays that it indexes then stay in memory. */
#if defined __clang__ && !defined __NV_CL_C_VERSION
#define UNROLLED_FOR _Pragma("clang loop unroll(full)") for
#else
#define UNROLLED_FOR _Pragma("unroll") for
#endif

/* Byte n of the result is the byte of b:a that digit n of a literal selects. NVIDIA's compiler does
 * not find its instruction for this, without which Fugue and SIMD are over half as long again. */
static inline __attribute__((always_inline)) uint permute_bytes(uint a, uint b, uint digits)
{
    uint result = 0;
#ifdef __NV_CL_C_VERSION
    __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(digits));
#else
    UNROLLED_FOR (int n = 0; n < 4; n++) {
        const uint from = digits >> 4 * n & 7;
        result |= ((from < 4 ? a : b) >> from % 4 * 8 & 0xff) << 8 * n;
    }
#endif
    return result;
}
