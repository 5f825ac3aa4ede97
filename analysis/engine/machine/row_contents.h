/* As contents.h, for a plain access by many threads. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_ROW_CONTENTS_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_ROW_CONTENTS_H

#include "analysis/engine/machine/conflicts.h"
#include "analysis/engine/machine/rows.h"

void load_rows(struct machine *m, const struct touch *touch, const struct rows *rows, undefined_id unwritten);
void store_rows(struct machine *m, const struct touch *touch, const struct rows *rows);
void mark_rows_written(const struct touch *touch, const struct rows *rows);

#endif
