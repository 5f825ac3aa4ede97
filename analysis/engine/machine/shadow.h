/* Finds races, by comparing each access with the ones that its bytes remember. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_SHADOW_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_SHADOW_H

#include "analysis/engine/machine/conflicts.h"
#include "analysis/engine/machine/rows.h"

void shadow_read(struct machine *m, struct touch *touch);
void shadow_write(struct machine *m, struct touch *touch);

/* The same for a plain read or write by many threads. */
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
