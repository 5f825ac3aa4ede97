#include "analysis/engine/search/tolerated.h"

#define TOLERATE(predicate, tolerated)                                                                                 \
    bool predicate(const struct subject *subject, const struct run *run, const struct fault *fault)                    \
    {                                                                                                                  \
        (void)subject;                                                                                                 \
        (void)run;                                                                                                     \
        return fault->kind == (tolerated);                                                                             \
    }

TOLERATE(exits_during_copy, FAULT_EXIT_DURING_COPY)
TOLERATE(skips_tensor_wait, FAULT_TRANSFER_UNAWAITED)
TOLERATE(names_foreign_lanes, FAULT_FOREIGN_LANES)
TOLERATE(splits_setmaxnreg, FAULT_SPLIT_SETMAXNREG)
TOLERATE(arrives_too_narrowly, FAULT_NARROW_ARRIVAL)
TOLERATE(skips_phase, FAULT_PHASE_UNSEEN)
TOLERATE(refills_after_product, FAULT_READ_BEHIND_PRODUCT)
