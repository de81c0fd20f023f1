#include "runs.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static spusim_stats totals;
static char last_fault[SPUSIM_TEXT_BYTES];

void spusim_record_run(const spusim_stats *before, const spusim_stats *after)
{
    pthread_mutex_lock(&lock);
    for (int i = 0; i < SPUSIM_COUNTERS; i++)
        totals.count[i] += after->count[i] - before->count[i];
    pthread_mutex_unlock(&lock);
}

spusim_stats spusim_take_stats(void)
{
    pthread_mutex_lock(&lock);
    spusim_stats taken = totals;
    memset(&totals, 0, sizeof totals);
    pthread_mutex_unlock(&lock);
    return taken;
}

void spusim_record_fault(const char *message)
{
    pthread_mutex_lock(&lock);
    snprintf(last_fault, sizeof last_fault, "%s", message);
    pthread_mutex_unlock(&lock);
}

int spusim_last_fault(char text[SPUSIM_TEXT_BYTES])
{
    pthread_mutex_lock(&lock);
    memcpy(text, last_fault, sizeof last_fault);
    pthread_mutex_unlock(&lock);
    return text[0] != 0;
}

static void write_rows(FILE *file, const spusim *spu)
{
    size_t count;
    const spusim_function *functions = spusim_functions(spu, &count);
    if (fseek(file, 0, SEEK_END) != 0 || ftell(file) == 0) {
        fputs("function", file);
        for (int i = 0; i < SPUSIM_COUNTERS; i++)
            fprintf(file, "\t%s", spusim_counter_name(i));
        fputc('\n', file);
    }
    for (const spusim_function *f = functions; f < functions + count; f++) {
        if (f->stats.count[SPUSIM_INSTRUCTIONS] == 0)
            continue;
        fputs(f->name, file);
        for (int i = 0; i < SPUSIM_COUNTERS; i++)
            fprintf(file, "\t%llu", (unsigned long long)f->stats.count[i]);
        fputc('\n', file);
    }
}

void spusim_write_profile(const spusim *spu)
{
    const char *path = getenv("SPUSIM_PROFILE");
    if (!path || !path[0] || spusim_total(spu).count[SPUSIM_INSTRUCTIONS] == 0)
        return;
    pthread_mutex_lock(&lock);
    FILE *file = fopen(path, "a");
    if (file)
        write_rows(file, spu);
    if (!file || fclose(file) != 0)
        perror(path); /* whoever set the variable is waiting for the file */
    pthread_mutex_unlock(&lock);
}
