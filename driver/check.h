/* A whole run as one call, for the command line and the language server alike. */
#ifndef PTXLINT_DRIVER_CHECK_H
#define PTXLINT_DRIVER_CHECK_H

#include "driver/inputs/input.h"

/*
 * Prints nothing and keeps nothing, so threads may call it at once. The report is the caller's to free. It may
 * point to strings in `settings`, but not into `inputs`.
 */
struct report *check_inputs(const struct settings *settings, const struct input *inputs, uint32_t count);

#endif
