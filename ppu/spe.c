/* The `spe` back end, on libspe2: the system's on a Cell (REAL_SPES), the simulator's elsewhere.
 * spu/job.h describes the protocol. */
#define _POSIX_C_SOURCE 200112L
#include <errno.h>
#include <libspe2.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bytes.h"
#include "internal.h"
#include "job.h"

typedef struct {
    spe_job job;
    spe_context_ptr_t context;
    unsigned entry;
    int returned, error;
    spe_stop_info_t stop;
} member;

/* The contexts are a gang, which the kernel schedules together. All run in every batch. */
struct spe_team {
    member member[CELLHASH_MAX_SPES];
    unsigned size;
    spe_gang_context_ptr_t gang;
    pthread_mutex_t lock;
    spe_program_handle_t program;
    const core *loaded;
    uint64_t ticks;
};

int cellhash_have_real_spes(void)
{
    /* Asking libspe2 on a machine without SPEs would make it print. */
    return REAL_SPES && access("/sys/devices/system/spu", R_OK) == 0;
}

static void *allocate_lines(uint64_t size)
{
    void *memory;
    return size == (size_t)size && posix_memalign(&memory, 128, (size_t)size) == 0 ? memory : NULL;
}

void cellhash_spe_close(spe_team *team)
{
    for (unsigned i = 0; i < team->size; i++)
        spe_context_destroy(team->member[i].context);
    if (team->gang)
        spe_gang_context_destroy(team->gang);
    pthread_mutex_destroy(&team->lock);
    free(team);
}

cellhash_status cellhash_spe_open(spe_team **opened, unsigned workers)
{
    if (REAL_SPES && !cellhash_have_real_spes())
        return cellhash_fail(CELLHASH_NO_BACKEND, "this machine has no SPEs");
    if (workers > CELLHASH_MAX_SPES)
        return cellhash_fail(CELLHASH_BAD_ARGUMENT, "%u SPEs were asked for; the most is %d",
                             workers, CELLHASH_MAX_SPES);
    if (!workers) {
        const int usable = spe_cpu_info_get(SPE_COUNT_USABLE_SPES, -1);
        if (usable < 1)
            return cellhash_fail(CELLHASH_NO_BACKEND, "this machine has no usable SPEs");
        workers = usable < CELLHASH_MAX_SPES ? (unsigned)usable : CELLHASH_MAX_SPES;
    }
    spe_team *team = allocate_lines(sizeof *team);
    if (!team)
        return cellhash_out_of_memory();
    memset(team, 0, sizeof *team);
    pthread_mutex_init(&team->lock, NULL);
    team->gang = spe_gang_context_create(0);
    /* With events enabled, a bad DMA is an error return and not a signal. */
    while (team->gang && team->size < workers &&
           (team->member[team->size].context = spe_context_create(SPE_EVENTS_ENABLE, team->gang)) !=
               NULL)
        team->size++;
    if (team->size < workers) {
        cellhash_fail(CELLHASH_NO_BACKEND,
                      "cannot create SPE context %u of %u (is spufs mounted on /spu?): %s",
                      team->size + 1, workers, strerror(errno));
        cellhash_spe_close(team);
        return CELLHASH_NO_BACKEND;
    }
    *opened = team;
    return CELLHASH_OK;
}

static cellhash_status load(spe_team *team, const core *c)
{
    if (team->loaded == c)
        return CELLHASH_OK;
    team->loaded = NULL;
    team->program = (spe_program_handle_t){sizeof team->program, (void *)c->image, NULL};
    for (unsigned i = 0; i < team->size; i++) {
        if (spe_program_load(team->member[i].context, &team->program) != 0)
            return cellhash_fail(CELLHASH_DEVICE_FAILED, "cannot load the SPU image %s: %s",
                                 c->name, strerror(errno));
        team->member[i].entry = SPE_DEFAULT_ENTRY;
    }
    team->loaded = c;
    return CELLHASH_OK;
}

static void put32(uint32_t *field, size_t value) { store_be32((uint8_t *)field, (uint32_t)value); }
static void put_address(uint64_t *field, const void *p)
{
    store_be64((uint8_t *)field, (uintptr_t)p);
}

/* A batch in the SPEs' terms. Tasks and records are in the order of `shares`. */
typedef struct {
    shares shares;
    spe_task *tasks;
    uint8_t *records;
    size_t record_bytes;
} spe_batch;

static void write_jobs(spe_team *team, const request *r, const spe_batch *b)
{
    const size_t saved_bytes = SAVED_HEADER_BYTES + r->algorithm->core->state_bytes;
    for (size_t i = 0; i < r->count; i++) {
        const uint32_t index = message_at(b->shares.indices, i);
        const cellhash_message *m = &r->messages[index];
        put_address(&b->tasks[i].data, m->bits ? m->data : NULL);
        store_be64((uint8_t *)&b->tasks[i].bits, m->bits);
        /* Writing the record also spares the SPE a page fault on its first touch. */
        memset(b->records + i * b->record_bytes, 0, b->record_bytes);
        if (r->saved_stride)
            memcpy(b->records + i * b->record_bytes, r->saved + index * r->saved_stride,
                   saved_bytes);
    }
    for (unsigned w = 0; w < team->size; w++) {
        spe_job *job = &team->member[w].job;
        const uint32_t *first = &b->shares.first[w];
        put_address(&job->tasks, b->tasks + first[0]);
        put_address(&job->results, b->records + first[0] * b->record_bytes);
        put32(&job->count, first[1] - first[0]);
        put32(&job->flags, (r->saved_stride ? JOB_RESUME : 0) | (r->keep ? JOB_KEEP : 0));
        put32(&job->record_bytes, b->record_bytes);
        put32(&job->algorithm.digest_bytes, r->algorithm->variant.digest_bytes);
        put32(&job->algorithm.parameter, r->algorithm->variant.parameter);
        memcpy(job->start, r->saved, saved_bytes);
    }
}

static void run_member(void *context, unsigned w)
{
    member *m = &((spe_team *)context)->member[w];
    __sync_synchronize();
    do {
        spe_stop_info_t event;
        m->stop.stop_reason = 0;
        m->returned = spe_context_run(m->context, &m->entry, 0, &m->job, NULL, &m->stop);
        m->error =
            m->stop.stop_reason == SPE_RUNTIME_FATAL ? m->stop.result.spe_runtime_fatal : errno;
        /* Each stop is also queued as an event. Before 2.2.80-129, a full queue blocks for good. */
        spe_stop_info_read(m->context, &event);
    } while (m->returned < 0 && m->error == EINTR);
    __sync_synchronize();
}

static const char *why_it_stopped(const member *m)
{
    switch (m->stop.stop_reason) {
    case SPE_RUNTIME_ERROR:
        return m->stop.result.spe_runtime_error & SPE_SPU_HALT ? "it halted"
                                                               : "it met an invalid instruction";
    case SPE_RUNTIME_EXCEPTION:
        return "a DMA failed (is every message in readable memory?)";
    default:
        return m->returned < 0 ? strerror(m->error) : "it stopped early";
    }
}

static cellhash_status run_jobs(spe_team *team)
{
    uint64_t slowest = 0;
    cellhash_run_workers(team->size, run_member, team);
    for (unsigned w = 0; w < team->size; w++) {
        const member *m = &team->member[w];
        if (m->returned != JOB_DONE) {
            team->loaded = NULL; /* the next batch starts all afresh */
            return cellhash_fail(CELLHASH_DEVICE_FAILED, "SPE %u did not finish its job: %s", w,
                                 why_it_stopped(m));
        }
        const uint64_t ticks = load_be64((const uint8_t *)&m->job.ticks);
        slowest = ticks > slowest ? ticks : slowest;
    }
    team->ticks += slowest;
    return CELLHASH_OK;
}

static cellhash_status run_batch(spe_team *team, const request *r, const spe_batch *b)
{
    pthread_mutex_lock(&team->lock);
    cellhash_status status = load(team, r->algorithm->core);
    if (status == CELLHASH_OK) {
        write_jobs(team, r, b);
        status = run_jobs(team);
    }
    pthread_mutex_unlock(&team->lock);
    for (size_t i = 0; status == CELLHASH_OK && i < r->count; i++)
        memcpy(r->results + message_at(b->shares.indices, i) * r->result_stride,
               b->records + i * b->record_bytes, r->result_bytes);
    return status;
}

cellhash_status cellhash_spe_run(spe_team *team, const request *r)
{
    spe_batch b;
    cellhash_status status = cellhash_share_out(r, team->size, &b.shares);
    if (status != CELLHASH_OK)
        return status;
    b.record_bytes = r->saved_stride ? SAVED_HEADER_BYTES + r->algorithm->core->state_bytes
                                     : WHOLE_QUADS(r->result_bytes);
    b.tasks = allocate_lines((uint64_t)r->count * sizeof *b.tasks);
    b.records = allocate_lines((uint64_t)r->count * b.record_bytes);
    status = b.tasks && b.records ? run_batch(team, r, &b) : cellhash_out_of_memory();
    free(b.records);
    free(b.tasks);
    free(b.shares.indices);
    return status;
}

/* The simulator has a PS3's rates. A Cell's kernel states its own. */
static void read_rates(double *timebase, double *clock)
{
    char line[128];
    FILE *info = REAL_SPES ? fopen("/proc/cpuinfo", "r") : NULL;
    *timebase = 79.8e6;
    *clock = 40 * *timebase;
    while (info && fgets(line, sizeof line, info)) {
        const char *colon = strchr(line, ':');
        if (colon && strncmp(line, "timebase", 8) == 0)
            *timebase = strtod(colon + 1, NULL);
        if (colon && strncmp(line, "clock", 5) == 0)
            *clock = 1e6 * strtod(colon + 1, NULL);
    }
    if (info)
        fclose(info);
}

void cellhash_spe_usage(spe_team *team, cellhash_usage *usage)
{
    double timebase, clock;
    read_rates(&timebase, &clock);
    pthread_mutex_lock(&team->lock);
    const double ticks = (double)team->ticks;
    pthread_mutex_unlock(&team->lock);
    *usage = (cellhash_usage){CELLHASH_SPE,     team->size,
                              !REAL_SPES,       (uint64_t)(ticks * (clock / timebase)),
                              ticks / timebase, "spu"};
}
