/* Moves numbers between cells and memory, so that broadcasts, counters, locks and flags work as they really would. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_CONTENTS_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_CONTENTS_H

#include "analysis/engine/machine/shadow.h"

/* The results of a load or an atomic are open for the threads that these are called with. */
void load_contents(struct machine *m, const struct touch *touch, bool is_global, undefined_id unwritten);
void update_contents(struct machine *m, const struct touch *touch, bool is_global, undefined_id unwritten);
void store_contents(struct machine *m, const struct touch *touch);

/* What a store is about to do to the bytes. */
enum harm harm_of_store(const struct machine *m, const struct touch *touch);

#endif
