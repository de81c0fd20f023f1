/* Many threads make every kind of call at once, on engines that they share and on their own:
 * threads COUNT LONG_BYTES ROUNDS. Nothing is called beforehand that would set the library up. */
#define _POSIX_C_SOURCE 200112L
#include <pthread.h>

#include "workload.h"

enum { THREADS = 8 };

static cellhash_engine *shared[2];
static pthread_barrier_t start;
static long rounds;

static int never(void *unused) { return unused != NULL; }

static void *work(void *argument)
{
    const int number = *(const int *)argument;
    if (number % 2)
        cellhash_set_poll((cellhash_poll){never, NULL});
    pthread_barrier_wait(&start);
    for (int i = 0; i < rounds * CALL_COUNT; i++) {
        const int which = (number + i) % CALL_COUNT;
        cellhash_engine *own;
        cellhash_usage usage;
        const cellhash_algorithm *none;
        char name[32];
        REQUIRE(!attempt(shared[0], which));
        REQUIRE(!attempt(shared[i % 4 == number % 4], which));
        REQUIRE(!cellhash_get_usage(shared[i % 2], &usage));
        REQUIRE(!cellhash_open(&own, i == number ? CELLHASH_SPE : CELLHASH_CPU, 1));
        snprintf(name, sizeof name, "thread %d", number);
        REQUIRE(cellhash_find(name, &none) && !attempt(own, which));
        REQUIRE(strstr(cellhash_error(), name) != NULL);
        cellhash_close(own);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS];
    int numbers[THREADS];
    REQUIRE(argc == 4);
    prepare_workload(strtoul(argv[1], NULL, 10), strtoul(argv[2], NULL, 10));
    read_expected();
    rounds = strtol(argv[3], NULL, 10);
    REQUIRE(!cellhash_open(shared, CELLHASH_CPU, 3) && !cellhash_open(shared + 1, CELLHASH_SPE, 2));
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        numbers[i] = i;
        REQUIRE(!pthread_create(&threads[i], NULL, work, &numbers[i]));
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    cellhash_close(shared[0]);
    cellhash_close(shared[1]);
    return 0;
}
