/* SIMD's arithmetic modulo 257, two values to a register, without 16-bit instructions.
 *
 * A pair is the integer low + 65536 high, so that a sum or a product is one instruction; nothing in
 * the kernel overflows a half. Two words differ from the portable ones, in ways that it allows.
 * pair_centre adds 128 to each half, which pair_scale, the last step, takes off again. And
 * pair_multiply takes two different factors only for a pair_of_byte. */
#ifndef CELLHASH_PAIRS_H
#define CELLHASH_PAIRS_H

INLINE word pair_splat(int low, int high) { return (word)(low + 65536 * high); }
INLINE word pair_of_byte(word x, int n) { return permute_bytes(x, 0, 0x4040 + 0x101 * n); }
INLINE word pair_lows(word a, word b) { return permute_bytes(a, b, 0x5410); }
INLINE word pair_highs(word a, word b) { return permute_bytes(a, b, 0x7632); }
INLINE word pair_add(word a, word b) { return a + b; }
INLINE word pair_sub(word a, word b) { return a - b; }
INLINE word pair_shl(word x, int n) { return x << n; }

/* For halves from 0 to 65535. */
INLINE word fold_unsigned(word x) { return (x & 0x00ff00ff) - permute_bytes(x, 0, 0x4341); }

INLINE word pair_fold(word x) { return fold_unsigned(x + 0x80008000) + 0x00800080; }

/* A multiple of 257 brings the products, which span less than 65536, above zero. */
INLINE word pair_multiply(word x, int low, int high)
{
    const word bias =
        pair_splat(257 * (low < 0 ? 191 : 64), 0) + ((high < 0 ? 191u : 64u) * 257 << 16);
    return fold_unsigned(
        bias + (low == high ? pair_fold(x) * (word)low : (x & 0xff) * pair_splat(low, high)));
}

INLINE word pair_centre(word x)
{
    const word over = (x + (0x8000u - 129) * 0x10001) >> 15 & 0x00010001;
    return x + 0x00800080 - 257 * over;
}

INLINE word pair_scale(word x, int k)
{
    return (x * (word)k + (word)(0x8000 - 128 * k) * 0x10001) ^ 0x80008000;
}

#endif
