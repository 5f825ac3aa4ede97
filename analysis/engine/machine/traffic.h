/* Measures what each warp's addresses cost: ways of bank conflict in shared memory, and sectors in global memory. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_TRAFFIC_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_TRAFFIC_H

#include "analysis/engine/machine/machine.h"

void measure_traffic(struct machine *m, const struct access *access, const struct threads *threads);

#endif
