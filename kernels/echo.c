/* ECHO's compression function (round 2), with a zero salt. Its 128-bit words are cells.
 *
 * The words never move. After r rounds, the one in row i of column j lies in column j + r i. */
#include "echo.h"

enum { ROUNDS = CHAIN_CELLS == 4 ? 8 : 10 };

INLINE uint32_t place(uint32_t row, uint32_t column, uint32_t rounds)
{
    return 4 * ((column + rounds * row) % 4) + row;
}

/* The keys C + first, C + first + 1, and so on. */
INLINE void write_keys(cell *key, uint32_t count, const lane_set *lanes, uint32_t first)
{
    word counter[2];
    const cursor states = open_states(lanes);
    w_load_be(counter, 2, &states, COUNTER_AT);
    w_count(counter, w_splat(first));
    do {
        *key++ = c_of_words(counter[0], counter[1]);
        w_count(counter, w_splat(1));
    } while (--count);
}

/* Makes column j of the next state. With `carries` clear, word p has the key key[0] + 16 r + p;
 * with every bit of it set, key[p]. */
INLINE void make_column(cell w[16], cell key[16], uint32_t carries, uint32_t r, uint32_t j)
{
    cell halfway[4], *own[4];
    UNROLLED_FOR (uint32_t i = 0; i < 4; i++) {
        const uint32_t p = place(i, j, 1);
        const cell low_half =
            c_pick(*c_at(key, p & carries), c_splat(0), 0, 1, NO_QUARTER, NO_QUARTER);
        own[i] = c_at(w, place(i, j, r + 1));
        halfway[i] = c_xor(aes_round(*own[i]),
                           c_xor(low_half, c_of_byte((uint8_t)((16 * r + p) & ~carries))));
    }
    aes_rounds_and_mix(own, halfway);
}

/* Adds the words to the chaining value, from word `first` on. */
INLINE void fold(cell v[CHAIN_CELLS], cell w[16], uint32_t first, uint32_t rounds)
{
    for (uint32_t q = 0; q < CHAIN_CELLS; q++) {
        cell *chain = c_at(v, q), sum = *chain;
        UNROLLED_FOR (uint32_t p = first; p < 16; p += CHAIN_CELLS)
            sum = c_xor(sum, *c_at(w, place(q % 4, (p + q) / 4, rounds)));
        *chain = sum;
    }
}

ENTRY void compress(const lane_set *lanes, uint32_t count)
{
    SCRATCH cell v[CHAIN_CELLS], w[16], key[16];
    word counter[2];
    cursor states = open_states(lanes);
    w_load_be(counter, 2, &states, COUNTER_AT);
    /* Only where a message ends within the block can 16 r + p carry out of the counter's low byte.
     */
    const uint32_t carries = w_any(counter[1]) % 256 ? UINT32_MAX : 0;
    uint32_t at = 0;
    c_load_states(v, CHAIN_CELLS, lanes);
    do {
        c_load_blocks(w + CHAIN_CELLS, 16 - CHAIN_CELLS, lanes, at);
        at += BLOCK_BYTES;
        for (uint32_t q = 0; q < CHAIN_CELLS; q++)
            *c_at(w, q) = *c_at(v, q);
        fold(v, w, CHAIN_CELLS, 0);
        for (uint32_t r = 0; r < ROUNDS; r++) {
            if (UNLIKELY(carries | (r == 0)))
                write_keys(key, 1 + (carries & 15), lanes, 16 * r);
            for (uint32_t j = 0; j < 4; j++)
                make_column(w, key, carries, r, j);
        }
        fold(v, w, 0, ROUNDS);
        states = open_states(lanes);
        w_load_be(counter, 2, &states, COUNTER_AT);
        w_count(counter, w_splat(BLOCK_BITS));
        w_store_be(counter, 2, &states, COUNTER_AT);
    } while (--count);
    c_store_states(v, CHAIN_CELLS, lanes);
}
