/* The promises of cellhash.h that Python cannot reach. Prints each one that is broken. */
#include <cellhash.h>
#include <stdio.h>
#include <string.h>

static int failures;

static void expect(int holds, const char *promise, int line)
{
    if (!holds) {
        printf("line %d: %s (%s)\n", line, promise, cellhash_error());
        failures++;
    }
}

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define REFUSED(call) expect((call) == CELLHASH_BAD_ARGUMENT && *cellhash_error(), #call, __LINE__)

static void check_batches(cellhash_engine *engine, const cellhash_algorithm *keccak)
{
    const cellhash_message empty = {NULL, 0}, no_data = {NULL, 8};
    unsigned char digest[34] = {0};
    EXPECT(cellhash_hash_many(engine, keccak, NULL, 0, NULL, 32) == CELLHASH_OK);
    EXPECT(cellhash_hash_many(engine, keccak, &empty, 1, digest + 1, 32) == CELLHASH_OK);
    EXPECT(digest[0] == 0 && memcmp(digest + 1, "\xc5\xd2\x46\x01", 4) == 0 && digest[33] == 0);
    REFUSED(cellhash_hash_many(NULL, keccak, &empty, 1, digest, 32));
    REFUSED(cellhash_hash_many(engine, NULL, &empty, 1, digest, 32));
    REFUSED(cellhash_hash_many(engine, keccak, NULL, 1, digest, 32));
    REFUSED(cellhash_hash_many(engine, keccak, &no_data, 1, digest, 32));
    REFUSED(cellhash_hash_many(engine, keccak, &empty, 1, NULL, 32));
    REFUSED(cellhash_hash_many(engine, keccak, &empty, 1, digest, 31));
}

static void check_streams(cellhash_engine *engine, const cellhash_algorithm *keccak)
{
    const cellhash_message pieces[2] = {{"abc", 24}, {"\x98", 5}};
    cellhash_stream whole, partial, other;
    cellhash_stream *both[2] = {&whole, &partial}, *mixed[2] = {&whole, &other};
    unsigned char digests[2][32], again[2][32];
    cellhash_init(&whole, keccak);
    cellhash_init(&partial, keccak);
    cellhash_init(&other, cellhash_algorithm_at(0));
    EXPECT(cellhash_update_many(engine, both, pieces, 2) == CELLHASH_OK);
    EXPECT(cellhash_final_many(engine, both, 2, digests, 32) == CELLHASH_OK);
    EXPECT(memcmp(digests[0], "\x4e\x03\x65\x7a", 4) == 0);
    EXPECT(memcmp(digests[1], "\xff\x0e\x29\x4f", 4) == 0);

    REFUSED(cellhash_update_many(engine, both, pieces, 2));
    REFUSED(cellhash_update_many(engine, mixed, pieces, 2));
    REFUSED(cellhash_update_many(engine, NULL, pieces, 2));
    REFUSED(cellhash_final_many(NULL, both, 2, again, 32));
    EXPECT(cellhash_final_many(engine, both, 2, again, 32) == CELLHASH_OK);
    EXPECT(memcmp(digests, again, sizeof again) == 0);
}

int main(void)
{
    const cellhash_algorithm *keccak, *none;
    cellhash_engine *engine;
    EXPECT(cellhash_find("Keccak_256", &keccak) == CELLHASH_OK);
    EXPECT(cellhash_find("md5", &none) == CELLHASH_UNKNOWN_ALGORITHM && !none);
    REFUSED(cellhash_find(NULL, &none));
    REFUSED(cellhash_open(NULL, CELLHASH_CPU, 0));
    REFUSED(cellhash_open(&engine, (cellhash_backend)9, 0));
    EXPECT(cellhash_open(&engine, CELLHASH_GPU, 0) == CELLHASH_NO_BACKEND && !engine);
    cellhash_close(NULL);
    for (int backend = CELLHASH_SPE; backend <= CELLHASH_CPU; backend++) {
        EXPECT(cellhash_open(&engine, (cellhash_backend)backend, 2) == CELLHASH_OK);
        check_batches(engine, keccak);
        check_streams(engine, keccak);
        cellhash_close(engine);
    }
    return failures != 0;
}
