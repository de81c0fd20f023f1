/* Fills one core's lanes from a batch of messages, on any target.
 *
 * Messages arrive from a feed, in pieces, longest first. All lanes advance by the shortest run of
 * whole blocks that any of them has left, which is read in place; then the empty lanes are
 * refilled. A message at its end has its tail copied and padded, and is parked. Parked messages
 * close a full group at a time, because closing can cost ten blocks.
 *
 * Include the family's header first, and define the type `feed` and the functions declared here.
 */
#ifndef CELLHASH_BATCH_H
#define CELLHASH_BATCH_H

typedef struct {
    const uint8_t *data;
    uint32_t bits;        /* whole blocks, except in a last piece, which is empty only if alone */
    const uint8_t *saved; /* in a message's first piece, the state to start from; else null */
    uint32_t id;
    uint32_t last;
} piece;

typedef struct feed feed;

/* Gives the lane its next piece, valid until the next call for that lane, or returns 0 for good. */
INLINE int feed_next(feed *source, uint32_t lane, piece *next);

/* Takes a message's digest or saved state. */
INLINE void feed_result(feed *source, uint32_t id, const uint8_t *result);

/* Set by a family whose last block is marked even when it is full. */
#ifndef HOLD_LAST_BLOCK
#define HOLD_LAST_BLOCK 0
#endif

/* A message is in a lane or in one of two groups, neither of which stays full. */
enum { POOL = 3 * LANES, IDLE = 0x7fffffff };

typedef struct {
    lane_set lanes;
    struct {
        message *m QUAD_ALIGNED;
        uint32_t blocks QUAD_ALIGNED; /* left in the piece, or IDLE */
        uint32_t last QUAD_ALIGNED;
    } run[LANES];
    group spilling, closing;
    struct {
        message *m QUAD_ALIGNED;
    } spare[POOL];
    uint32_t spares QUAD_ALIGNED;
    uint32_t keep QUAD_ALIGNED; /* give saved states, not digests */
    variant algorithm QUAD_ALIGNED;
    message pool[POOL], dummy;
} batch;

INLINE void release(batch *b, feed *source, message *m, const uint8_t *result)
{
    feed_result(source, m->id, result);
    b->spare[b->spares++].m = m;
}

/* Returns whether the group is now full. */
INLINE int join(group *g, message *m, const uint8_t *block)
{
    uint32_t i = g->count;
    g->member[i].m = m;
    g->lanes.lane[i].state = m->state;
    g->lanes.lane[i].block = block;
    g->count = i + 1;
    return i + 1 == LANES;
}

INLINE void fill_idle_lanes(batch *b, group *g)
{
    for (uint32_t i = g->count; UNLIKELY(i < LANES); i++) {
        g->member[i].m = &b->dummy;
        g->lanes.lane[i] = g->lanes.lane[0];
    }
}

static void run_closing(batch *b, feed *source)
{
    group *g = &b->closing;
    fill_idle_lanes(b, g);
    finish(g, &b->algorithm);
    for (uint32_t i = 0; i < g->count; i++)
        release(b, source, g->member[i].m, digest(g->member[i].m, &b->algorithm));
    g->count = 0;
}

static void run_spilling(batch *b, feed *source)
{
    group *g = &b->spilling;
    fill_idle_lanes(b, g);
    compress(&g->lanes, 1);
    for (uint32_t i = 0; i < g->count; i++)
        if (UNLIKELY(join(&b->closing, g->member[i].m, last_block(g->member[i].m))))
            run_closing(b, source);
    g->count = 0;
}

INLINE void park(batch *b, feed *source, message *m, const uint8_t *rest)
{
    if (UNLIKELY(b->keep)) {
        store_be64(m->header, m->bits);
        release(b, source, m, m->header);
        return;
    }
    copy_bits(m->tail, sizeof m->tail, rest, m->used, BLOCK_BYTES);
    m->spills = 0;
    pad(m, &b->algorithm);
    if (UNLIKELY(join(m->spills ? &b->spilling : &b->closing, m, m->tail))) {
        if (m->spills)
            run_spilling(b, source);
        else
            run_closing(b, source);
    }
}

/* Ends the lane's piece, starts its next one, and returns the blocks in that. */
INLINE uint32_t refill(batch *b, feed *source, uint32_t lane)
{
    message *m = b->run[lane].m;
    piece next;
    if (LIKELY(b->run[lane].last))
        park(b, source, m, b->lanes.lane[lane].block);
    if (UNLIKELY(!feed_next(source, lane, &next)))
        return IDLE;
    if (LIKELY(next.saved)) {
        m = b->run[lane].m = b->spare[--b->spares].m;
        copy_quads(m->state, next.saved + SAVED_HEADER_BYTES, STATE_BYTES);
        b->lanes.lane[lane].state = m->state;
        m->bits = load_be64(next.saved);
        m->id = next.id;
    }
    uint32_t held = HOLD_LAST_BLOCK & next.last & (next.bits != 0) & !b->keep;
    uint32_t blocks = (next.bits - held) / BLOCK_BITS;
    m->bits += next.bits;
    m->used = next.bits - blocks * BLOCK_BITS;
    b->lanes.lane[lane].block = next.data;
    b->run[lane].last = next.last;
    return blocks;
}

static void lend_to_idle_lanes(batch *b)
{
    uint32_t busy = 0;
    while (b->run[busy].blocks == IDLE)
        busy++;
    for (uint32_t i = 0; i < LANES; i++)
        if (b->run[i].blocks == IDLE)
            b->lanes.lane[i] = b->lanes.lane[busy];
}

/* Refills the empty lanes and runs them all. A lane takes one piece a step, so that a feed which
 * fetches ahead has a whole step to do it in. Returns 0 when every lane is idle. */
INLINE int step(batch *b, feed *source)
{
    uint32_t shortest = IDLE, any_idle = 0;
    for (uint32_t i = 0; i < LANES; i++) {
        uint32_t blocks = b->run[i].blocks;
        if (LIKELY(blocks == 0))
            b->run[i].blocks = blocks = refill(b, source, i);
        shortest = blocks < shortest ? blocks : shortest;
        any_idle |= blocks == IDLE;
    }
    if (UNLIKELY(shortest == IDLE))
        return 0;
    if (UNLIKELY(shortest == 0))
        return 1;
    if (UNLIKELY(any_idle))
        lend_to_idle_lanes(b);
    compress(&b->lanes, shortest);
    skip_blocks(&b->lanes, shortest);
    UNROLLED_FOR (int i = 0; i < LANES; i++)
        b->run[i].blocks -= b->run[i].blocks == IDLE ? 0 : shortest;
    return 1;
}

/* Runs the feed dry. With `keep`, lengths are whole blocks and the results are saved states. */
static void run_batch(batch *b, feed *source, variant algorithm, uint32_t keep)
{
    b->algorithm = algorithm;
    b->keep = keep;
    b->spilling.count = b->closing.count = 0;
    b->dummy.bits = b->dummy.used = b->dummy.spills = 0;
    b->spares = POOL;
    for (uint32_t i = 0; i < POOL; i++)
        b->spare[i].m = &b->pool[i];
    for (uint32_t i = 0; i < LANES; i++) {
        b->run[i].m = 0;
        b->run[i].blocks = b->run[i].last = 0;
    }
    while (LIKELY(step(b, source))) {
    }
    if (b->spilling.count)
        run_spilling(b, source);
    if (b->closing.count)
        run_closing(b, source);
}

#endif
