/* What the functions of the C and C++ libraries and of CUDA do to the numbers and buffers that a launch can see. */
#ifndef PTXLINT_HOST_LIBRARY_H
#define PTXLINT_HOST_LIBRARY_H

#include "host/call.h"

struct library_function {
    const char *names; /* globs over mangled names, with a blank between */
    void (*apply)(struct host_call *call);
    bool launches;
    bool replaces_code; /* the model holds even where the file has the function's code */
};

/* NULL if there is no model. */
const struct library_function *library_find(const char *name, bool has_code);

#endif
