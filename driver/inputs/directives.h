/*
 * What a source file asks of the preprocessor, found without running it. Conditions are not followed, so this is
 * all that the file may ask.
 */
#ifndef PTXLINT_DRIVER_INPUTS_DIRECTIVES_H
#define PTXLINT_DRIVER_INPUTS_DIRECTIVES_H

#include "support/text.h"

struct include {
    const char *name;
    bool is_quoted; /* so it is looked for beside the file too */
};

struct arch_tests {
    VEC(uint32_t) cuts; /* values of __CUDA_ARCH__ at which some comparison changes its answer */
    bool is_opaque;     /* the architecture is also used in some other way, so any two may differ */
    bool wants_suffix;  /* it tests for the features of an architecture such as sm_90a */
};

struct directives {
    VEC(struct include) includes; /* the operands of #include and of __has_include */
    bool has_computed_include;    /* #include MACRO */
    bool has_computed_probe;      /* __has_include(MACRO) */
    bool has_device_code;
    bool has_kernel; /* __global__, and not as the name of a macro; or a launch, which may instantiate one */
    struct arch_tests arch_tests;
};

struct directives find_directives(struct arena *arena, const char *text);

void add_arch_tests(struct arena *arena, struct arch_tests *tests, const struct arch_tests *more);

#endif
