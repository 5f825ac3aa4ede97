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

#endif
