/* JH's compression function in bit-sliced form. ROUNDS is 42, or 35 for the round-2 edition, which
 * ends with one more layer of S-boxes. Each 128-bit string X_i is the four words x[i]. */
#include "jh.h"

#include "jh_constants.h"

/* Both S-boxes and the choice between them in 13 gates with selection, found by a random walk over
 * circuits; the designer's has 19 without. It leaves the last output complemented. */
INLINE void substitute(word x[8][4], int side, int i, word c)
{
    const word x0 = x[side][i], x1 = x[side + 2][i], x2 = x[side + 4][i], x3 = x[side + 6][i];
    const word p = w_select(x2, x3, w_eqv(x0, c)), q = w_select(x2, x0, x3);
    const word r = w_xor(x1, q), s = w_select(x3, x1, r);
    const word y0 = w_select(s, p, w_xor(p, q)), t = w_select(y0, c, x2), y1 = w_xor(s, t);
    x[side][i] = y0;
    x[side + 2][i] = y1;
    x[side + 4][i] = w_xor(c, w_select(p, x2, r));
    x[side + 6][i] = w_select(w_orc(y0, y1), q, t);
}

/* The linear layer, which undoes that complement for nothing. */
INLINE void mix(word x[8][4], int i)
{
    x[1][i] = w_xor(x[1][i], x[2][i]);
    x[3][i] = w_xor(x[3][i], x[4][i]);
    x[5][i] = w_eqv(w_xor(x[5][i], x[0][i]), x[6][i]);
    x[7][i] = w_eqv(x[7][i], x[0][i]);
    x[0][i] = w_xor(x[0][i], x[3][i]);
    x[2][i] = w_xor(x[2][i], x[5][i]);
    x[4][i] = w_xor3(x[4][i], x[1][i], x[7][i]);
    x[6][i] = w_eqv(x[6][i], x[1][i]);
}

/* Exchanges groups of 2^j bits in a string. Whole words only change names. */
INLINE void swap(word string[4], int j)
{
    const word old[4] = {string[0], string[1], string[2], string[3]};
    UNROLLED_FOR (int i = 0; i < 4; i++)
        string[i] = j < 5 ? w_swap_bits(old[i], 1 << j % 5) : old[i ^ (j - 4)];
}

INLINE void substitute_all(word x[8][4], const uint32_t constants[8])
{
    word c[8];
    w_splat_row(c, 8, constants);
    UNROLLED_FOR (int i = 0; i < 8; i++)
        substitute(x, i % 2, i / 2, c[i % 2 * 4 + i / 2]);
}

INLINE void permute(word x[8][4])
{
    /* Seven rounds are the period of the swaps. They are 8 KB of SPU code, so this stays a loop. */
    for (int r = 0; r < ROUNDS; r += 7) {
        UNROLLED_FOR (int j = 0; j < 7; j++) {
            substitute_all(x, ROUND_CONSTANT[r + j]);
            UNROLLED_FOR (int i = 0; i < 4; i++)
                mix(x, i);
            UNROLLED_FOR (int k = 1; k < 8; k += 2)
                swap(x[k], j);
        }
    }
    if (ROUNDS == 35) {
        substitute_all(x, ROUND_CONSTANT[35]);
        UNROLLED_FOR (int i = 0; i < 8; i++)
            x[6 + i / 4][i % 4] = w_xor(x[6 + i / 4][i % 4], w_splat(UINT32_MAX));
    }
}

INLINE void add_block(word x[4][4], const word m[16])
{
    UNROLLED_FOR (int i = 0; i < 16; i++)
        x[i / 4][i % 4] = w_xor(x[i / 4][i % 4], m[i]);
}

ENTRY void compress(const lane_set *lanes, uint32_t count)
{
    word x[8][4], m[16];
    cursor states = open_states(lanes), blocks = open_blocks(lanes);
    UNROLLED_FOR (int i = 0; i < 8; i++)
        w_load_be(x[i], 4, &states, 16 * i);
    do {
        w_load_be(m, 16, &blocks, 0);
        advance(&blocks, BLOCK_BYTES);
        add_block(x, m);
        permute(x);
        add_block(x + 4, m);
    } while (--count);
    states = open_states(lanes);
    UNROLLED_FOR (int i = 0; i < 8; i++)
        w_store_be(x[i], 4, &states, 16 * i);
}
