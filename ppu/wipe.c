/* Erasing secrets. */
#include <stdlib.h>
#include <string.h>

#include "internal.h"

void cellhash_wipe(void *memory, size_t bytes)
{
    if (!memory)
        return;
    memset(memory, 0, bytes);
    /* The compiler must assume that this reads the zeros. */
    __asm__ volatile("" : : "r"(memory) : "memory");
}

void cellhash_discard(void *memory, size_t bytes)
{
    cellhash_wipe(memory, bytes);
    free(memory);
}
