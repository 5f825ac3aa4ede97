/* Holds each job's findings against that job's own baseline, and writes baselines when asked to. */
#ifndef PTXLINT_DRIVER_BASELINES_H
#define PTXLINT_DRIVER_BASELINES_H

#include "driver/job.h"

/* Those of `report->unfolded` that no baseline accepts. The report must have all its errors, and may get more. */
finding_list apply_baselines(struct report *report, const struct settings *settings, const struct job *jobs,
                             uint32_t count);

#endif
