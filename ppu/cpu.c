/* The `cpu` back end: the cores compiled for the host, on one thread or several. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <unistd.h>

#include "internal.h"

/* Below this much each, starting threads costs about what they save. */
enum { BYTES_PER_THREAD = 256 * 1024 };

typedef struct {
    const request *r;
    shares shares;
} cpu_batch;

unsigned cellhash_count_cpus(void)
{
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online < 1 ? 1 : online > CELLHASH_MAX_THREADS ? CELLHASH_MAX_THREADS : (unsigned)online;
}

static unsigned threads_worth_starting(const request *r)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < r->count; i++)
        bytes += r->messages[i].bits / 8 + r->algorithm->core->block_bytes;
    if (bytes < 2 * BYTES_PER_THREAD)
        return 1;
    const unsigned cpus = cellhash_count_cpus();
    return bytes / BYTES_PER_THREAD < cpus ? (unsigned)(bytes / BYTES_PER_THREAD) : cpus;
}

static void run_share(void *context, unsigned w)
{
    const cpu_batch *b = context;
    const uint32_t *first = &b->shares.first[w];
    b->r->algorithm->core->run(b->r, b->shares.indices + first[0], first[1] - first[0]);
}

cellhash_status cellhash_cpu_run(const request *r, unsigned workers)
{
    cpu_batch b;
    b.r = r;
    if (!workers)
        workers = threads_worth_starting(r);
    if (workers > r->count)
        workers = (unsigned)r->count;
    const cellhash_status status = cellhash_share_out(r, workers, &b.shares);
    if (status == CELLHASH_OK) {
        cellhash_run_workers(workers, run_share, &b);
        free(b.shares.indices);
    }
    return status;
}
