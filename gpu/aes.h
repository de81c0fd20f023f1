/* The table of the AES-based families, in a work-group's local memory, and the AES round.
 *
 * Entry x is what S(x) in row 0 adds to its column, and for the other rows it is rotated. In 32 KB
 * the table is there once for each of the 32 banks, so that no thread's look-up waits for
 * another's: with four tables and no rotations, a warp's look-ups would collide three or four deep.
 * CELLHASH_TABLE_KB, a power of two from 2 to 32, is still a macro after flattening. */
#ifndef CELLHASH_AES_H
#define CELLHASH_AES_H

#include "lanes.h"
#include "portable/sbox.h"

#define TABLE_DOUBLEWORDS (128 * CELLHASH_TABLE_KB)
enum { ROW_DOUBLEWORDS = TABLE_DOUBLEWORDS / 256 };

#define ITSELF(s) s
CONSTANT uint8_t SBOX[256] = {EACH_SBOX_VALUE(ITSELF)};

/* For the table's doubleword i: the products of its S(x) with four bytes from 0 to 7. */
INLINE uint32_t products(uint32_t i, uint32_t factors)
{
    const uint32_t s = SBOX[i / ROW_DOUBLEWORDS], twice = DOUBLED(s), ones = 0x01010101;
    return (factors & ones) * s ^ (factors >> 1 & ones) * twice ^
           (factors >> 2 & ones) * DOUBLED(twice);
}

INLINE doubleword two_copies(uint32_t entry)
{
    const doubleword two = {{entry, entry}};
    return two;
}

/* A thread's copy of the table. A compiler that knew how small the offset is would merge it into
 * each index, for two more instructions in every look-up. */
typedef LOCAL const uint8_t *own_table;

INLINE own_table open_table(const lane_set *lanes, uint32_t entry_bytes)
{
    volatile const uint32_t offset = thread_of(lanes) * entry_bytes % (8 * ROW_DOUBLEWORDS);
    return (own_table)tables_of(lanes) + offset;
}

/* The entry for byte n of x. */
INLINE own_table entry_for(own_table table, word x, int n)
{
    return table + permute_bytes(x, 0, 0x4440 + n) * (8 * ROW_DOUBLEWORDS);
}

INLINE word look_up(own_table table, word x, int n)
{
    return *(LOCAL const uint32_t *)entry_for(table, x, n);
}

#define AES_FACTORS 0x03010102

/* SubBytes, ShiftRows and MixColumns, in place on four little-endian columns. */
INLINE void aes_round(own_table table, word x[4])
{
    const word old[4] = {x[0], x[1], x[2], x[3]};
    UNROLLED_FOR (int j = 0; j < 4; j++) {
        x[j] = 0;
        UNROLLED_FOR (int i = 0; i < 4; i++)
            x[j] ^= w_rotl(look_up(table, old[(j + i) % 4], i), 8 * i);
    }
}

#endif
