/* What the process remembers of its libspe2 runs: counters, the last fault and the profile. */
#ifndef SPUSIM_RUNS_H
#define SPUSIM_RUNS_H

#include "spusim.h"

void spusim_record_run(const spusim_stats *before, const spusim_stats *after);
void spusim_record_fault(const char *message);

/* Appends the loaded image's functions to the file that SPUSIM_PROFILE names, if it names one. */
void spusim_write_profile(const spusim *spu);

#endif
