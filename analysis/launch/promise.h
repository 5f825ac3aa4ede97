/* What the user says of a launch in expressions: `--assume` and `--buffer`. */
#ifndef PTXLINT_ANALYSIS_LAUNCH_PROMISE_H
#define PTXLINT_ANALYSIS_LAUNCH_PROMISE_H

#include "analysis/launch/expr.h"

enum promise_kind {
    PROMISE_CONDITION,
    PROMISE_BUFFER,
    PROMISE_VALUE, /* a `--param` by name, until the driver has put a number for that */
};

/* Its symbols are 64 bits wide, and stand for parameters (extended by their sign) and the sizes of block and grid. */
struct promise {
    enum promise_kind kind;
    const char *text; /* as the user wrote it */
    struct exprs exprs;
    expr_id value;         /* one bit that holds, or the buffer's bytes */
    struct unknown target; /* the parameter that points to the buffer, or that has the value */
};

/* Reads "p5 % 8 == 0", or "0=4*p2" for a buffer. Returns what is wrong with the text, or NULL. */
const char *promise_parse(struct arena *arena, enum promise_kind kind, const char *text, struct promise *promise);

#endif
