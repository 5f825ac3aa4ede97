/* A call of a function that is modelled and not followed, under the System V convention. */
#ifndef PTXLINT_HOST_CALL_H
#define PTXLINT_HOST_CALL_H

#include "host/reader.h"

struct host_call {
    struct reader *reader;
    struct state *state;
    const char *name;
    expr_id result, float_result; /* unknown unless they are set */
};

/* The words are counted through the integer registers and on up the stack. */
expr_id call_argument(const struct host_call *call, unsigned word, unsigned bytes);

/* The same, but 0 if the caller did not set it. */
expr_id call_argument_if_set(const struct host_call *call, unsigned word);

/* Whatever the arguments point to becomes unknown, and with `deeply` so does what that points to. */
void forget_arguments(const struct host_call *call, bool deeply);

/* The innermost call under way that is not in a library's file. */
struct host_place call_place(const struct host_call *call);
struct host_place instruction_place(const struct reader *reader, const struct x86_instruction *instruction);

#endif
