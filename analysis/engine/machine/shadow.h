/* Finds races, by comparing each access with the ones that its bytes remember. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_SHADOW_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_SHADOW_H

#include "analysis/engine/machine/conflicts.h"

/* Many threads' parts in an access. An address plus the access's shift is an offset in the area. */
struct strands {
    uint32_t *addresses;
    uint16_t *threads;
    uint32_t count;
};

void shadow_read(struct machine *m, struct touch *touch);
void shadow_write(struct machine *m, struct touch *touch);
void shadow_strands(struct machine *m, struct touch *touch, const struct strands *strands, uint32_t shift_by);

/* A plain read or write by many threads. */
struct burst {
    uint32_t time, shift_by, size;
    bool reads;
};

/* For a burst that is known not to race, by threads that all had this clock. */
void leave_marks(struct machine *m, struct area *area, const struct burst *burst, const struct strands *strands,
                 const struct vector_clock *clock);

#endif
