/* Elements of the AES field on a CPU with AES or GF(2^8) instructions: one byte of every message in
 * a vector. portable/octets.h says what each operation means. */
#ifndef CELLHASH_OCTETS_H
#define CELLHASH_OCTETS_H

#define LANES VECTOR_BYTES
#define AES_BYTES VECTOR_BYTES

#include "machine.h"

#include "aes_unit.h"

typedef vbytes octet;
typedef vbytes substituted;

INLINE octet o_splat(uint8_t value) { return (octet){0} + value; }
INLINE octet o_xor(octet a, octet b) { return a ^ b; }
INLINE substituted o_substitute(octet x, uint8_t constant) { return sub_bytes(x ^ constant); }
INLINE octet o_times(substituted s, int factor) { return times(s, (uint8_t)factor); }
INLINE octet *o_at(octet *array, uint32_t index) { return array + index; }

/* Transposes the 16 x 16 bytes in each row: four perfect shuffles. */
INLINE void transpose(word to[16], const word from[16])
{
    word a[16], b[16];
    UNROLLED_FOR (int i = 0; i < 16; i++)
        a[i] = from[i];
    UNROLLED_FOR (int stage = 0; stage < 4; stage++) {
        UNROLLED_FOR (int i = 0; i < 16; i++)
            b[i] = v_zip(a[i / 2], a[8 + i / 2], 8, i % 2);
        UNROLLED_FOR (int i = 0; i < 16; i++)
            a[i] = b[i];
    }
    UNROLLED_FOR (int i = 0; i < 16; i++)
        to[i] = a[i];
}

/* The places, `at` bytes into the states or the blocks, of lane i of each row. */
INLINE void row_places(uint8_t *p[ROWS], const lane_set *lanes, int states, int i, size_t at)
{
    UNROLLED_FOR (int r = 0; r < ROWS; r++)
        p[r] = (states ? lanes->lane[16 * r + i].state : (uint8_t *)lanes->lane[16 * r + i].block) +
               at;
}

static void load_sixteen(octet *to, const lane_set *lanes, int states, size_t at)
{
    word rows[16];
    UNROLLED_FOR (int i = 0; i < 16; i++) {
        uint8_t *p[ROWS];
        row_places(p, lanes, states, i, at);
        rows[i] = v_gather(p, 16);
    }
    transpose(rows, rows);
    UNROLLED_FOR (int i = 0; i < 16; i++)
        to[i] = (octet)rows[i];
}

/* A last part of under 16 bytes is copied first, so that nothing past a block is read. */
INLINE void o_load_blocks(octet *to, uint32_t count, const lane_set *lanes, uint32_t at)
{
    const uint32_t whole = count / 16 * 16;
    for (uint32_t n = 0; n < whole; n += 16)
        load_sixteen(to + n, lanes, 0, (size_t)at + n);
    if (count > whole) {
        uint8_t parts[LANES][16] = {{0}};
        lane_set copies;
        for (int i = 0; i < LANES; i++) {
            copy_few(parts[i], lanes->lane[i].block + at + whole, count % 16, 16);
            copies.lane[i].block = parts[i];
        }
        load_sixteen(to + whole, &copies, 0, 0);
    }
}

INLINE void o_load_states(octet *to, uint32_t count, const lane_set *lanes)
{
    for (uint32_t n = 0; n < count; n += 16)
        load_sixteen(to + n, lanes, 1, n);
}

INLINE void o_store_states(const octet *from, uint32_t count, const lane_set *lanes)
{
    for (uint32_t n = 0; n < count; n += 16) {
        word rows[16];
        UNROLLED_FOR (uint32_t i = 0; i < 16; i++)
            rows[i] = (word)from[n + i];
        transpose(rows, rows);
        UNROLLED_FOR (int i = 0; i < 16; i++) {
            uint8_t *p[ROWS];
            row_places(p, lanes, 1, i, n);
            v_scatter(p, rows[i]);
        }
    }
}

#include "mix_circuits.h"

INLINE quartet q_select(quartet flag, quartet set, quartet clear)
{
    UNROLLED_FOR (int i = 0; i < 4; i++)
        set.o[i] = (octet)w_select((word)flag.o[0], (word)set.o[i], (word)clear.o[i]);
    return set;
}

INLINE int q_any(quartet flag)
{
    scalar any = 0;
    UNROLLED_FOR (size_t i = 0; i < sizeof(word) / sizeof(scalar); i++)
        any |= ((word)flag.o[0])[i];
    return any != 0;
}

#endif
