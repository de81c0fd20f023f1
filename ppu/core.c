/* One core as the library sees it, with a feed from the caller's memory. Compiled once per core. */
#include FAMILY_HEADER

#include "batch.h"
#include "internal.h"

/* A piece's length in bits has to fit 31 bits. */
enum { PIECE_BITS = (1 << 30) / BLOCK_BITS * BLOCK_BITS, SHORT_BITS = 8 * 4096 };

struct feed {
    const request *r;
    const uint32_t *next, *end;
    struct {
        const uint8_t *data;
        uint64_t remaining;
    } lane[LANES];
    piece whole[LANES];
};

/* The first piece of a message, if that is short, is all of it. */
INLINE piece first_piece(const request *r, uint32_t id)
{
    const cellhash_message *m = &r->messages[id];
    const uint8_t *data = m->bits ? m->data : (const uint8_t *)"";
    return (piece){data, (uint32_t)m->bits, r->saved + id * r->saved_stride, id, 1};
}

INLINE int feed_next(feed *source, uint32_t lane, piece *next)
{
    uint64_t remaining = source->lane[lane].remaining;
    *next = (piece){.data = source->lane[lane].data};
    if (!remaining) {
        if (source->next == source->end || source->r->messages[*source->next].bits <= SHORT_BITS)
            return 0;
        remaining = source->r->messages[*source->next].bits;
        *next = first_piece(source->r, *source->next++);
    }
    next->last = remaining <= PIECE_BITS;
    next->bits = next->last ? (uint32_t)remaining : PIECE_BITS;
    source->lane[lane].remaining = remaining - next->bits;
    source->lane[lane].data = next->data + next->bits / 8;
    return 1;
}

INLINE uint32_t feed_group(feed *source, const piece **whole)
{
    const uint32_t count =
        source->end - source->next < LANES ? (uint32_t)(source->end - source->next) : LANES;
    for (uint32_t i = 0; count && i < LANES; i++)
        source->whole[i] = first_piece(source->r, source->next[i < count ? i : count - 1]);
    source->next += count;
    *whole = source->whole;
    return count;
}

INLINE void feed_results(feed *source, const group *g, const uint8_t *const results[LANES],
                         uint32_t count)
{
    const request *r = source->r;
    for (uint32_t i = 0; i < count; i++)
        memcpy(r->results + g->member[i].id * r->result_stride, results[i], r->result_bytes);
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
