/* SHA-256's compression function with the x86 SHA extensions. They keep the working
 * variables as (a, b, e, f) and (c, d, g, h), highest word first, and do two rounds each. One
 * message waits half the time for those, so with several lanes, two run together. */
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

enum { TOGETHER = LANES == 1 ? 1 : 2 };

/* Rounds 4 i to 4 i + 3. */
INLINE void four_rounds(__m128i *abef, __m128i *cdgh, __m128i w[4], const uint8_t *block, int i)
{
    const int t = 4 * i;
    if (i < 4) {
        w[i] = load_words(block + 16 * i);
    } else {
        const __m128i seventh = _mm_alignr_epi8(w[(i + 3) % 4], w[(i + 2) % 4], 4);
        const __m128i partial =
            _mm_add_epi32(_mm_sha256msg1_epu32(w[i % 4], w[(i + 1) % 4]), seventh);
        w[i % 4] = _mm_sha256msg2_epu32(partial, w[(i + 3) % 4]);
    }
    const __m128i sums = _mm_add_epi32(
        w[i % 4], _mm_set_epi32(constant(t + 3), constant(t + 2), constant(t + 1), constant(t)));
    *cdgh = _mm_sha256rnds2_epu32(*cdgh, *abef, sums);
    *abef = _mm_sha256rnds2_epu32(*abef, *cdgh, _mm_shuffle_epi32(sums, 0x0e));
}

INLINE void run_together(__m128i state[TOGETHER][2], const lane_set *lanes, int first,
                         uint32_t count)
{
    __m128i abef[TOGETHER], cdgh[TOGETHER], w[TOGETHER][4];
    for (size_t at = 0; count; count--, at += BLOCK_BYTES) {
        UNROLLED_FOR (int n = 0; n < TOGETHER; n++) {
            abef[n] = state[n][0];
            cdgh[n] = state[n][1];
        }
        UNROLLED_FOR (int i = 0; i < 16; i++) {
            UNROLLED_FOR (int n = 0; n < TOGETHER; n++)
                four_rounds(&abef[n], &cdgh[n], w[n], lanes->lane[first + n].block + at, i);
        }
        UNROLLED_FOR (int n = 0; n < TOGETHER; n++) {
            state[n][0] = _mm_add_epi32(abef[n], state[n][0]);
            state[n][1] = _mm_add_epi32(cdgh[n], state[n][1]);
        }
    }
}

ENTRY void compress(const lane_set *lanes, uint32_t count)
{
    __m128i state[LANES][2];
    UNROLLED_FOR (int n = 0; n < LANES; n++) {
        const __m128i *saved = (const __m128i *)lanes->lane[n].state;
        const __m128i abcd = reversed(saved[0]), efgh = reversed(saved[1]);
        state[n][0] = _mm_unpackhi_epi64(efgh, abcd);
        state[n][1] = _mm_unpacklo_epi64(efgh, abcd);
    }
    UNROLLED_FOR (int n = 0; n < LANES; n += TOGETHER)
        run_together(state + n, lanes, n, count);
    UNROLLED_FOR (int n = 0; n < LANES; n++) {
        __m128i *saved = (__m128i *)lanes->lane[n].state;
        saved[0] = reversed(_mm_unpackhi_epi64(state[n][1], state[n][0]));
        saved[1] = reversed(_mm_unpacklo_epi64(state[n][1], state[n][0]));
    }
}
