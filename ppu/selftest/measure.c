/* Timing one batch, as `cellhash bench` does. SPEs time themselves with their decrementers, which
 * count at the rate of the time base. */
#define _POSIX_C_SOURCE 200112L
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "selftest.h"

#define CPU_SAMPLE_SECONDS 0.0005

typedef struct {
    cellhash_engine *engine;
    timing *t;
    unsigned char *data, *digests, *expected;
    size_t digest_bytes;
} workload;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int hash_on(cellhash_engine *engine, const workload *w, unsigned char *digests)
{
    return succeeded(cellhash_hash_array(engine, w->t->algorithm, w->data, w->t->bytes, w->t->bytes,
                                         w->t->messages, digests, w->digest_bytes));
}

/* The time of one batch, or 0 if it failed or gave a wrong digest. */
static double take_sample(const workload *w)
{
    cellhash_usage before, after;
    unsigned calls = 0;
    double elapsed;
    memset(w->digests, 0, w->t->messages * w->digest_bytes);
    cellhash_get_usage(w->engine, &before);
    const double started = now();
    do {
        if (!hash_on(w->engine, w, w->digests))
            return 0;
        calls++;
        elapsed = now() - started;
    } while (before.backend != CELLHASH_SPE && elapsed < CPU_SAMPLE_SECONDS);
    if (memcmp(w->digests, w->expected, w->t->messages * w->digest_bytes) != 0)
        return complain("%s: the digests of %zu bytes differ from the CPU's",
                        cellhash_name(w->t->algorithm), w->t->bytes);
    if (before.backend != CELLHASH_SPE)
        return elapsed / calls;
    cellhash_get_usage(w->engine, &after);
    if (after.spe_seconds <= before.spe_seconds)
        return complain("%s: the decrementer did not move; try a larger batch",
                        cellhash_name(w->t->algorithm));
    w->t->clock = (double)after.spe_cycles / after.spe_seconds;
    return after.spe_seconds - before.spe_seconds;
}

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static int take_samples(const workload *w, int exact)
{
    double samples[MOST_SAMPLES];
    timing *t = w->t;
    if (exact)
        t->samples = 1;
    else if (take_sample(w) == 0) /* warms the caches and the MFC's TLB */
        return 0;
    for (unsigned i = 0; i < t->samples; i++)
        if ((samples[i] = take_sample(w)) == 0)
            return 0;
    qsort(samples, t->samples, sizeof *samples, ascending);
    for (unsigned q = 0; q < 3; q++) {
        const unsigned quarters = (q + 1) * (t->samples - 1);
        const double below = samples[quarters / 4], above = samples[(quarters + 3) / 4];
        t->seconds[q] = below + (above - below) * (quarters % 4) / 4;
    }
    return 1;
}

int measure(cellhash_engine *engine, cellhash_engine *reference, int exact, timing *t)
{
    workload w = {.engine = engine, .t = t, .digest_bytes = cellhash_digest_bytes(t->algorithm)};
    const uint64_t total = (uint64_t)t->bytes * t->messages,
                   room = total + 2 * (uint64_t)t->messages * w.digest_bytes;
    void *memory;
    /* DMA time depends on where a message lies in its line, so they start from a page boundary. */
    if (room != (size_t)room || posix_memalign(&memory, 4096, (size_t)room) != 0)
        return complain("no memory for %zu messages of %zu bytes", t->messages, t->bytes);
    w.data = memory;
    w.digests = w.data + total;
    w.expected = w.digests + t->messages * w.digest_bytes;
    uint32_t random = 2010;
    for (size_t i = 0; i < total; i++)
        w.data[i] = (unsigned char)((random = random * 1664525 + 1013904223) >> 24);
    const int ok = hash_on(reference, &w, w.expected) && take_samples(&w, exact);
    free(memory);
    return ok;
}
