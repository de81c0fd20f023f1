/* Authenticates its arguments under one key, whose two blocks are hashed only once.
 *
 *     cc batch_hmac.c $(pkg-config --cflags --libs cellhash) -o batch_hmac
 *     HMAC_KEY=Jefe ./batch_hmac sha-256 "what do ya want for nothing?" "another message"
 */
#include <cellhash.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 256, LONGEST_MAC = 64 };

static cellhash_status print_macs(cellhash_engine *engine, const cellhash_hmac_key *key,
                                  size_t size, char **texts)
{
    cellhash_message messages[BATCH];
    unsigned char macs[BATCH * LONGEST_MAC];
    cellhash_status status = CELLHASH_OK;
    while (*texts && status == CELLHASH_OK) {
        size_t count = 0;
        for (; *texts && count < BATCH; texts++)
            messages[count++] = (cellhash_message){*texts, 8 * (uint64_t)strlen(*texts)};
        status = cellhash_hmac_many(engine, key, messages, count, macs, size);
        for (size_t i = 0; status == CELLHASH_OK && i < count * size; i++)
            printf("%02x%s", macs[i], (i + 1) % size ? "" : "\n");
    }
    return status;
}

int main(int argc, char **argv)
{
    const char *secret = getenv("HMAC_KEY");
    const cellhash_algorithm *algorithm;
    cellhash_engine *engine = NULL;
    cellhash_hmac_key key;
    if (argc < 3 || !secret) {
        fprintf(stderr, "usage: HMAC_KEY=KEY %s ALGORITHM TEXT...\n", argv[0]);
        return 2;
    }
    const int failed = cellhash_find(argv[1], &algorithm) ||
                       cellhash_open(&engine, CELLHASH_AUTO, 0) ||
                       cellhash_hmac_prepare(engine, &key, algorithm, secret, strlen(secret)) ||
                       print_macs(engine, &key, cellhash_digest_bytes(algorithm), argv + 2);
    if (failed)
        fprintf(stderr, "%s\n", cellhash_error());
    cellhash_wipe(&key, sizeof key);
    cellhash_close(engine);
    return failed;
}
