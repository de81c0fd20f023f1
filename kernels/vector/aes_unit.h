/* The processor's AES instructions, on vectors of AES_BYTES: one 16-byte row, or several. */
#ifndef CELLHASH_AES_UNIT_H
#define CELLHASH_AES_UNIT_H

typedef uint8_t vbytes __attribute__((vector_size(AES_BYTES)));

#if AES_BYTES == 64
#define AES_UNIT(name) _mm512_##name
typedef __m512i aes_native;
#elif AES_BYTES == 32
#define AES_UNIT(name) _mm256_##name
typedef __m256i aes_native;
#elif !defined __aarch64__
#define AES_UNIT(name) _mm_##name
typedef __m128i aes_native;
#endif

/* As v_shuffle, and as v_gather for the widths that ECHO and SHAvite-3 use. */
INLINE vbytes shuffle_rows(vbytes x, vbytes pattern)
{
#ifdef __aarch64__
    return (vbytes)vqtbl1q_u8((uint8x16_t)x, (uint8x16_t)pattern);
#else
    return (vbytes)AES_UNIT(shuffle_epi8)((aes_native)x, (aes_native)pattern);
#endif
}

INLINE vbytes gather_rows(const uint8_t *const p[AES_BYTES / 16])
{
#if AES_BYTES == 64
    __m512i rows =
        _mm512_inserti32x4(_mm512_castsi128_si512(load_row(p[0], 16)), load_row(p[1], 16), 1);
    return (vbytes)_mm512_inserti32x4(_mm512_inserti32x4(rows, load_row(p[2], 16), 2),
                                      load_row(p[3], 16), 3);
#elif AES_BYTES == 32
    return (vbytes)_mm256_inserti128_si256(_mm256_castsi128_si256(load_row(p[0], 16)),
                                           load_row(p[1], 16), 1);
#else
    vbytes rows;
    memcpy(&rows, p[0], 16);
    return rows;
#endif
}

/* The last 12 bytes of each row of a, then the first 4 of b's. */
INLINE vbytes join_rows(vbytes a, vbytes b)
{
#ifdef __aarch64__
    return (vbytes)vextq_u8((uint8x16_t)a, (uint8x16_t)b, 4);
#else
    return (vbytes)AES_UNIT(alignr_epi8)((aes_native)b, (aes_native)a, 4);
#endif
}

#if AES_BYTES == 16 || defined __VAES__
/* SubBytes, ShiftRows, MixColumns and the key. */
INLINE vbytes keyed_round(vbytes x, vbytes key)
{
#ifdef __aarch64__
    return (vbytes)vaesmcq_u8(vaeseq_u8((uint8x16_t)x, vdupq_n_u8(0))) ^ key;
#elif AES_BYTES == 16
    return (vbytes)_mm_aesenc_si128((__m128i)x, (__m128i)key);
#else
    return (vbytes)AES_UNIT(aesenc_epi128)((aes_native)x, (aes_native)key);
#endif
}
#endif

/* SubBytes, ShiftRows and the key. */
INLINE vbytes last_round(vbytes x, vbytes key)
{
#ifdef __aarch64__
    return (vbytes)vaeseq_u8((uint8x16_t)x, vdupq_n_u8(0)) ^ key;
#elif AES_BYTES == 16
    return (vbytes)_mm_aesenclast_si128((__m128i)x, (__m128i)key);
#elif !defined __VAES__
    const __m256i both = (__m256i)x, keys = (__m256i)key;
    return (vbytes)_mm256_set_m128i(
        _mm_aesenclast_si128(_mm256_extracti128_si256(both, 1), _mm256_extracti128_si256(keys, 1)),
        _mm_aesenclast_si128(_mm256_castsi256_si128(both), _mm256_castsi256_si128(keys)));
#else
    return (vbytes)AES_UNIT(aesenclast_epi128)((aes_native)x, (aes_native)key);
#endif
}

#ifdef __GFNI__

INLINE vbytes times(vbytes x, uint8_t factor)
{
    return factor == 1
               ? x
               : (vbytes)AES_UNIT(gf2p8mul_epi8)((aes_native)x, (aes_native)((vbytes){0} + factor));
}

/* The inverse, and then the affine map, whose matrix has a row in each byte. */
INLINE vbytes sub_bytes(vbytes x)
{
    typedef uint64_t matrices __attribute__((vector_size(AES_BYTES)));
    const matrices affine = (matrices){0} + 0xf1e3c78f1f3e7cf8;
    return (vbytes)AES_UNIT(gf2p8affineinv_epi64_epi8)((aes_native)x, (aes_native)affine, 0x63);
}

#else

INLINE vbytes doubled(vbytes x)
{
    typedef int8_t signs __attribute__((vector_size(AES_BYTES)));
    return (x + x) ^ ((vbytes)((signs)x < 0) & 0x1b);
}

/* For factors up to 7. The compiler shares the doublings between the products of one x. */
INLINE vbytes times(vbytes x, uint8_t factor)
{
    const vbytes zero = {0};
    return (factor & 1 ? x : zero) ^ (factor & 2 ? doubled(x) : zero) ^
           (factor & 4 ? doubled(doubled(x)) : zero);
}

/* The instruction also shifts the rows, which a shuffle undoes. */
INLINE vbytes sub_bytes(vbytes x)
{
    vbytes unshift;
    UNROLLED_FOR (int i = 0; i < AES_BYTES; i++)
        unshift[i] = (uint8_t)(13 * i % 16);
    return shuffle_rows(last_round(x, (vbytes){0}), unshift);
}

#endif

/* 2 x + DOUBLING_ERROR. Without GFNI, a shuffle does it in three instructions, where 2 x takes
 * four. */
#if defined __GFNI__ || defined __aarch64__
enum { DOUBLING_ERROR = 0 };
INLINE vbytes nearly_doubled(vbytes x) { return times(x, 2); }
#else
enum { DOUBLING_ERROR = 0x1b };
INLINE vbytes nearly_doubled(vbytes x) { return (x + x) ^ shuffle_rows((vbytes){0} + 0x1b, x); }
#endif

#endif
