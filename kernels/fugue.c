/* Fugue (round 2). SUB_ROUNDS is the specification's k. A column is four consecutive octets.
 *
 * Rotating the state by three columns brings round just those that Spread and Mix then rewrite. So
 * nothing is moved: the state is a window that slides down an array, and is put back at the top
 * after each run of words. X[0..3], which every step uses, are kept apart, in registers.
 */
#include "fugue.h"

enum {
    RUN_WORDS = 32,
    SLIDE = 3 * SUB_ROUNDS,
    CLOSING_SUB_ROUNDS = SUB_ROUNDS == 2   ? 10
                         : SUB_ROUNDS == 3 ? 18
                                           : 32,
    PASSES = 13
};

/* The first stage's set J, where the digest's groups of columns also end or start. */
#if SUB_ROUNDS == 2
CONSTANT int FIRST_SET[SUB_ROUNDS] = {4, 15};
#elif SUB_ROUNDS == 3
CONSTANT int FIRST_SET[SUB_ROUNDS] = {4, 12, 24};
#else
CONSTANT int FIRST_SET[SUB_ROUNDS] = {4, 9, 18, 27};
#endif

typedef struct {
    octet head[16];
    octet *rest; /* X[0] would lie here */
} state;

/* X[j], when the rest has been rotated by `turned` columns without sliding. */
INLINE octet *column(state *x, int j, int turned)
{
    return j < 4 ? x->head + 4 * j : x->rest + 4 * ((j + COLUMNS - turned) % COLUMNS);
}

INLINE void copy(octet *to, const octet *from, int columns)
{
    UNROLLED_FOR (int i = 0; i < 4 * columns; i++)
        to[i] = from[i];
}

INLINE void add(octet *to, const octet *from, int columns)
{
    UNROLLED_FOR (int i = 0; i < 4 * columns; i++)
        to[i] = o_xor(to[i], from[i]);
}

/* Y[i][j] += term. It goes to column j - i of the result. */
INLINE void add_to_y(octet y[16], int i, int j, octet term)
{
    const int place = 4 * ((j + 4 - i % 4) % 4) + i % 4;
    y[place] = o_xor(y[place], term);
}

/* SMIX, in 84 additions: Y = G U + (G^T scaled by d), where d[i] sums row i of U off the diagonal.
 * U[i][i + 1] enters Y[i][i + 1] by both terms, so it is left out of both. */
INLINE void mix(octet head[16])
{
    octet y[16] = {0};
    UNROLLED_FOR (int i = 0; i < 4; i++) {
        octet d1 = o_splat(0), d4 = d1, d7 = d1;
        UNROLLED_FOR (int n = 0; n < 4; n++) {
            const int distance = (n + 2) % 4, j = (i + distance) % 4;
            const substituted u = o_substitute(head[4 * j + i], 0);
            const octet u1 = o_times(u, 1), u4 = o_times(u, 4), u7 = o_times(u, 7);
            add_to_y(y, i, j, distance == 1 ? d1 : u1);
            add_to_y(y, i + 1, j, u1);
            add_to_y(y, i + 2, j, u7);
            add_to_y(y, i + 3, j, u4);
            if (distance) {
                d1 = o_xor(d1, u1);
                d4 = o_xor(d4, u4);
                d7 = o_xor(d7, u7);
            }
        }
        add_to_y(y, i, i, d1);
        add_to_y(y, i, i + 2, d7);
        add_to_y(y, i, i + 3, d4);
    }
    copy(head, y, 4);
}

/* Rot(3), Spread and Mix. */
INLINE void sub_round(state *x)
{
    octet old[16];
    copy(old, x->head, 4);
    copy(x->head, column(x, COLUMNS - 3, 0), 3);
    copy(x->head + 12, old, 1);
    x->rest -= 12;
    copy(column(x, 4, 0), old + 4, 3);
    add(x->head, old + 4, 3);
    add(column(x, COLUMNS / 2, 0), old + 4, 3);
    mix(x->head);
}

/* TIX. */
INLINE void inject(state *x, const octet w[4])
{
    add(column(x, 6 * SUB_ROUNDS - 2, 0), x->head, 1);
    copy(x->head, w, 1);
    add(column(x, 8, 0), w, 1);
    UNROLLED_FOR (int n = 0; n < SUB_ROUNDS - 1; n++)
        add(column(x, 1 + 3 * n, 0), column(x, COLUMNS - SLIDE + 3 * n, 0), 1);
}

ENTRY void compress(const lane_set *lanes, uint32_t count)
{
    SCRATCH octet track[4 * SLIDE * RUN_WORDS + STATE_BYTES], words[4 * RUN_WORDS];
    octet *const top = track + 4 * SLIDE * RUN_WORDS;
    state x;
    uint32_t at = 0;
    o_load_states(top, STATE_BYTES, lanes);
    do {
        const uint32_t run = count < RUN_WORDS ? count : RUN_WORDS;
        const octet *w = words;
        o_load_blocks(words, 4 * run, lanes, at);
        at += 4 * RUN_WORDS;
        count -= run;
        copy(x.head, x.rest = top, 4);
        do {
            inject(&x, w);
            UNROLLED_FOR (int n = 0; n < SUB_ROUNDS; n++)
                sub_round(&x);
        } while ((w += 4) != words + 4 * run);
        /* From the last column, since after a short run the two places overlap. */
        UNROLLED_FOR (int j = COLUMNS - 6; j >= 0; j -= 6) {
            octet moved[24];
            UNROLLED_FOR (int n = 0; n < 6; n++)
                copy(moved + 4 * n, column(&x, j + n, 0), 1);
            copy(top + 4 * j, moved, 6);
        }
    } while (count);
    o_store_states(top, STATE_BYTES, lanes);
}

/* E(J). From one stage to the next, one more member of the set moves up by a column. */
INLINE void spread_first_column(state *x, int stage, int turned)
{
    UNROLLED_FOR (int n = 0; n < SUB_ROUNDS; n++)
        add(column(x, FIRST_SET[n] + (n > 0 && n <= stage), turned), x->head, 1);
}

/* A pass rotates by all but one column, so the window slides up by one. */
INLINE void closing_pass(state *x)
{
    UNROLLED_FOR (int stage = 0; stage < SUB_ROUNDS; stage++) {
        const int turned = stage * (COLUMNS / SUB_ROUNDS);
        const int r = COLUMNS / SUB_ROUNDS - (stage == SUB_ROUNDS - 1);
        spread_first_column(x, stage, turned);
        UNROLLED_FOR (int j = 0; j < 4; j++) {
            copy(x->rest + 4 * ((j + COLUMNS - turned) % COLUMNS), column(x, j, turned), 1);
            copy(column(x, j, turned), column(x, COLUMNS - r + j, turned), 1);
        }
        mix(x->head);
    }
    copy(x->rest + 4 * COLUMNS, x->rest, 1);
    x->rest += 4;
}

ENTRY void conclude(const lane_set *lanes)
{
    enum { TOP = 12 * (2 * SUB_ROUNDS + CLOSING_SUB_ROUNDS) };
    SCRATCH octet track[TOP + STATE_BYTES], length[16], result[16 * SUB_ROUNDS];
    state x;
    o_load_states(track + TOP, STATE_BYTES, lanes);
    o_load_blocks(length, 8, lanes, 0);
    copy(x.head, x.rest = track + TOP, 4);
    for (int i = 0; i < 2; i++) {
        inject(&x, length + 4 * i);
        for (int n = SUB_ROUNDS + i * CLOSING_SUB_ROUNDS; n; n--)
            sub_round(&x);
    }
    for (int n = 0; n < PASSES; n++)
        closing_pass(&x);
    spread_first_column(&x, 0, 0);
    UNROLLED_FOR (int j = 0; j < 4 * SUB_ROUNDS; j++)
        copy(result + 4 * j, column(&x, j < 4 ? 1 + j : FIRST_SET[j / 4] + j % 4, 0), 1);
    o_store_states(result, 16 * SUB_ROUNDS, lanes);
}
