/* A peer for `cellhash bench --peer`, made of libcellhash. The tests define ALGORITHM, and SINGLE
 * or BATCH as the name to export. SKIP leaves that digest unwritten, and RESULT is returned. */
#include <cellhash.h>

#ifndef ALGORITHM
#define ALGORITHM "sha-256"
#endif
#ifndef RESULT
#define RESULT 0
#endif

static int hash(unsigned char *out, const unsigned char *const *in, const unsigned long long *inlen,
                size_t count)
{
    static cellhash_engine *engine;
    const cellhash_algorithm *algorithm;
    if (cellhash_find(ALGORITHM, &algorithm) ||
        (!engine && cellhash_open(&engine, CELLHASH_CPU, 1)))
        return -1;
    const size_t size = cellhash_digest_bytes(algorithm);
    for (size_t i = 0; i < count; i++) {
        const cellhash_message message = {in[i], 8 * inlen[i]};
#ifdef SKIP
        if (i == SKIP)
            continue;
#endif
        if (cellhash_hash_many(engine, algorithm, &message, 1, out + i * size, size))
            return -1;
    }
    return RESULT;
}

#ifdef SINGLE
int SINGLE(unsigned char *out, const unsigned char *in, unsigned long long inlen)
{
    return hash(out, &in, &inlen, 1);
}
#endif

#ifdef BATCH
int BATCH(unsigned char *out, const unsigned char *const *in, const unsigned long long *inlen,
          size_t count)
{
    return hash(out, in, inlen, count);
}
#endif
