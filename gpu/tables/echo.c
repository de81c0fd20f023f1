/* ECHO's compression function in table form, with its sixteen words in registers. Word 4 j + i is
 * row i of column j. */
#include "echo.h"

enum { ROUNDS = CHAIN_CELLS == 4 ? 8 : 10, CHAIN_WORDS = 4 * CHAIN_CELLS };

INLINE doubleword table_entry(uint32_t i) { return two_copies(products(i, AES_FACTORS)); }

INLINE void big_sub_words(own_table table, word w[64], uint64_t key)
{
    UNROLLED_FOR (int p = 0; p < 16; p++) {
        aes_round(table, w + 4 * p);
        w[4 * p] ^= (word)(key + p);
        w[4 * p + 1] ^= (word)((key + p) >> 32);
        aes_round(table, w + 4 * p);
    }
}

/* Quarter q of every word. */
INLINE void big_shift_and_mix(word w[64], int q)
{
    word a[4][4];
    UNROLLED_FOR (int p = 0; p < 16; p++)
        a[p / 4][p % 4] = w[4 * ((p + p % 4 * 4) % 16) + q];
    UNROLLED_FOR (int j = 0; j < 4; j++) {
        word twice[4];
        UNROLLED_FOR (int i = 0; i < 3; i++) {
            const word pair = a[j][i] ^ a[j][i + 1];
            twice[i] = (pair << 1 & 0xfefefefe) ^ (pair >> 7 & 0x01010101) * 0x1b;
        }
        twice[3] = twice[0] ^ twice[1] ^ twice[2];
        UNROLLED_FOR (int i = 0; i < 4; i++)
            w[4 * (4 * j + i) + q] =
                twice[i] ^ a[j][(i + 1) % 4] ^ a[j][(i + 2) % 4] ^ a[j][(i + 3) % 4];
    }
}

ENTRY void compress(const lane_set *lanes, uint32_t count)
{
    const own_table table = open_table(lanes, 4);
    word v[CHAIN_WORDS], w[64], counter[2];
    cursor states = open_states(lanes), blocks = open_blocks(lanes);
    w_load_le(v, CHAIN_WORDS, &states, 0);
    w_load_be(counter, 2, &states, COUNTER_AT);
    do {
        w_load_le(w + CHAIN_WORDS, 64 - CHAIN_WORDS, &blocks, 0);
        advance(&blocks, BLOCK_BYTES);
        UNROLLED_FOR (int i = 0; i < 64; i++) {
            if (i < CHAIN_WORDS)
                w[i] = v[i];
            else
                v[i % CHAIN_WORDS] ^= w[i];
        }
        LOOPED_FOR (uint32_t r = 0; r < ROUNDS; r++) {
            big_sub_words(table, w, join(counter[0], counter[1]) + 16 * r);
            UNROLLED_FOR (int q = 0; q < 4; q++)
                big_shift_and_mix(w, q);
        }
        UNROLLED_FOR (int i = 0; i < 64; i++)
            v[i % CHAIN_WORDS] ^= w[i];
        w_count(counter, BLOCK_BITS);
    } while (--count);
    w_store_le(v, CHAIN_WORDS, &states, 0);
    w_store_be(counter, 2, &states, COUNTER_AT);
}
