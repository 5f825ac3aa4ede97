/* A report as the Diagnostics of one document. */
#ifndef PTXLINT_LSP_DIAGNOSTICS_H
#define PTXLINT_LSP_DIAGNOSTICS_H

#include "lsp/document.h"
#include "reports/report.h"

/* An array. `checked` is the document's text as the check saw it. Each range lies in one line. */
json_t *diagnostics_json(struct arena *arena, const struct report *report, const struct document *document,
                         const struct lines *checked);

/* An array that only says why the document could not be checked. */
json_t *failure_json(struct arena *arena, const struct lines *checked, const char *reason);

/* NULL for one that tells of a failure. */
const struct rule *diagnostic_rule(const json_t *diagnostic);

/* Whether it stands on the first line only for want of a line of its own. */
bool is_about_whole_file(const json_t *diagnostic);

/* Whether it is of a kind that a fix can be tried for. */
bool may_have_fix(const json_t *diagnostic);

#endif
