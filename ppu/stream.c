/* Messages in pieces. A stream is a saved state and up to one block of what came after it. Even a
 * full block waits for more input, because Skein must know which block is the last. */
#include <stdlib.h>
#include <string.h>

#include "internal.h"

typedef char stream_size_check[sizeof((cellhash_stream *)0)->saved == MAX_SAVED_BYTES &&
                                       sizeof((cellhash_stream *)0)->buffer == MAX_BLOCK_BYTES
                                   ? 1
                                   : -1];

cellhash_status cellhash_init(cellhash_stream *stream, const cellhash_algorithm *algorithm)
{
    if (!stream || !algorithm)
        return cellhash_fail(CELLHASH_BAD_ARGUMENT, "cellhash_init was given a null pointer");
    memset(stream, 0, sizeof *stream);
    stream->algorithm = algorithm;
    memcpy(stream->saved, cellhash_initial_state(algorithm), MAX_SAVED_BYTES);
    return CELLHASH_OK;
}

/* Copies of the streams, side by side, and a request that starts from their states. */
typedef struct {
    cellhash_stream *streams;
    cellhash_message *messages;
    request r;
} workspace;

static void close_workspace(workspace *w)
{
    free(w->streams);
    free(w->messages);
}

static cellhash_status open_workspace(workspace *w, cellhash_stream *const *streams, size_t count)
{
    *w = (workspace){0};
    for (size_t i = 0; i < count; i++) {
        if (!streams || !streams[i] || !streams[i]->algorithm)
            return cellhash_fail(CELLHASH_BAD_ARGUMENT, "stream %zu has not been initialised", i);
        if (streams[i]->algorithm != streams[0]->algorithm)
            return cellhash_fail(CELLHASH_BAD_ARGUMENT,
                                 "streams 0 and %zu have different algorithms", i);
    }
    w->streams = calloc(count, sizeof *w->streams);
    w->messages = calloc(count, sizeof *w->messages);
    if (!w->streams || !w->messages)
        return cellhash_out_of_memory();
    for (size_t i = 0; i < count; i++)
        w->streams[i] = *streams[i];
    w->r = (request){.algorithm = streams[0]->algorithm,
                     .messages = w->messages,
                     .count = count,
                     .saved = w->streams->saved,
                     .saved_stride = sizeof *w->streams};
    return CELLHASH_OK;
}

/* Takes in the workspace's messages, which are whole blocks, if there are any. */
static cellhash_status absorb(cellhash_engine *engine, workspace *w)
{
    request r = w->r;
    r.keep = 1;
    r.results = w->streams->saved;
    r.result_bytes = SAVED_HEADER_BYTES + r.algorithm->core->state_bytes;
    r.result_stride = r.saved_stride;
    for (size_t i = 0; i < r.count; i++)
        if (w->messages[i].bits)
            return cellhash_run(engine, &r);
    return CELLHASH_OK;
}

/* How much of the piece goes into a buffer that is already in use. */
static uint64_t topping_up(const cellhash_stream *s, const cellhash_message *piece)
{
    const uint64_t room =
        s->buffered_bits ? 8 * s->algorithm->core->block_bytes - s->buffered_bits : 0;
    return piece->bits < room ? piece->bits : room;
}

static void append(cellhash_stream *s, const cellhash_message *piece, uint64_t from, uint64_t bits)
{
    if (bits)
        memcpy(s->buffer + s->buffered_bits / 8, (const uint8_t *)piece->data + from / 8,
               (size_t)(bits + 7) / 8);
    s->buffered_bits += (uint32_t)bits;
}

static cellhash_status update(cellhash_engine *engine, workspace *w, cellhash_stream *const *before,
                              const cellhash_message *pieces)
{
    const uint64_t block = 8 * (uint64_t)w->r.algorithm->core->block_bytes;
    for (size_t i = 0; i < w->r.count; i++) {
        cellhash_stream *s = &w->streams[i];
        if (s->buffered_bits % 8 && pieces[i].bits)
            return cellhash_fail(CELLHASH_BAD_ARGUMENT, "stream %zu has ended in a partial byte",
                                 i);
        const uint64_t taken = topping_up(s, &pieces[i]);
        append(s, &pieces[i], 0, taken);
        if (pieces[i].bits > taken) {
            w->messages[i] = (cellhash_message){s->buffer, s->buffered_bits};
            s->buffered_bits = 0;
        }
    }
    const cellhash_status status = absorb(engine, w);
    if (status != CELLHASH_OK)
        return status;
    for (size_t i = 0; i < w->r.count; i++) {
        const uint64_t taken = topping_up(before[i], &pieces[i]), rest = pieces[i].bits - taken;
        const uint64_t body = rest ? (rest - 1) / block * block : 0;
        w->messages[i] =
            (cellhash_message){body ? (const uint8_t *)pieces[i].data + taken / 8 : NULL, body};
        append(&w->streams[i], &pieces[i], taken + body, rest - body);
    }
    return absorb(engine, w);
}

cellhash_status cellhash_update_many(cellhash_engine *engine, cellhash_stream *const *streams,
                                     const cellhash_message *pieces, size_t count)
{
    workspace w;
    cellhash_status status = cellhash_check_messages(engine, pieces, count);
    if (status != CELLHASH_OK || !count)
        return status;
    status = open_workspace(&w, streams, count);
    if (status == CELLHASH_OK)
        status = update(engine, &w, streams, pieces);
    for (size_t i = 0; status == CELLHASH_OK && i < count; i++)
        *streams[i] = w.streams[i];
    close_workspace(&w);
    return status;
}

cellhash_status cellhash_final_many(cellhash_engine *engine, cellhash_stream *const *streams,
                                    size_t count, void *digests, size_t digest_bytes)
{
    workspace w;
    if (!count)
        return CELLHASH_OK;
    cellhash_status status = open_workspace(&w, streams, count);
    for (size_t i = 0; i < w.r.count; i++)
        w.messages[i] = (cellhash_message){w.streams[i].buffer, w.streams[i].buffered_bits};
    if (status == CELLHASH_OK)
        status = cellhash_check_messages(engine, w.messages, count);
    if (status == CELLHASH_OK)
        status = cellhash_run_to_digests(engine, w.r, digests, digest_bytes);
    close_workspace(&w);
    return status;
}
