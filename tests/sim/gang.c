/* Runs an SPU program on a gang of three through libspe2, and prints all that came of it. The tests
 * build this for other hosts and under sanitizers, and compare what it prints. */
#include <libspe2.h>
#include <pthread.h>
#include <spusim.h>
#include <stdlib.h>

enum { MEMBERS = 3, ROUNDS = 20, MEMORY_BYTES = 8192 };

static struct member {
    unsigned char memory[MEMORY_BYTES] __attribute__((aligned(128)));
    spe_context_ptr_t context;
    unsigned entry;
    int status;
} members[MEMBERS];

static void *run(void *argument)
{
    struct member *m = argument;
    m->status = spe_context_run(m->context, &m->entry, 0, m->memory, NULL, NULL);
    return NULL;
}

static void check(int succeeded, const char *what)
{
    if (!succeeded) {
        perror(what);
        exit(1);
    }
}

int main(int argc, char **argv)
{
    spe_program_handle_t *program = spe_image_open(argv[argc - 1]);
    spe_gang_context_ptr_t gang = spe_gang_context_create(0);
    check(program && gang, argv[argc - 1]);
    for (struct member *m = members; m < members + MEMBERS; m++) {
        m->context = spe_context_create(SPE_EVENTS_ENABLE, gang);
        m->entry = SPE_DEFAULT_ENTRY;
        check(spe_program_load(m->context, program) == 0, "spe_program_load");
    }
    for (int round = 0; round < ROUNDS; round++) {
        pthread_t threads[MEMBERS];
        for (int i = 0; i < MEMBERS; i++)
            check(pthread_create(&threads[i], NULL, run, &members[i]) == 0, "pthread_create");
        for (int i = 0; i < MEMBERS; i++)
            pthread_join(threads[i], NULL);
    }

    for (struct member *m = members; m < members + MEMBERS; m++) {
        printf("status %d\n", m->status);
        for (int i = 0; i < MEMORY_BYTES; i++)
            printf("%02x%s", m->memory[i], i % 16 == 15 ? "\n" : "");
        spe_context_destroy(m->context);
    }
    spusim_stats stats = spusim_take_stats();
    for (int i = 0; i < SPUSIM_COUNTERS; i++)
        printf("%s %llu\n", spusim_counter_name(i), (unsigned long long)stats.count[i]);
    spe_gang_context_destroy(gang);
    return spe_image_close(program);
}
