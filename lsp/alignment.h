/* Which lines of a text are still there after it was edited, and where. */
#ifndef PTXLINT_LSP_ALIGNMENT_H
#define PTXLINT_LSP_ALIGNMENT_H

#include "support/lines.h"

/* By line of `before`, from 1: its line in `after`, or 0 if it has changed or gone. */
const uint32_t *align_lines(struct arena *arena, const struct lines *before, const struct lines *after);

#endif
