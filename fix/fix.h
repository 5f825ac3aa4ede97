/* Fixes that have been checked. docs/fixes.md says which there are, and what the check shows. */
#ifndef PTXLINT_FIX_FIX_H
#define PTXLINT_FIX_FIX_H

#include "driver/inputs/input.h"

/* Which findings are to be mended. */
struct finding_filter {
    bool (*wants)(const struct finding *finding, const void *context); /* NULL for all */
    const void *context;
};

/*
 * As check_inputs, and findings that can be mended get a `fix`. No file is changed. The settings' overlay needs no
 * scratch folder. The caller must have no other thread.
 */
struct report *check_and_find_fixes(const struct settings *settings, const input_list *inputs,
                                    struct finding_filter filter);

/* Saves a report's fixes. Takes over the report, and returns that of the files as they then are. */
struct report *apply_fixes(struct report *report, const struct settings *settings, const input_list *inputs);

#endif
