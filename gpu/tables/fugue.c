/* Fugue in table form, with its little-endian columns in registers. A rotation renames them, and
 * costs moves only at the end of a loop's turn. SUB_ROUNDS is the specification's k. */
#include "fugue.h"

/* FIRST_SET is the first closing stage's J. */
#if SUB_ROUNDS == 2
CONSTANT int FIRST_SET[SUB_ROUNDS] = {4, 15};
#elif SUB_ROUNDS == 3
CONSTANT int FIRST_SET[SUB_ROUNDS] = {4, 12, 24};
#else
CONSTANT int FIRST_SET[SUB_ROUNDS] = {4, 9, 18, 27};
#endif
enum { CLOSING_SUB_ROUNDS = SUB_ROUNDS == 2 ? 10 : 2 * SUB_ROUNDS * SUB_ROUNDS, PASSES = 13 };

INLINE doubleword table_entry(uint32_t i) { return two_copies(products(i, 0x04070101)); }

/* SMIX, as kernels/portable/octets.h states it. Byte j of off_diagonal[i] is G[j + i][i] d[i], so
 * the result is its transpose plus the product with its rows shifted. Each takes two steps. */
INLINE void super_mix(own_table table, word x[4])
{
    word product[4] = {0, 0, 0, 0}, off_diagonal[4] = {0, 0, 0, 0}, shifted[4], paired[4];
    UNROLLED_FOR (int j = 0; j < 4; j++) {
        UNROLLED_FOR (int i = 0; i < 4; i++) {
            const word term = look_up(table, x[j], i);
            product[j] ^= w_rotl(term, 8 * i);
            off_diagonal[i] ^= i == j ? 0 : term;
        }
    }
    UNROLLED_FOR (int j = 0; j < 4; j++) {
        shifted[j] = w_select(0x00ff00ff, product[j], product[(j + 1) % 4]);
        paired[j] =
            permute_bytes(off_diagonal[j & 2], off_diagonal[j | 1], j % 2 ? 0x7362 : 0x5140);
    }
    UNROLLED_FOR (int j = 0; j < 4; j++)
        x[j] = w_select(0x0000ffff, shifted[j], shifted[(j + 2) % 4]) ^
               permute_bytes(paired[j / 2], paired[2 + j / 2], j % 2 ? 0x7632 : 0x5410);
}

INLINE void rotate_columns(word x[COLUMNS], int by)
{
    word old[COLUMNS];
    UNROLLED_FOR (int j = 0; j < COLUMNS; j++)
        old[j] = x[j];
    UNROLLED_FOR (int j = 0; j < COLUMNS; j++)
        x[(j + by) % COLUMNS] = old[j];
}

INLINE void sub_round(own_table table, word x[COLUMNS])
{
    rotate_columns(x, 3);
    UNROLLED_FOR (int j = 0; j < 3; j++) {
        x[j] ^= x[4 + j];
        x[COLUMNS / 2 + j] ^= x[4 + j];
    }
    super_mix(table, x);
}

/* TIX. */
INLINE void inject(word x[COLUMNS], word w)
{
    x[6 * SUB_ROUNDS - 2] ^= x[0];
    x[0] = w;
    x[8] ^= w;
    UNROLLED_FOR (int n = 0; n < SUB_ROUNDS - 1; n++)
        x[1 + 3 * n] ^= x[COLUMNS - 3 * SUB_ROUNDS + 3 * n];
}

ENTRY void compress(const lane_set *lanes, uint32_t count)
{
    const own_table table = open_table(lanes, 4);
    word x[COLUMNS], w;
    cursor states = open_states(lanes), blocks = open_blocks(lanes);
    w_load_le(x, COLUMNS, &states, 0);
    do {
        w_load_le(&w, 1, &blocks, 0);
        advance(&blocks, BLOCK_BYTES);
        inject(x, w);
        UNROLLED_FOR (int n = 0; n < SUB_ROUNDS; n++)
            sub_round(table, x);
    } while (--count);
    w_store_le(x, COLUMNS, &states, 0);
}

/* E(J). From one stage to the next, one more member of the set moves up by a column. */
INLINE void spread_first_column(word x[COLUMNS], int stage)
{
    UNROLLED_FOR (int n = 0; n < SUB_ROUNDS; n++)
        x[FIRST_SET[n] + (n > 0 && n <= stage)] ^= x[0];
}

ENTRY void conclude(const lane_set *lanes)
{
    const own_table table = open_table(lanes, 4);
    const uint8_t *tail = lanes->lane[0].block;
    const cursor states = open_states(lanes);
    word x[COLUMNS], result[4 * SUB_ROUNDS];
    lane_set length = *lanes;
    if (load_le32(tail + 4 * HAS_PARTIAL_WORD))
        compress(lanes, 1);
    skip_blocks(&length, LENGTH_WORDS);
    compress(&length, 2);
    w_load_le(x, COLUMNS, &states, 0);
    LOOPED_FOR (int n = 0; n < CLOSING_SUB_ROUNDS; n++)
        sub_round(table, x);
    LOOPED_FOR (int n = 0; n < PASSES; n++) {
        UNROLLED_FOR (int stage = 0; stage < SUB_ROUNDS; stage++) {
            spread_first_column(x, stage);
            rotate_columns(x, COLUMNS / SUB_ROUNDS - (stage == SUB_ROUNDS - 1));
            super_mix(table, x);
        }
    }
    spread_first_column(x, 0);
    UNROLLED_FOR (int j = 0; j < 4 * SUB_ROUNDS; j++)
        result[j] = x[j < 4 ? 1 + j : FIRST_SET[j / 4] + j % 4];
    w_store_le(result, 4 * SUB_ROUNDS, &states, 0);
}
