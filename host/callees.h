/* Which functions lead to a launch, and which variables change. */
#ifndef PTXLINT_HOST_CALLEES_H
#define PTXLINT_HOST_CALLEES_H

#include "host/reader.h"

void callees_find(struct reader *reader);

/* The variables that a function can change by name, itself or through what it mentions, become unknown. */
void callee_forget_variables(struct reader *reader, struct state *state, label_id function);

/* Whether a mangled name is in CUB or Thrust, whose launches follow from tables of their own. */
bool is_from_cccl(const char *name);

#endif
