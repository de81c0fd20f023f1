/* The copies of portable/bytes.h with AVX-512, whose masks make them free of branches. A byte that
 * is masked off is not touched, and cannot fault. */
#include <immintrin.h>

/* The first `count` bytes of a string, as seen from its byte `at`. */
INLINE __mmask64 first_bytes(size_t count, size_t at)
{
    return _bzhi_u64(UINT64_MAX, count > at ? (unsigned)(count - at) : 0);
}

/* Stores the first `size` bytes of x, a multiple of 16, or all 64. */
INLINE void store_rows(uint8_t *to, __m512i x, uint32_t size)
{
    if (size >= 64)
        _mm512_storeu_si512(to, x);
    else if (size == 16)
        _mm_storeu_si128((__m128i *)to, _mm512_castsi512_si128(x));
    else
        _mm256_storeu_si256((__m256i *)to, _mm512_castsi512_si256(x));
    if (size == 48)
        _mm_storeu_si128((__m128i *)(to + 32), _mm512_extracti32x4_epi32(x, 2));
}

INLINE void copy_quads(uint8_t *to, const uint8_t *from, uint32_t size)
{
    UNROLLED_FOR (uint32_t i = 0; i + 32 <= size; i += 32)
        _mm256_storeu_si256((__m256i *)(to + i), _mm256_loadu_si256((const __m256i *)(from + i)));
    memcpy(to + size / 32 * 32, from + size / 32 * 32, size % 32);
}

INLINE void copy_few(uint8_t *to, const uint8_t *from, size_t count, size_t limit)
{
    if (count == 32 && limit >= 32)
        copy_quads(to, from, 32);
    else if (count == 64 && limit >= 64)
        copy_quads(to, from, 64);
    else
        for (size_t i = 0; i < count; i += 64)
            _mm512_mask_storeu_epi8(to + i, first_bytes(count, i),
                                    _mm512_maskz_loadu_epi8(first_bytes(count, i), from + i));
}

INLINE void copy_and_fill(uint8_t *to, uint32_t size, const uint8_t *from, uint32_t count,
                          uint32_t limit)
{
    UNROLLED_FOR (uint32_t i = 0; i < size; i += 64) {
        /* Masking off a page that is not mapped is slow, so an empty load is not made. */
        const int any = i < limit && i < count;
        store_rows(to + i,
                   any ? _mm512_maskz_loadu_epi8(first_bytes(count, i), from + i)
                       : _mm512_setzero_si512(),
                   size - i);
    }
}
