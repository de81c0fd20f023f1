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

/* Column j after a round. The products come with the S-box, and leave MixBytes 44 additions: the
 * fewest that an exhaustive search found among circuits of six steps that treat all rows alike. */
INLINE void make_column(octet b[8], const octet *matrix, int which, int j, octet round)
{
    octet u[8] = {0}, v[8] = {0}, w[8], t[4];
    UNROLLED_FOR (int i = 0; i < 8; i++) {
        const int shift = SHIFT[which == Q && EDITION == 3][i];
        const substituted a = substitute(matrix, which, i, (j + shift) % COLUMNS, round);
        u[i] = o_xor(u[i], o_times(a, 1));
        u[(i + 5) % 8] = o_xor(u[(i + 5) % 8], o_times(a, 2));
        v[(i + 7) % 8] = o_times(a, 4);
    }
    UNROLLED_FOR (int i = 0; i < 8; i++) {
        v[i] = o_xor(v[i], u[i]);
        w[i] = o_xor(v[i], u[(i + 1) % 8]);
    }
    UNROLLED_FOR (int i = 0; i < 4; i++)
        t[i] = o_xor(w[i], w[i + 4]);
    UNROLLED_FOR (int i = 0; i < 8; i++)
        b[i] = o_xor(o_xor(w[(i + 3) % 8], v[(i + 5) % 8]), t[(i + 2) % 4]);
}

/* Round r, on one of a pair of matrices. The rounds go to and fro between the two, and since their
 * number is even, a permutation ends in the first. */
INLINE void run_round(octet *pair, int which, uint32_t r)
{
    const octet round = o_splat((uint8_t)r), *from = o_at(pair, r % 2 * BLOCK_BYTES);
    octet *to = o_at(pair, ~r % 2 * BLOCK_BYTES), b[COLUMNS][8];
    /* A compiler cannot move a load above these stores, so each column is stored one late. */
    make_column(b[0], from, which, 0, round);
    UNROLLED_FOR (int j = 0; j < COLUMNS; j++) {
        if (j + 1 < COLUMNS)
            make_column(b[j + 1], from, which, j + 1, round);
        UNROLLED_FOR (int i = 0; i < 8; i++)
            to[8 * j + i] = b[j][i];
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
        for (uint32_t r = 0; r < ROUNDS; r++) {
            run_round(p, P, r);
            run_round(q, Q, r);
        }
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
    for (uint32_t r = 0; r < ROUNDS; r++)
        run_round(p, P, r);
    ROLLED_FOR (int i = 0; i < BLOCK_BYTES; i++)
        h[i] = o_xor(h[i], p[i]);
    o_store_states(h, STATE_BYTES, lanes);
}
