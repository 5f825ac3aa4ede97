/* Lets the user name a kernel's parameters as its source does. */
#ifndef PTXLINT_DRIVER_PARAMETER_NAMES_H
#define PTXLINT_DRIVER_PARAMETER_NAMES_H

#include "analysis/launch/launch.h"
#include "reports/report.h"

/*
 * Puts numbers for the names in the launch's promises. `frame` is a line of the kernel, or has no source. A promise
 * with a name that the kernel does not have is dropped, and that name is returned. Otherwise NULL is.
 */
const char *number_parameters(struct arena *arena, const struct function *kernel, struct frame frame,
                              struct launch *launch);

/* The other way round: puts names for the numbers in what the kernel's findings say. */
void name_parameters(struct arena *arena, const struct function *kernel, struct frame frame,
                     const finding_list *findings);

#endif
