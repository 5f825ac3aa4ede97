/* Checks a kernel under each launch that its sites and the user's words allow, and makes one result of them all. */
#ifndef PTXLINT_ANALYSIS_LAUNCHES_H
#define PTXLINT_ANALYSIS_LAUNCHES_H

#include "analysis/facts/facts.h"
#include "analysis/lint.h"

/* Runs the search and the rules under one concrete launch. */
typedef struct lint_result launch_linter(const struct facts *facts, const struct lint_options *options);

struct lint_result lint_launches(const struct facts *facts, const struct lint_options *options,
                                 launch_linter *lint_launch);

#endif
