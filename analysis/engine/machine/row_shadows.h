/* As shadow.h, for a plain read or write by many threads. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_ROW_SHADOWS_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_ROW_SHADOWS_H

#include "analysis/engine/machine/rows.h"
#include "analysis/engine/machine/shadow.h"

void shadow_rows(struct machine *m, struct touch *touch, const struct rows *rows);

/* Such an access, which is known not to race. */
struct burst {
    uint32_t time, size;
    bool reads;
};

/* Its threads all had this clock. */
void leave_marks(struct machine *m, struct area *area, const struct burst *burst, const struct rows *rows,
                 const struct vector_clock *clock);

#endif
