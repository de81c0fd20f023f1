/* The persistent SPU program: feeds one core from main memory.
 *
 * Each lane has two buffers and a DMA tag. While it hashes one piece of a message, its next piece,
 * or the first of its next message, is on its way into the other. */
#include FAMILY_HEADER

#include "batch.h"
#include "dma.h"
#include "job.h"

/* Local store for the lanes' buffers. Longer pieces mean fewer calls but a longer wait at first. */
#ifndef BUFFER_KB
#define BUFFER_KB 128
#endif

enum {
    SHARE = BUFFER_KB * 1024 / (2 * LANES),
    PIECE_BYTES = (SHARE < 8192 ? SHARE : 8192) / BLOCK_BYTES * BLOCK_BYTES,
    /* A piece keeps its place in a 128-byte line, which DMA likes, and kernels read past its end.
     */
    BUFFER_BYTES = (128 + PIECE_BYTES + BLOCK_BYTES + 32 + 127) / 128 * 128,
    SAVED_BYTES = SAVED_HEADER_BYTES + STATE_BYTES,
    TASK_WINDOW = 64,
    OUTBOX_BYTES = 2048,
    LONGEST_DIGEST = 64
};

typedef struct {
    uint8_t data[BUFFER_BYTES];
    uint8_t saved[SAVED_BYTES];
} __attribute__((aligned(128))) buffer;

/* The piece that is being fetched for a lane, and the rest of its message. */
typedef struct {
    const uint8_t *data QUAD_ALIGNED; /* null when the lane has had its last */
    const uint8_t *saved QUAD_ALIGNED;
    uint32_t bits QUAD_ALIGNED;
    uint32_t id QUAD_ALIGNED;
    uint64_t address QUAD_ALIGNED;
    uint64_t remaining QUAD_ALIGNED;
    buffer *next_buffer QUAD_ALIGNED;
    buffer *other_buffer QUAD_ALIGNED;
} incoming;

struct feed {
    incoming lane[LANES];
    uint32_t next_task QUAD_ALIGNED;
    /* Results gather in one half of the outbox, and go out in runs of consecutive messages. */
    uint8_t *run QUAD_ALIGNED;
    uint8_t *free QUAD_ALIGNED;
    uint8_t *full QUAD_ALIGNED;
    uint32_t run_id QUAD_ALIGNED;
    uint32_t next_id QUAD_ALIGNED;
    uint32_t half QUAD_ALIGNED;
    uint32_t last_reading QUAD_ALIGNED;
    uint64_t ticks QUAD_ALIGNED;
};

static spe_job job;
static buffer buffers[LANES][2];
static spe_task tasks[2 * TASK_WINDOW] __attribute__((aligned(128)));
static uint8_t outbox[2][OUTBOX_BYTES + MAX_SAVED_BYTES] __attribute__((aligned(128)));

/* Called often enough that the 32-bit decrementer cannot go all the way round. */
INLINE void read_clock(feed *f)
{
    uint32_t reading = spu_read_decrementer();
    f->ticks += f->last_reading - reading;
    f->last_reading = reading;
}

static void fetch_tasks(uint32_t first)
{
    if (first >= job.count)
        return;
    uint32_t count = job.count - first < TASK_WINDOW ? job.count - first : TASK_WINDOW;
    dma_get(&tasks[first % (2 * TASK_WINDOW)], job.tasks + (uint64_t)first * sizeof(spe_task),
            count * sizeof(spe_task), TASKS_TAG);
}

/* In two halves, since a 64-bit product would need libgcc. */
INLINE uint64_t record_address(uint32_t id)
{
    const uint32_t size = (uint16_t)job.record_bytes;
    return job.results + ((uint64_t)((id >> 16) * size) << 16) + (id & 0xffff) * size;
}

/* Starts the DMA of the lane's next piece. */
INLINE void fetch(feed *f, uint32_t lane, int new_message)
{
    incoming *in = &f->lane[lane];
    buffer *to = in->next_buffer;
    uint64_t address = in->address, remaining = in->remaining;
    const uint8_t *saved = 0;
    if (LIKELY(new_message)) {
        const uint32_t id = f->next_task;
        if (UNLIKELY(id == job.count)) {
            in->data = 0;
            return;
        }
        if (UNLIKELY(id % TASK_WINDOW == 0)) {
            read_clock(f);
            dma_wait(1u << TASKS_TAG);
            fetch_tasks(id + TASK_WINDOW);
        }
        address = tasks[id % (2 * TASK_WINDOW)].data;
        remaining = tasks[id % (2 * TASK_WINDOW)].bits;
        saved = job.start;
        if (UNLIKELY(job.flags & JOB_RESUME)) {
            dma_get(to->saved, record_address(id), SAVED_BYTES, lane);
            saved = to->saved;
        }
        in->id = id;
        f->next_task = id + 1;
    } else if (lane == 0 || !f->lane[0].data) {
        read_clock(f);
    }
    const uint32_t bits = remaining > 8 * PIECE_BYTES ? 8 * PIECE_BYTES : (uint32_t)remaining;
    const uint32_t skew = (uint32_t)address % 128;
    dma_get(to->data + (skew & ~15u), address & ~UINT64_C(15),
            (8 * (skew % 16) + bits + 127) / 128 * 16, lane);
    in->data = to->data + skew;
    in->saved = saved;
    in->bits = bits;
    in->address = address + PIECE_BYTES;
    in->remaining = remaining - bits;
    in->next_buffer = in->other_buffer;
    in->other_buffer = to;
}

INLINE int feed_next(feed *source, uint32_t lane, piece *next)
{
    const incoming *in = &source->lane[lane];
    *next = (piece){in->data, in->bits, in->saved, in->id, in->remaining == 0};
    if (UNLIKELY(!next->data))
        return 0;
    dma_wait(1u << lane);
    fetch(source, lane, (int)next->last);
    return 1;
}

static void send_run(feed *f)
{
    if (f->free != f->run)
        dma_put(f->run, record_address(f->run_id), (uint32_t)(f->free - f->run),
                RESULTS_TAG + f->half);
    if (f->free >= f->full) {
        f->half ^= 1;
        f->free = outbox[f->half];
        f->full = f->free + OUTBOX_BYTES;
        dma_wait(1u << (RESULTS_TAG + f->half));
    }
    f->run = f->free;
}

INLINE void feed_result(feed *source, uint32_t id, const uint8_t *result)
{
    if (UNLIKELY((id != source->next_id) | (source->free >= source->full))) {
        send_run(source);
        source->run_id = id;
    }
    quad *to = (quad *)source->free, digest[LONGEST_DIGEST / 16];
    const quad alignment = alignment_of(result);
    const uint32_t size = job.record_bytes;
    UNROLLED_FOR (int i = 0; i < LONGEST_DIGEST / 16; i++)
        digest[i] = load_unaligned(result, i, alignment);
    source->free += size;
    source->next_id = id + 1;
    store_quads((uint8_t *)to, digest, LONGEST_DIGEST / 16);
    if (UNLIKELY(size > LONGEST_DIGEST))
        for (uint32_t i = LONGEST_DIGEST / 16; i < size / 16; i++)
            to[i] = load_unaligned(result, (int)i, alignment);
}

static void run_job(uint64_t address)
{
    static batch lanes;
    static feed f;
    spu_write_decrementer(UINT32_MAX);
    f.last_reading = UINT32_MAX;
    f.ticks = f.next_task = f.run_id = f.next_id = f.half = 0;
    f.run = f.free = outbox[0];
    f.full = f.free + OUTBOX_BYTES;
    dma_get(&job, address, sizeof job, JOB_TAG);
    dma_wait(1u << JOB_TAG);
    fetch_tasks(0);
    for (uint32_t lane = 0; lane < LANES; lane++) {
        f.lane[lane].next_buffer = &buffers[lane][0];
        f.lane[lane].other_buffer = &buffers[lane][1];
        fetch(&f, lane, 1);
    }
    run_batch(&lanes, &f, job.algorithm, (job.flags & JOB_KEEP) != 0);
    send_run(&f);
    dma_wait(3u << RESULTS_TAG);
    read_clock(&f);
    job.ticks = f.ticks;
    dma_put(&job.algorithm, address + __builtin_offsetof(spe_job, algorithm), 16, JOB_TAG);
    dma_wait(1u << JOB_TAG);
}

void serve(uint64_t spe, uint64_t job_address);

void serve(uint64_t spe, uint64_t job_address)
{
#ifdef HAS_TABLES
    build_tables();
#endif
    for (;;) {
        run_job(job_address);
        spu_stop(JOB_DONE);
    }
}
