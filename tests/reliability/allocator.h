/* Stands between the library and the C library's allocator and threads, by the linker's --wrap. It
 * knows every live block, and can refuse one. */
#ifndef ALLOCATOR_H
#define ALLOCATOR_H

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>

#include "workload.h"

enum { BLOCK_SLOTS = 1 << 17 };

static struct {
    pthread_mutex_t lock;
    void *blocks[BLOCK_SLOTS];
    long live, mappings, threads;
    long granted;  /* requests until the refusal; negative for none */
    int for_good;  /* every later request is refused too */
    long refusals; /* so far */
    void (*inspect)(const void *block, size_t bytes); /* is shown each block as it is freed */
} heap = {.lock = PTHREAD_MUTEX_INITIALIZER, .granted = -1};

void *__real_malloc(size_t), *__real_calloc(size_t, size_t);
int __real_posix_memalign(void **, size_t, size_t), __real_munmap(void *, size_t);
void __real_free(void *);
void *__real_mmap(void *, size_t, int, int, int, off_t);

static int refused(void)
{
    pthread_mutex_lock(&heap.lock);
    const int refuse = heap.granted == 0;
    heap.granted -= heap.granted > 0 || (refuse && !heap.for_good);
    heap.refusals += refuse;
    pthread_mutex_unlock(&heap.lock);
    if (refuse)
        errno = ENOMEM;
    return refuse;
}

static void *noted(void *block)
{
    pthread_mutex_lock(&heap.lock);
    REQUIRE(heap.live < BLOCK_SLOTS);
    if (block)
        heap.blocks[heap.live++] = block;
    pthread_mutex_unlock(&heap.lock);
    return block;
}

void *__wrap_malloc(size_t bytes) { return refused() ? NULL : noted(__real_malloc(bytes)); }
void *__wrap_calloc(size_t n, size_t each)
{
    return refused() ? NULL : noted(__real_calloc(n, each));
}

int __wrap_posix_memalign(void **block, size_t alignment, size_t bytes)
{
    const int error = refused() ? ENOMEM : __real_posix_memalign(block, alignment, bytes);
    noted(error ? NULL : *block);
    return error;
}

void __wrap_free(void *block)
{
    if (!block)
        return;
    pthread_mutex_lock(&heap.lock);
    long at = heap.live;
    while (at && heap.blocks[at - 1] != block)
        at--;
    REQUIRE(at); /* or it was freed twice */
    heap.blocks[at - 1] = heap.blocks[--heap.live];
    if (heap.inspect)
        heap.inspect(block, malloc_usable_size(block));
    pthread_mutex_unlock(&heap.lock);
    __real_free(block);
}

void *__wrap_mmap(void *at, size_t bytes, int protection, int flags, int file, off_t offset)
{
    void *mapped = refused() ? MAP_FAILED : __real_mmap(at, bytes, protection, flags, file, offset);
    __sync_fetch_and_add(&heap.mappings, mapped != MAP_FAILED);
    return mapped;
}

int __wrap_munmap(void *at, size_t bytes)
{
    __sync_fetch_and_sub(&heap.mappings, 1);
    return __real_munmap(at, bytes);
}

#endif
