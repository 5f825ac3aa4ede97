/* Whether the source files that were found for a module are the ones that it was compiled from. */
#ifndef PTXLINT_REPORTS_STALENESS_H
#define PTXLINT_REPORTS_STALENESS_H

#include "reports/locate.h"

/*
 * Marks the files with comments that are stale, each with a notice. `made_from` is the PTX file or the binary that the
 * module was read from, or NULL. PTX that this run has compiled needs no call.
 */
void mark_stale_sources(struct arena *arena, struct locator *locator, const char *made_from, problem_list *notices);

#endif
