/* A place in the host code that launches a kernel, with what it passes. Whatever is 0 or NULL could not be read. */
#ifndef PTXLINT_ANALYSIS_LAUNCH_LAUNCH_SITE_H
#define PTXLINT_ANALYSIS_LAUNCH_LAUNCH_SITE_H

#include "analysis/launch/expr.h"

enum { AXES = 3 };

struct host_place {
    const char *file;
    uint32_t line, column;
};

enum argument_kind { ARGUMENT_NUMBER, ARGUMENT_POINTER, ARGUMENT_TENSOR_MAP };

/* A parameter, or the field at a byte offset in one. */
struct site_argument {
    enum argument_kind kind;
    uint32_t index, offset;
    expr_id value;    /* the number, how far the pointer is into its buffer, or the bytes in a tensor map's box */
    const char *name; /* of the variable that held the number, or the buffer's address */

    /* Of a pointer: */
    expr_id buffer_bytes;
    uint32_t allocation; /* from 1, and equal where two point into one buffer */
    struct host_place allocated_at;
};

struct launch_site {
    const char *kernel; /* the name of its entry */
    struct host_place place;
    struct exprs exprs;
    expr_id condition; /* under which the host gets here */
    expr_id block[AXES], grid[AXES], cluster[AXES], dynamic_shared;
    VEC(struct site_argument) arguments;

    /*
     * The kernel is in another file, so its parameters were not in sight. An argument's index then counts the
     * processor's integer argument words, which floats take no part in.
     */
    bool is_by_word;
    bool is_of_other_file;
    uint32_t unit;               /* of the files that were read together, the one that has the kernel */
    bool may_raise_shared_limit; /* past the 48 KB that hold by default */
};

/* All that is known of who launches one kernel. */
struct launch_sites {
    VEC(const struct launch_site *) all;
    bool may_be_others; /* code that was not read can launch it too */
};

#endif
