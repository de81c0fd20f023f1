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
    const cpu_kernel *single, *wide;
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

/* About what a step of all the lanes costs, in steps of the kernel for lone messages. */
static double step_cost(const cpu_batch *b)
{
    const cpu_target wide = b->wide->target;
    /* With the AES unit, one busy lane of a few beats tables. Byte-sliced kernels have many. */
    if (wide == ARMAES || wide == AESNI || wide == VAES)
        return b->wide->lanes < 16 ? 0.5 : 4;
    return b->single->target == SHANI ? 6 : 1.5;
}

/* How many of the share's longest messages should go alone, because the lanes beside them would
 * idle. */
static uint32_t count_stragglers(const cpu_batch *b, share part)
{
    const uint32_t lanes = b->wide->lanes, count = part.end - part.first;
    const double cost = step_cost(b), padding = 8.0 * b->r->algorithm->core->block_bytes;
    double rest = 0, alone = 0, best = -1;
    uint32_t stragglers = 0;
    for (uint32_t i = 0; i < count && (part.indices || i < lanes); i++)
        rest += padding + (double)b->r->messages[message_at(part.indices, part.first + i)].bits;
    for (uint32_t k = 0; k <= count && k <= lanes; k++) {
        const double longest =
            k == count
                ? 0
                : padding + (double)b->r->messages[message_at(part.indices, part.first + k)].bits;
        const double total = alone + cost * (longest > rest / lanes ? longest : rest / lanes);
        if (best < 0 || total < best) {
            best = total;
            stragglers = k;
        }
        alone += longest;
        rest -= longest;
    }
    return stragglers;
}

static void run_share(void *context, unsigned w)
{
    const cpu_batch *b = context;
    const share all = {b->shares.indices, b->shares.first[w], b->shares.first[w + 1]};
    const uint32_t split = b->wide == b->single ? all.end : all.first + count_stragglers(b, all);
    if (split > all.first)
        b->single->run(b->r, (share){all.indices, all.first, split});
    if (split < all.end)
        b->wide->run(b->r, (share){all.indices, split, all.end});
}

cellhash_status cellhash_cpu_run(const request *r, unsigned workers, unsigned targets)
{
    cpu_batch b;
    b.r = r;
    b.single = b.wide = r->algorithm->core->kernels[0];
    for (const cpu_kernel *const *k = r->algorithm->core->kernels; *k; k++) {
        if (targets >> (*k)->target & 1 && (*k)->target > b.wide->target)
            b.wide = *k;
        if (targets >> (*k)->target & 1 && ((*k)->target == SHANI || (*k)->target == NARROW))
            b.single = *k;
    }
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
