/* A cube tester, which Bos and Stefan give as a use for many streams at once.
 *
 * It sums (by xor) the digests of all the messages that differ only in DIMENSION chosen bits. If an
 * output bit's degree in those is below the dimension, its sum is 0 whatever the other bits are. In
 * a sound hash it is 1 for about half of the cubes.
 *
 *     cc cube_tester.c $(pkg-config --cflags --libs cellhash) -o cube_tester
 *     ./cube_tester cubehash-256 12 20
 *
 * A message is two 32-bit little-endian numbers, the corner's and the cube's, and 24 zero bytes.
 */
#include <cellhash.h>
#include <stdio.h>
#include <stdlib.h>

enum { MESSAGE_BYTES = 32, LONGEST_DIGEST = 64, BATCH = 4096 };

static cellhash_status sum_cube(cellhash_engine *engine, const cellhash_algorithm *algorithm,
                                unsigned dimension, uint32_t cube, unsigned char *sum)
{
    static unsigned char messages[BATCH][MESSAGE_BYTES], digests[BATCH * LONGEST_DIGEST];
    const uint64_t corners = UINT64_C(1) << dimension;
    const size_t size = cellhash_digest_bytes(algorithm),
                 count = corners < BATCH ? (size_t)corners : BATCH;
    for (uint64_t first = 0; first < corners; first += count) {
        for (size_t i = 0; i < count; i++)
            for (int byte = 0; byte < 8; byte++)
                messages[i][byte] =
                    (unsigned char)(((uint64_t)cube << 32 | (first + i)) >> 8 * byte);
        const cellhash_status status = cellhash_hash_array(
            engine, algorithm, messages, MESSAGE_BYTES, MESSAGE_BYTES, count, digests, size);
        if (status != CELLHASH_OK)
            return status;
        for (size_t i = 0; i < count; i++)
            for (size_t byte = 0; byte < size; byte++)
                sum[byte] ^= digests[i * size + byte];
    }
    return CELLHASH_OK;
}

static cellhash_status test_cubes(cellhash_engine *engine, const cellhash_algorithm *algorithm,
                                  unsigned dimension, uint32_t cubes)
{
    const size_t size = cellhash_digest_bytes(algorithm);
    unsigned char ever_one[LONGEST_DIGEST] = {0};
    size_t always_zero = 0;
    for (uint32_t cube = 0; cube < cubes; cube++) {
        unsigned char sum[LONGEST_DIGEST] = {0};
        const cellhash_status status = sum_cube(engine, algorithm, dimension, cube, sum);
        if (status != CELLHASH_OK)
            return status;
        for (size_t i = 0; i < size; i++) {
            printf("%02x%s", sum[i], i + 1 < size ? "" : "\n");
            ever_one[i] |= sum[i];
        }
    }
    for (size_t bit = 0; bit < 8 * size; bit++)
        always_zero += !(ever_one[bit / 8] >> bit % 8 & 1);
    printf("%zu of %zu output bits summed to 0 on every cube\n", always_zero, 8 * size);
    return CELLHASH_OK;
}

/* The number, or 0 unless it is from 1 to `most`. */
static unsigned number(const char *text, unsigned long most)
{
    char *end;
    const unsigned long value = strtoul(text, &end, 10);
    return *end || value > most ? 0 : (unsigned)value;
}

int main(int argc, char **argv)
{
    const cellhash_algorithm *algorithm;
    cellhash_engine *engine = NULL;
    if (argc != 4 || !number(argv[2], 32) || !number(argv[3], 1000000)) {
        fprintf(stderr, "usage: %s ALGORITHM DIMENSION(1-32) CUBES(1-1000000)\n", argv[0]);
        return 2;
    }
    const int failed = cellhash_find(argv[1], &algorithm) ||
                       cellhash_open(&engine, CELLHASH_AUTO, 0) ||
                       test_cubes(engine, algorithm, number(argv[2], 32), number(argv[3], 1000000));
    if (failed)
        fprintf(stderr, "%s\n", cellhash_error());
    cellhash_close(engine);
    return failed;
}
