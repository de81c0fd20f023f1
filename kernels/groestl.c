/* Grøstl's compression function and output transformation. EDITION is 3 for the final Grøstl and 2
 * for that of round 2. Row i of column j of a matrix is its octet 8 j + i. */
#include "groestl.h"

enum { P, Q };
enum { ROUNDS = COLUMNS == 8 ? 10 : 14, LONGEST_SHIFT = COLUMNS == 8 ? 7 : 11 };

CONSTANT int SHIFT[2][8] = {{0, 1, 2, 3, 4, 5, 6, LONGEST_SHIFT},
                            {1, 3, 5, LONGEST_SHIFT, 0, 2, 4, 6}};

/* AddRoundConstant and SubBytes, for row i of column j. Only the round's number costs an addition.
 */
INLINE substituted substitute(const octet *x, int which, int i, int j, octet round)
{
    const int counted = i == (which == P ? 0 : 7) && (EDITION == 3 || j == 0);
    const int complemented = which == Q && (EDITION == 3 || counted);
    return o_substitute(counted ? o_xor(x[8 * j + i], round) : x[8 * j + i],
                        (uint8_t)((complemented ? 0xff : 0) ^ (counted ? 16 * j : 0)));
}

/* Column j after a round. The products come with the S-box, which leaves MixBytes 48 additions. */
INLINE void make_column(octet b[8], const octet *x, int which, int j, octet round)
{
    octet w[8] = {0}, z[8] = {0};
    UNROLLED_FOR (int i = 0; i < 8; i++) {
        const int shift = SHIFT[which == Q && EDITION == 3][i];
        const substituted a = substitute(x, which, i, (j + shift) % COLUMNS, round);
        const octet times4 = o_times(a, 4);
        w[i] = o_xor(w[i], o_times(a, 1));
        w[(i + 5) % 8] = o_xor(w[(i + 5) % 8], o_times(a, 2));
        z[(i + 5) % 8] = o_xor(z[(i + 5) % 8], times4);
        z[(i + 2) % 8] = o_xor(z[(i + 2) % 8], times4);
    }
    UNROLLED_FOR (int i = 0; i < 8; i++)
        z[i] = o_xor(z[i], o_xor(w[(i + 4) % 8], w[(i + 6) % 8]));
    UNROLLED_FOR (int i = 0; i < 8; i++)
        b[i] = o_xor(o_xor(z[i], z[(i + 1) % 8]), w[(i + 2) % 8]);
}

/* Permutes the first of two matrices. The rounds go to and fro between them, an even number of
 * times. */
INLINE void permute(octet *pair, int which)
{
    uint32_t from = 0;
    for (int r = 0; r < ROUNDS; r++, from ^= BLOCK_BYTES) {
        const octet round = o_splat((uint8_t)r);
        octet *x = o_at(pair, from), *to = o_at(pair, from ^ BLOCK_BYTES), b[COLUMNS][8];
        /* A compiler cannot move a load above these stores, so each column is stored one late. */
        make_column(b[0], x, which, 0, round);
        UNROLLED_FOR (int j = 0; j < COLUMNS; j++) {
            if (j + 1 < COLUMNS)
                make_column(b[j + 1], x, which, j + 1, round);
            UNROLLED_FOR (int i = 0; i < 8; i++)
                to[8 * j + i] = b[j][i];
        }
    }
}

ENTRY void compress(const lane_set *lanes, uint32_t count)
{
    SCRATCH octet h[BLOCK_BYTES], p[2 * BLOCK_BYTES], q[2 * BLOCK_BYTES];
    uint32_t at = 0;
    o_load_states(h, STATE_BYTES, lanes);
    do {
        o_load_blocks(q, BLOCK_BYTES, lanes, at);
        at += BLOCK_BYTES;
        ROLLED_FOR (int i = 0; i < BLOCK_BYTES; i++)
            p[i] = o_xor(h[i], q[i]);
        permute(p, P);
        permute(q, Q);
        ROLLED_FOR (int i = 0; i < BLOCK_BYTES; i++)
            h[i] = o_xor(h[i], o_xor(p[i], q[i]));
    } while (--count);
    o_store_states(h, STATE_BYTES, lanes);
}

ENTRY void conclude(const lane_set *lanes)
{
    SCRATCH octet h[BLOCK_BYTES], p[2 * BLOCK_BYTES];
    o_load_states(h, STATE_BYTES, lanes);
    ROLLED_FOR (int i = 0; i < BLOCK_BYTES; i++)
        p[i] = h[i];
    permute(p, P);
    ROLLED_FOR (int i = 0; i < BLOCK_BYTES; i++)
        h[i] = o_xor(h[i], p[i]);
    o_store_states(h, STATE_BYTES, lanes);
}
