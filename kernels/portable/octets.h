/* Elements of the AES field, in plain C with one lane: the vocabulary of Fugue and Grøstl. It
 * defines what each operation means. Other targets hold one byte of every message in an `octet`,
 * in whatever basis suits them, so octets come and go only through the functions here. */
#ifndef CELLHASH_OCTETS_H
#define CELLHASH_OCTETS_H

#include "lanes.h"
#include "sbox.h"

typedef uint8_t octet;

INLINE octet o_splat(uint8_t value) { return value; }
INLINE octet o_xor(octet a, octet b) { return a ^ b; }

/* The part of the S-box that all multiples of its output share. */
typedef uint32_t substituted;

/* S(x + constant), for a literal constant. */
INLINE substituted o_substitute(octet x, uint8_t constant) { return x ^ constant; }

#define TIMES_1(s) (s)
#define TIMES_2(s) DOUBLED(s)
#define TIMES_4(s) DOUBLED(DOUBLED(s))
#define TIMES_7(s) (TIMES_4(s) ^ TIMES_2(s) ^ (s))

/* Its product with a literal from 1 to 7. */
INLINE octet o_times(substituted s, int factor)
{
    CONSTANT uint8_t MULTIPLE[4][256] = {{EACH_SBOX_VALUE(TIMES_1)},
                                         {EACH_SBOX_VALUE(TIMES_2)},
                                         {EACH_SBOX_VALUE(TIMES_4)},
                                         {EACH_SBOX_VALUE(TIMES_7)}};
    if (factor == 7)
        return MULTIPLE[3][s];
    return (factor & 1 ? MULTIPLE[0][s] : 0) ^ (factor & 2 ? MULTIPLE[1][s] : 0) ^
           (factor & 4 ? MULTIPLE[2][s] : 0);
}

/* Memory. The octets lie in a SCRATCH array, and no argument need be a literal. `at` is a multiple
 * of 16, and other targets round `count`, which is not zero, up to one. */

INLINE octet *o_at(octet *array, uint32_t index) { return array + index; }

INLINE void o_load_blocks(octet *to, uint32_t count, const lane_set *lanes, uint32_t at)
{
    memcpy(to, lanes->lane[0].block + at, count);
}

INLINE void o_load_states(octet *to, uint32_t count, const lane_set *lanes)
{
    memcpy(to, lanes->lane[0].state, count);
}

INLINE void o_store_states(const octet *from, uint32_t count, const lane_set *lanes)
{
    memcpy(lanes->lane[0].state, from, count);
}

#endif
