/* SHA-256's compression function for one message, with the x86 SHA extensions. They keep the
 * working variables as (a, b, e, f) and (c, d, g, h), highest word first, and do two rounds each.
 */
#include <immintrin.h>

#include "sha2.h"
#include "sha2_constants.h"

INLINE __m128i load_words(const uint8_t *p)
{
    const __m128i big_endian = _mm_set_epi32(0x0c0d0e0f, 0x08090a0b, 0x04050607, 0x00010203);
    return _mm_shuffle_epi8(_mm_loadu_si128((const __m128i *)p), big_endian);
}

INLINE __m128i reversed(__m128i x)
{
    return _mm_shuffle_epi8(x, _mm_set_epi32(0x00010203, 0x04050607, 0x08090a0b, 0x0c0d0e0f));
}

INLINE int constant(int t) { return (int)(uint32_t)(K[t] >> 32); }

ENTRY void compress(const lane_set *lanes, uint32_t count)
{
    __m128i *state = (__m128i *)lanes->lane[0].state;
    const uint8_t *block = lanes->lane[0].block;
    const __m128i abcd = reversed(state[0]), efgh = reversed(state[1]);
    __m128i abef = _mm_unpackhi_epi64(efgh, abcd), cdgh = _mm_unpacklo_epi64(efgh, abcd), w[4];
    do {
        const __m128i old_abef = abef, old_cdgh = cdgh;
        UNROLLED_FOR (int i = 0; i < 16; i++) {
            const int t = 4 * i;
            if (i < 4) {
                w[i] = load_words(block + 16 * i);
            } else {
                const __m128i seventh = _mm_alignr_epi8(w[(i + 3) % 4], w[(i + 2) % 4], 4);
                const __m128i partial =
                    _mm_add_epi32(_mm_sha256msg1_epu32(w[i % 4], w[(i + 1) % 4]), seventh);
                w[i % 4] = _mm_sha256msg2_epu32(partial, w[(i + 3) % 4]);
            }
            const __m128i sums =
                _mm_add_epi32(w[i % 4], _mm_set_epi32(constant(t + 3), constant(t + 2),
                                                      constant(t + 1), constant(t)));
            cdgh = _mm_sha256rnds2_epu32(cdgh, abef, sums);
            abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_shuffle_epi32(sums, 0x0e));
        }
        abef = _mm_add_epi32(abef, old_abef);
        cdgh = _mm_add_epi32(cdgh, old_cdgh);
        block += BLOCK_BYTES;
    } while (--count);
    state[0] = reversed(_mm_unpackhi_epi64(cdgh, abef));
    state[1] = reversed(_mm_unpacklo_epi64(cdgh, abef));
}
