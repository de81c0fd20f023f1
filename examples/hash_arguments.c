/* Hashes its arguments as one batch, on SPEs (simulated ones, off a Cell).
 *
 *     cc hash_arguments.c $(pkg-config --cflags --libs cellhash) -o hash_arguments
 *     ./hash_arguments blake-256 abc "another message"
 */
#include <cellhash.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int print_digests(cellhash_engine *engine, const cellhash_algorithm *algorithm, char **texts,
                         size_t count)
{
    const size_t size = cellhash_digest_bytes(algorithm);
    cellhash_message *messages = calloc(count, sizeof *messages);
    unsigned char *digests = calloc(count, size);
    for (size_t i = 0; messages && i < count; i++)
        messages[i] = (cellhash_message){texts[i], 8 * (uint64_t)strlen(texts[i])};

    const int ok = digests && cellhash_hash_many(engine, algorithm, messages, count, digests,
                                                 size) == CELLHASH_OK;
    for (size_t i = 0; ok && i < count * size; i++)
        printf("%02x%s", digests[i], (i + 1) % size ? "" : "\n");
    free(messages);
    free(digests);
    return ok;
}

int main(int argc, char **argv)
{
    const cellhash_algorithm *algorithm;
    cellhash_engine *engine = NULL;
    if (argc < 3) {
        fprintf(stderr, "usage: %s ALGORITHM TEXT...\n", argv[0]);
        return 2;
    }
    const int ok = cellhash_find(argv[1], &algorithm) == CELLHASH_OK &&
                   cellhash_open(&engine, CELLHASH_SPE, 0) == CELLHASH_OK &&
                   print_digests(engine, algorithm, argv + 2, (size_t)argc - 2);
    if (!ok)
        fprintf(stderr, "%s\n", cellhash_error());
    cellhash_close(engine);
    return !ok;
}
