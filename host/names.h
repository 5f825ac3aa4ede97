/* Gives values and buffers the names of the variables that hold them. */
#ifndef PTXLINT_HOST_NAMES_H
#define PTXLINT_HOST_NAMES_H

#include "host/reader.h"

/* After a move to or from a variable. The name in the outermost function wins, as it says most. */
void name_moved_value(struct reader *reader, const struct state *state, const struct x86_instruction *move);

/* NULL if no variable has held it. */
const char *name_of_value(const struct reader *reader, expr_id value);

#endif
