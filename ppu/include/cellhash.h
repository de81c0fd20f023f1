/* libcellhash: hashes many messages at once, on the Cell's SPEs or on the CPU.
 *
 *     const cellhash_algorithm *blake;
 *     cellhash_engine *engine;
 *     cellhash_message messages[2] = {{"abc", 8 * 3}, {"", 0}};
 *     unsigned char digests[2][32];
 *
 *     if (cellhash_find("blake-256", &blake) || cellhash_open(&engine, CELLHASH_AUTO, 0) ||
 *         cellhash_hash_many(engine, blake, messages, 2, digests, 32))
 *         fprintf(stderr, "%s\n", cellhash_error());
 *
 * There is nothing to initialise. Any thread may make any call, and threads may share an engine.
 * The library never prints or exits, and keeps no pointer that it is given. Buffers need no
 * alignment.
 * An SPE fetches the aligned 16 bytes that hold each end of a message, and ignores the excess.
 * After fork(), the child may use only engines that no other thread was using.
 */
#ifndef CELLHASH_H
#define CELLHASH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined __GNUC__ && __GNUC__ >= 4
#define CELLHASH_API __attribute__((visibility("default")))
#else
#define CELLHASH_API
#endif

/* ---- Errors */

typedef enum {
    CELLHASH_OK = 0,
    CELLHASH_BAD_ARGUMENT = 1,
    CELLHASH_UNKNOWN_ALGORITHM = 2,
    CELLHASH_NO_BACKEND = 3, /* the back end that was named is not available */
    CELLHASH_NO_MEMORY = 4,
    CELLHASH_DEVICE_FAILED = 5 /* an SPE did not start, or stopped in mid-job */
} cellhash_status;

/* One line on why this thread's latest failed call failed. Valid until its next call. */
CELLHASH_API const char *cellhash_error(void);

/* ---- Algorithms. They are constant and are never freed. */

typedef struct cellhash_algorithm cellhash_algorithm;

/* Ignores case, '-' and '_', and knows the usual spellings: SHA256, BLAKE-32, Skein-512. */
CELLHASH_API cellhash_status cellhash_find(const char *name, const cellhash_algorithm **algorithm);

/* Counts from 0, and gives NULL after the last. */
CELLHASH_API const cellhash_algorithm *cellhash_algorithm_at(size_t index);

CELLHASH_API const char *cellhash_name(const cellhash_algorithm *algorithm);
CELLHASH_API size_t cellhash_digest_bytes(const cellhash_algorithm *algorithm);
CELLHASH_API size_t cellhash_block_bytes(const cellhash_algorithm *algorithm);

/* Nonzero for SHAKE, whose output may have any length; cellhash_digest_bytes is its default. */
CELLHASH_API int cellhash_is_extendable(const cellhash_algorithm *algorithm);

/* Algorithms with the same core share a kernel and an SPU image. */
CELLHASH_API const char *cellhash_core_name(const cellhash_algorithm *algorithm);

/* ---- Engines: a back end and its workers */

typedef enum {
    CELLHASH_AUTO = 0, /* real SPEs where there are some, else the CPU; never the simulator */
    CELLHASH_SPE = 1,  /* off a Cell, the simulator */
    CELLHASH_CPU = 2,
    CELLHASH_GPU = 3 /* not in this release: gives CELLHASH_NO_BACKEND */
} cellhash_backend;

enum { CELLHASH_MAX_SPES = 16, CELLHASH_MAX_THREADS = 256 };

typedef struct cellhash_engine cellhash_engine;

/* `workers` is a number of SPEs or of threads. 0 means all that the machine has; threads are then
 * used only on batches large enough to repay them. Digests never depend on it.
 *
 * The CPU back end uses the widest vectors that the processor and the system support. The variable
 * CELLHASH_CPU in the environment names others; if they are absent, the result is
 * CELLHASH_NO_BACKEND. */
CELLHASH_API cellhash_status cellhash_open(cellhash_engine **engine, cellhash_backend backend,
                                           unsigned workers);

/* Frees the engine, which no call may still be using. NULL is allowed. */
CELLHASH_API void cellhash_close(cellhash_engine *engine);

typedef struct {
    cellhash_backend backend; /* never CELLHASH_AUTO */
    unsigned workers;
    int simulated;
    /* The SPEs' own time, by their decrementers, summed over all the engine's batches. A batch
     * takes as long as its slowest SPE, from reading its job to storing its last digest. 0 on a
     * CPU. */
    uint64_t spe_cycles;
    double spe_seconds;
    const char *target; /* "spu", "portable", "avx2", "avx512" or "neon" */
} cellhash_usage;

CELLHASH_API cellhash_status cellhash_get_usage(cellhash_engine *engine, cellhash_usage *usage);

/* ---- Batches */

/* The length is in bits. A partial last byte holds its bits at the top, as in NIST's competition
 * interface, and its other bits are ignored. `data` may be NULL if `bits` is 0. */
typedef struct {
    const void *data;
    uint64_t bits;
} cellhash_message;

/* Writes `count` digests of `digest_bytes` each, in the messages' order. `digest_bytes` must be the
 * algorithm's, unless that is extendable. Digests must not overlap messages, and after an error
 * none of them is valid. A batch holds fewer than 2^32 messages. */
CELLHASH_API cellhash_status cellhash_hash_many(cellhash_engine *engine,
                                                const cellhash_algorithm *algorithm,
                                                const cellhash_message *messages, size_t count,
                                                void *digests, size_t digest_bytes);

/* ---- Streams: messages that arrive in pieces */

/* The caller owns a stream, may copy it by assignment, and may move it between engines. Its fields
 * are private. One thread at a time may update it. */
typedef struct {
    const cellhash_algorithm *algorithm;
    uint32_t buffered_bits;
    uint8_t saved[256];
    uint8_t buffer[192];
} cellhash_stream;

CELLHASH_API cellhash_status cellhash_init(cellhash_stream *stream,
                                           const cellhash_algorithm *algorithm);

/* Appends pieces[i] to *streams[i]. The streams are distinct and have one algorithm. Only a
 * stream's last piece may end in a partial byte. After an error every stream is as it was. */
CELLHASH_API cellhash_status cellhash_update_many(cellhash_engine *engine,
                                                  cellhash_stream *const *streams,
                                                  const cellhash_message *pieces, size_t count);

/* Writes the digests of what the streams hold so far, as cellhash_hash_many does, and leaves the
 * streams unchanged. */
CELLHASH_API cellhash_status cellhash_final_many(cellhash_engine *engine,
                                                 cellhash_stream *const *streams, size_t count,
                                                 void *digests, size_t digest_bytes);

#ifdef __cplusplus
}
#endif

#endif
