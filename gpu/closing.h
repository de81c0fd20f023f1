/* A thread's message, from its last bits to its digest. Include the family's kernel first. */

/* The tail holds `used` bits, then zeros. */
INLINE const uint8_t *close_message(group *g, const variant *v)
{
    message *m = g->member;
    m->spills = 0;
    pad(m, v);
    g->lanes.lane[0].state = m->state;
    share_blocks(&g->lanes, m->tail);
    if (m->spills)
        compress(&g->lanes, 1);
    share_blocks(&g->lanes, last_block(m));
    finish(g, v);
    return digest(m, v);
}

#ifndef HOLD_LAST_BLOCK
#define HOLD_LAST_BLOCK 0
#endif

/* Every thread of a work-group takes a share, and a barrier must follow. */
#ifdef TABLE_DOUBLEWORDS
INLINE void fill_tables(LOCAL doubleword *tables, uint32_t thread, uint32_t threads)
{
    LOOPED_FOR (uint32_t i = thread; i < TABLE_DOUBLEWORDS; i += threads)
        tables[i] = table_entry(i);
}
#endif
