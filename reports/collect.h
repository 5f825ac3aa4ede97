/* Turns what the parser and the rules say into findings, while the module is still alive. */
#ifndef PTXLINT_REPORTS_COLLECT_H
#define PTXLINT_REPORTS_COLLECT_H

#include "analysis/lint.h"
#include "reports/locate.h"

void collect_syntax_errors(struct arena *arena, const struct locator *locator, finding_list *findings);

/* The diagnostics in the order of their lines, and a note if the function was not checked in full. */
finding_list collect_verdict(struct arena *arena, const struct locator *locator, const struct function *function,
                             const struct lint_result *result);

/* `result` is NULL if the kernel was only parsed. */
struct kernel_report *collect_kernel(struct arena *arena, const struct locator *locator,
                                     const struct function *function, const struct lint_result *result,
                                     const struct lint_options *options);

struct checked_function collect_checked(struct arena *arena, const struct locator *locator,
                                        const struct function *function, rule_set checked_for);

#endif
