/* Whole messages to digests. */
#include <stdlib.h>
#include <string.h>

#include "internal.h"

cellhash_status cellhash_check_messages(const cellhash_engine *engine,
                                        const cellhash_message *messages, size_t count)
{
    if (!engine || (count && !messages))
        return cellhash_fail(CELLHASH_BAD_ARGUMENT,
                             "the engine or the messages are a null pointer");
    if (count != (uint32_t)count)
        return cellhash_fail(CELLHASH_BAD_ARGUMENT, "a batch holds fewer than 2^32 messages");
    for (size_t i = 0; i < count; i++) {
        if (messages[i].bits && !messages[i].data)
            return cellhash_fail(CELLHASH_BAD_ARGUMENT, "message %zu has a length but no data", i);
        if (messages[i].bits / 8 > UINTPTR_MAX - (uintptr_t)messages[i].data)
            return cellhash_fail(CELLHASH_BAD_ARGUMENT, "message %zu is longer than memory", i);
    }
    return CELLHASH_OK;
}

/* A sponge's result is its whole state, and absorbing a block of zeros squeezes it. */
static cellhash_status squeeze(cellhash_engine *engine, request r, uint8_t *out, size_t out_bytes)
{
    static const uint8_t zeros[MAX_BLOCK_BYTES];
    const core *c = r.algorithm->core;
    const size_t saved_bytes = SAVED_HEADER_BYTES + c->state_bytes;
    uint8_t *saved = calloc(r.count, saved_bytes);
    cellhash_message *blanks = calloc(r.count, sizeof *blanks);
    if (!saved || !blanks) {
        free(saved);
        free(blanks);
        return cellhash_out_of_memory();
    }
    for (size_t i = 0; i < r.count; i++)
        blanks[i] = (cellhash_message){zeros, 8 * c->block_bytes};
    const request again = {r.algorithm, blanks, r.count,     saved,      saved_bytes,
                           1,           saved,  saved_bytes, saved_bytes};
    r.results = saved + SAVED_HEADER_BYTES;
    r.result_bytes = c->state_bytes;
    r.result_stride = saved_bytes;

    cellhash_status status = CELLHASH_OK;
    for (size_t done = 0; done < out_bytes && status == CELLHASH_OK; done += c->block_bytes) {
        const size_t size = out_bytes - done < c->block_bytes ? out_bytes - done : c->block_bytes;
        status = cellhash_run(engine, done ? &again : &r);
        for (size_t i = 0; i < r.count; i++)
            memcpy(out + i * out_bytes + done, r.results + i * saved_bytes, size);
    }
    free(saved);
    free(blanks);
    return status;
}

cellhash_status cellhash_run_to_digests(cellhash_engine *engine, request r, void *digests,
                                        size_t digest_bytes)
{
    const size_t usual = cellhash_digest_bytes(r.algorithm);
    if (digest_bytes != usual && !cellhash_is_extendable(r.algorithm))
        return cellhash_fail(CELLHASH_BAD_ARGUMENT, "a %s digest has %zu bytes, not %zu",
                             r.algorithm->name, usual, digest_bytes);
    if (!r.count || !digest_bytes)
        return CELLHASH_OK;
    if (!digests || digest_bytes > SIZE_MAX / r.count)
        return cellhash_fail(CELLHASH_BAD_ARGUMENT,
                             "the digests are a null pointer, or larger than memory");
    if (digest_bytes > usual && digest_bytes > cellhash_block_bytes(r.algorithm))
        return squeeze(engine, r, digests, digest_bytes);
    r.results = digests;
    r.result_bytes = r.result_stride = digest_bytes;
    return cellhash_run(engine, &r);
}

cellhash_status cellhash_hash_many(cellhash_engine *engine, const cellhash_algorithm *algorithm,
                                   const cellhash_message *messages, size_t count, void *digests,
                                   size_t digest_bytes)
{
    if (!algorithm)
        return cellhash_fail(CELLHASH_BAD_ARGUMENT, "the algorithm is a null pointer");
    const cellhash_status status = cellhash_check_messages(engine, messages, count);
    const request r = {.algorithm = algorithm,
                       .messages = messages,
                       .count = count,
                       .saved = cellhash_initial_state(algorithm)};
    return status == CELLHASH_OK ? cellhash_run_to_digests(engine, r, digests, digest_bytes)
                                 : status;
}
