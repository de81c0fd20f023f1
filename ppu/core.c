/* One core as the library sees it, with a feed from the caller's memory. Compiled once per core. */
#include FAMILY_HEADER

#include "batch.h"
#include "internal.h"

/* A piece's length in bits has to fit 31 bits. */
enum { PIECE_BITS = (1 << 30) / BLOCK_BITS * BLOCK_BITS };

struct feed {
    const request *r;
    const uint32_t *next, *end;
    struct {
        const uint8_t *data;
        uint64_t remaining;
    } lane[LANES];
};

INLINE int feed_next(feed *source, uint32_t lane, piece *next)
{
    const request *r = source->r;
    uint64_t remaining = source->lane[lane].remaining;
    *next = (piece){.data = source->lane[lane].data};
    if (!remaining) {
        if (source->next == source->end)
            return 0;
        next->id = *source->next++;
        next->saved = r->saved + next->id * r->saved_stride;
        next->data = r->messages[next->id].data;
        remaining = r->messages[next->id].bits;
    }
    next->last = remaining <= PIECE_BITS;
    next->bits = next->last ? (uint32_t)remaining : PIECE_BITS;
    source->lane[lane].remaining = remaining - next->bits;
    if (!next->last)
        source->lane[lane].data = next->data + PIECE_BITS / 8;
    return 1;
}

INLINE void feed_result(feed *source, uint32_t id, const uint8_t *result)
{
    const request *r = source->r;
    memcpy(r->results + id * r->result_stride, result, r->result_bytes);
}

static void run(const request *r, const uint32_t *indices, uint32_t count)
{
    feed source = {.r = r, .next = indices, .end = indices + count};
    batch lanes;
    run_batch(&lanes, &source, r->algorithm->variant, r->keep != 0);
}

static void write_start(uint8_t *state, const variant *v) { start(state, v); }

#ifdef HAS_TABLES
static void write_tables(void) { build_tables(); }
#else
#define write_tables NULL
#endif

#define QUOTE(name) #name
#define EXPAND_AND_QUOTE(name) QUOTE(name)

typedef char saved_state_fits[SAVED_HEADER_BYTES + STATE_BYTES <= MAX_SAVED_BYTES ? 1 : -1];

extern const uint8_t CORE_SYMBOL(image)[];

const core CORE_SYMBOL(core) = {
    EXPAND_AND_QUOTE(CORE), BLOCK_BYTES, STATE_BYTES, write_tables, write_start, run,
    CORE_SYMBOL(image),
};
