/* Blackwell's tensor memory: which columns are allocated, and which a product is still writing. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SYNC_TENSOR_MEMORY_H
#define PTXLINT_ANALYSIS_ENGINE_SYNC_TENSOR_MEMORY_H

#include "analysis/engine/machine/machine.h"

void run_tensor_op(struct machine *m, const struct op *op, const struct threads *threads);

/* Once every thread has left. */
void check_tensor_memory_freed(struct machine *m);

#endif
