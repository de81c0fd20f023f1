/* What the vector vocabulary needs from AArch64's NEON. x86.h says what each function does. */
#ifndef CELLHASH_NEON_H
#define CELLHASH_NEON_H

#include <arm_neon.h>

INLINE word v_gather(uint8_t *const p[ROWS], int bytes)
{
    return (word)(bytes > 8 ? vld1q_u8(p[0]) : vcombine_u8(vld1_u8(p[0]), vdup_n_u8(0)));
}

INLINE void v_scatter(uint8_t *const p[ROWS], word w) { vst1q_u8(p[0], (uint8x16_t)w); }

INLINE word v_zip(word a, word b, int bits, int high)
{
    if (bits == 8)
        return (word)(high ? vzip2q_u8((uint8x16_t)a, (uint8x16_t)b)
                           : vzip1q_u8((uint8x16_t)a, (uint8x16_t)b));
    if (bits == 32)
        return (word)(high ? vzip2q_u32((uint32x4_t)a, (uint32x4_t)b)
                           : vzip1q_u32((uint32x4_t)a, (uint32x4_t)b));
    return (word)(high ? vzip2q_u64((uint64x2_t)a, (uint64x2_t)b)
                       : vzip1q_u64((uint64x2_t)a, (uint64x2_t)b));
}

INLINE word v_shuffle(word x, word pattern)
{
    return (word)vqtbl1q_u8((uint8x16_t)x, (uint8x16_t)pattern);
}

typedef uint8x16_t native_row;
INLINE native_row shuffle_row(native_row x, native_row pattern) { return vqtbl1q_u8(x, pattern); }

INLINE word v_multiply_high(word a, word b)
{
    const int16x8_t x = (int16x8_t)a, y = (int16x8_t)b;
    return (word)vuzp2q_s16((int16x8_t)vmull_s16(vget_low_s16(x), vget_low_s16(y)),
                            (int16x8_t)vmull_high_s16(x, y));
}

#define HAS_CHEAP_SELECT

INLINE word w_select(word mask, word set, word clear)
{
    return (word)vbslq_u8((uint8x16_t)mask, (uint8x16_t)set, (uint8x16_t)clear);
}

/* The halves do not overlap, so they may be added, which is one instruction with the second shift.
 */
INLINE word v_rotate(word x, int n) { return (x << n) + (x >> (WORD_BITS - n)); }

#endif
