/* kernels/portable/bytes.h for a little-endian GPU, on a thread's own memory. Every access wider
 * than a byte is to a uint32_t or to a structure of them, so all may alias one another. */
#ifndef CELLHASH_BYTES_H
#define CELLHASH_BYTES_H

#include "language.h"

INLINE uint32_t swap_bytes(uint32_t x) { return permute_bytes(x, x, 0x0123); }

INLINE uint32_t load_le32(const uint8_t *p) { return *(const uint32_t *)p; }
INLINE uint32_t load_be32(const uint8_t *p) { return swap_bytes(load_le32(p)); }
INLINE uint64_t load_be64(const uint8_t *p) { return join(load_be32(p), load_be32(p + 4)); }

INLINE void store_le32(uint8_t *p, uint32_t value) { *(uint32_t *)p = value; }
INLINE void store_be32(uint8_t *p, uint32_t value) { store_le32(p, swap_bytes(value)); }

INLINE void store_le64(uint8_t *p, uint64_t value)
{
    store_le32(p, (uint32_t)value);
    store_le32(p + 4, (uint32_t)(value >> 32));
}

INLINE void store_be64(uint8_t *p, uint64_t value)
{
    store_be32(p, (uint32_t)(value >> 32));
    store_be32(p + 4, (uint32_t)value);
}

INLINE void put_four_bytes(uint8_t *p, uint32_t value)
{
    UNROLLED_FOR (int i = 0; i < 4; i++)
        p[i] = (uint8_t)(value >> 8 * i);
}

INLINE void copy_quads(uint8_t *to, const uint8_t *from, uint32_t size)
{
    UNROLLED_FOR (uint32_t i = 0; i < size / 16; i++)
        ((quadword *)to)[i] = ((const quadword *)from)[i];
}

INLINE void xor_quads(uint8_t *to, const uint8_t *from, uint32_t size)
{
    UNROLLED_FOR (uint32_t i = 0; i < size; i += 4)
        store_le32(to + i, load_le32(to + i) ^ load_le32(from + i));
}

INLINE void clear_quads(uint8_t *to, uint32_t size)
{
    const quadword zeros = {{0, 0, 0, 0}};
    UNROLLED_FOR (uint32_t i = 0; i < size / 16; i++)
        ((quadword *)to)[i] = zeros;
}

#endif
