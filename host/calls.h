/* Decides what a call does: whether it is followed, modelled, or taken to do anything that it could. */
#ifndef PTXLINT_HOST_CALLS_H
#define PTXLINT_HOST_CALLS_H

#include "host/reader.h"

void follow_call(struct reader *reader, struct state *state, const struct x86_instruction *instruction);

#endif
