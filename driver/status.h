/* What a run comes to, as its exit status. */
#ifndef PTXLINT_DRIVER_STATUS_H
#define PTXLINT_DRIVER_STATUS_H

#include "driver/settings/settings.h"
#include "reports/report.h"

enum status { STATUS_CLEAN, STATUS_FINDINGS, STATUS_TROUBLE };

enum status status_of(const struct report *report, const struct settings *settings);

/* Adds a notice for each kernel that --strict refuses, since it may have no finding that says why. */
void explain_refusals(struct report *report, const struct settings *settings);

#endif
