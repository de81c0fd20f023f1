/* Keccak, SHA-3 and SHAKE messages at a rate of BLOCK_BYTES. The state is the sponge's 200 bytes.
 * The variant's parameter is the suffix with the first padding bit above it (01, 06 or 1f), or 0
 * for the padding of round 2. */
#define WORD_BITS 64
#define GROUPS 1
#define ROTATE_AND_LOGIC_ONLY
#define STATE_BYTES 208
#define TAIL_BYTES (2 * BLOCK_BYTES)

#include "lanes.h"
#include "message.h"

INLINE void start(uint8_t *state, const variant *v) {}

/* A partial byte arrives with its bits at the top, as in NIST's competition interface. */
INLINE void pad(message *m, const variant *v)
{
    uint8_t *p = m->tail + m->used / 8;
    const uint32_t spare = m->used % 8, suffix = v->parameter ? v->parameter : 1;
    const uint32_t last_bits = (uint32_t)p[0] >> (8 - spare) | suffix << spare;
    p[0] = (uint8_t)last_bits;
    if (v->parameter) {
        p[1] = (uint8_t)(last_bits >> 8);
        m->spills = m->used + (32 - __builtin_clz(suffix)) + 1 > BLOCK_BITS;
        last_block(m)[BLOCK_BYTES - 1] |= 0x80;
    } else {
        p[1] = (uint8_t)v->digest_bytes;
        p[2] = BLOCK_BYTES;
        p[3] = 1;
        m->spills = m->used / 8 + 4 > BLOCK_BYTES;
    }
}

INLINE void finish(group *g, const variant *v) { compress(&g->lanes, 1); }
INLINE const uint8_t *digest(message *m, const variant *v) { return m->state; }
