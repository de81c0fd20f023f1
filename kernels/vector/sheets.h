/* A sheet holds a string of bytes for each lane, in the form that the kernel reads most cheaply:
 * interleaved a word at a time where lanes.h has RESIDENT_WORDS, and else one string after another.
 * Places and sizes are multiples of 16 unless a function says otherwise. */
#ifndef CELLHASH_SHEETS_H
#define CELLHASH_SHEETS_H

enum {
    SHEET_BYTES =
        WHOLE_QUADS(TAIL_BYTES + BLOCK_BYTES > STATE_BYTES ? TAIL_BYTES + BLOCK_BYTES : STATE_BYTES)
};

typedef uint8_t row __attribute__((vector_size(16), aligned(1), may_alias));

/* The row that ends a message, with its bytes moved to the front and the padding behind them. */
typedef struct {
    row pattern, padding;
} last_row;

#if RESIDENT_WORDS

typedef struct {
    word words[SHEET_BYTES / sizeof(scalar)];
} sheet;

INLINE void use_as_states(lane_set *lanes, sheet *s)
{
    lanes->lane[0].state = (uint8_t *)s->words;
    lanes->lane[1].state = NULL;
}

/* `at` is a multiple of the block size. */
INLINE void use_as_blocks(lane_set *lanes, const sheet *s, uint32_t at)
{
    lanes->lane[0].block = (const uint8_t *)(s->words + at / sizeof(scalar));
    lanes->lane[1].block = NULL;
}

/* Gives every lane the same bytes. */
INLINE void spread(sheet *s, uint32_t at, const uint8_t *bytes, uint32_t size)
{
    for (uint32_t i = 0; i < size / sizeof(scalar); i++) {
        scalar value;
        memcpy(&value, bytes + i * sizeof value, sizeof value);
        s->words[at / sizeof(scalar) + i] = w_splat(value);
    }
}

INLINE void copy_sheet(sheet *to, const sheet *from, uint32_t size)
{
    UNROLLED_FOR (uint32_t i = 0; i < size / sizeof(scalar); i++)
        to->words[i] = from->words[i];
}

INLINE void read_first_lane(uint8_t *bytes, const sheet *s, uint32_t at, uint32_t size)
{
    for (uint32_t i = 0; i < size / sizeof(scalar); i++)
        memcpy(bytes + i * sizeof(scalar), &s->words[at / sizeof(scalar) + i], sizeof(scalar));
}

INLINE word in_every_row(const row *r)
{
    uint8_t *p[ROWS];
    UNROLLED_FOR (int i = 0; i < ROWS; i++)
        p[i] = (uint8_t *)r;
    return v_gather(p, 16);
}

/* Takes the row at any place `from` in each lane's blocks. `last` may be a literal null. */
INLINE void take_row(sheet *s, uint32_t at, const lane_set *lanes, size_t from,
                     const last_row *last)
{
    const cursor c = {lanes, from, 0, 0};
    word q[ROW_WORDS];
    UNROLLED_FOR (int i = 0; i < ROW_WORDS; i++) {
        uint8_t *p[ROWS];
        row_places(p, &c, i, 0);
        q[i] = v_gather(p, 16);
        if (last)
            q[i] = v_shuffle(q[i], in_every_row(&last->pattern)) | in_every_row(&last->padding);
    }
    transpose(q);
    UNROLLED_FOR (int i = 0; i < ROW_WORDS; i++)
        s->words[at / sizeof(scalar) + i] = q[i];
}

/* Lane i's row goes to to + i * stride. */
INLINE void give_row(uint8_t *to, size_t stride, const sheet *s, uint32_t at)
{
    word q[ROW_WORDS];
    UNROLLED_FOR (int i = 0; i < ROW_WORDS; i++)
        q[i] = s->words[at / sizeof(scalar) + i];
    transpose(q);
    UNROLLED_FOR (int i = 0; i < ROW_WORDS; i++) {
        uint8_t *p[ROWS];
        UNROLLED_FOR (int r = 0; r < ROWS; r++)
            p[r] = to + (size_t)(r * ROW_WORDS + i) * stride;
        v_scatter(p, q[i]);
    }
}

#else

typedef struct {
    uint8_t lane[LANES][SHEET_BYTES] QUAD_ALIGNED;
} sheet;

INLINE void use_as_states(lane_set *lanes, sheet *s)
{
    UNROLLED_FOR (int i = 0; i < LANES; i++)
        lanes->lane[i].state = s->lane[i];
}

INLINE void use_as_blocks(lane_set *lanes, const sheet *s, uint32_t at)
{
    UNROLLED_FOR (int i = 0; i < LANES; i++)
        lanes->lane[i].block = s->lane[i] + at;
}

INLINE void spread(sheet *s, uint32_t at, const uint8_t *bytes, uint32_t size)
{
    for (uint32_t n = 0; n < size; n += 16) {
        const row same = *(const row *)(bytes + n);
        UNROLLED_FOR (int i = 0; i < LANES; i++)
            *(row *)(s->lane[i] + at + n) = same;
    }
}

INLINE void copy_sheet(sheet *to, const sheet *from, uint32_t size)
{
    spread(to, 0, from->lane[0], size);
}

INLINE void read_first_lane(uint8_t *bytes, const sheet *s, uint32_t at, uint32_t size)
{
    memcpy(bytes, s->lane[0] + at, size);
}

INLINE void take_row(sheet *s, uint32_t at, const lane_set *lanes, size_t from,
                     const last_row *last)
{
    UNROLLED_FOR (int i = 0; i < LANES; i++) {
        row taken = *(const row *)(lanes->lane[i].block + from);
        if (last)
            taken = (row)shuffle_row((native_row)taken, (native_row)last->pattern) | last->padding;
        *(row *)(s->lane[i] + at) = taken;
    }
}

INLINE void give_row(uint8_t *to, size_t stride, const sheet *s, uint32_t at)
{
    UNROLLED_FOR (size_t i = 0; i < LANES; i++)
        *(row *)(to + i * stride) = *(const row *)(s->lane[i] + at);
}

#endif
#endif
