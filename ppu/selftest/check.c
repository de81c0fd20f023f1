/* The self-test. */
#include <stdio.h>
#include <string.h>

#include "selftest.h"

enum { MOST_DIGEST_BYTES = 64, ROLLUP_MESSAGES = 401, LONG_MESSAGES = 6, LONG_BYTES = 9000 };

/* Each row of tests/data/rollup.csv: the digest of "abc", and the SHA-256 of the digests of the
 * pattern's first 0 to 400 bytes. They were computed by other implementations. */
static const struct {
    const char *name, *abc, *rollup;
} KNOWN[] = {
#include "known_answers.inc"
};

static unsigned char digests[ROLLUP_MESSAGES * MOST_DIGEST_BYTES];

/* Byte i is i mod 251. It starts at an odd address, which an SPE cannot fetch from directly. */
static const unsigned char *pattern(void)
{
    static unsigned char memory[2 * LONG_BYTES] __attribute__((aligned(16)));
    for (size_t i = 0; i + 1 < sizeof memory; i++)
        memory[i + 1] = (unsigned char)(i % 251);
    return memory + 1;
}

static int matches(const char *name, const char *what, const unsigned char *digest, size_t size,
                   const char *expected)
{
    char found[2 * MOST_DIGEST_BYTES + 1] = "";
    for (size_t i = 0; i < size; i++)
        snprintf(found + 2 * i, 3, "%02x", digest[i]);
    return strcmp(found, expected) == 0 ||
           complain("%s: %s gives %s, not %s", name, what, found, expected);
}

static int check_known(cellhash_engine *engine, cellhash_engine *reference,
                       const cellhash_algorithm *algorithm, size_t row)
{
    const size_t size = cellhash_digest_bytes(algorithm);
    const unsigned char *data = pattern();
    const cellhash_algorithm *sha;
    cellhash_message messages[ROLLUP_MESSAGES];
    unsigned char rolled_up[32];
    for (size_t i = 0; i < ROLLUP_MESSAGES; i++)
        messages[i] = (cellhash_message){data, 8 * i};
    return succeeded(cellhash_hash(engine, algorithm, "abc", 3, digests, size)) &&
           matches(KNOWN[row].name, "\"abc\"", digests, size, KNOWN[row].abc) &&
           succeeded(
               cellhash_hash_many(engine, algorithm, messages, ROLLUP_MESSAGES, digests, size)) &&
           succeeded(cellhash_find("sha-256", &sha)) &&
           succeeded(cellhash_hash(reference, sha, digests, ROLLUP_MESSAGES * size, rolled_up,
                                   sizeof rolled_up)) &&
           matches(KNOWN[row].name, "the batch of 0 to 400 bytes", rolled_up, sizeof rolled_up,
                   KNOWN[row].rollup);
}

/* Each message needs more than one transfer, is resumed from a saved state, and may end in
 * mid-byte. */
static int check_long(cellhash_engine *engine, cellhash_engine *reference,
                      const cellhash_algorithm *algorithm)
{
    const size_t size = cellhash_digest_bytes(algorithm);
    const unsigned char *data = pattern();
    unsigned char expected[LONG_MESSAGES * MOST_DIGEST_BYTES];
    cellhash_message messages[LONG_MESSAGES];
    cellhash_stream streams[LONG_MESSAGES], *each[LONG_MESSAGES];
    for (size_t i = 0; i < LONG_MESSAGES; i++) {
        messages[i] = (cellhash_message){data + 37 * i, 8 * (LONG_BYTES - 101 * i) + i};
        cellhash_init(each[i] = &streams[i], algorithm);
    }
    return succeeded(
               cellhash_hash_many(reference, algorithm, messages, LONG_MESSAGES, expected, size)) &&
           succeeded(cellhash_update_many(engine, each, messages, LONG_MESSAGES)) &&
           succeeded(cellhash_final_many(engine, each, LONG_MESSAGES, digests, size)) &&
           (memcmp(digests, expected, LONG_MESSAGES * size) == 0 ||
            complain("%s: long streams give other digests than on the CPU",
                     cellhash_name(algorithm)));
}

int check(cellhash_engine *engine, cellhash_engine *reference, const cellhash_algorithm *algorithm)
{
    for (size_t row = 0; row < sizeof KNOWN / sizeof *KNOWN; row++)
        if (strcmp(KNOWN[row].name, cellhash_name(algorithm)) == 0)
            return check_known(engine, reference, algorithm, row) &&
                   check_long(engine, reference, algorithm);
    return complain("%s: there is no known answer", cellhash_name(algorithm));
}
