/* Kernels and their facts for tests. A test asks about a value by giving it to a `prefetch`, called a probe here. */
#ifndef PTXLINT_TESTS_UNIT_KERNELS_H
#define PTXLINT_TESTS_UNIT_KERNELS_H

#include "analysis/facts/facts.h"

#define PROBE(reg) " prefetch.L1 [" reg "]; "

/* The last function of a module, given without its header. It lasts until the next call. */
const struct kernel *build_last_function(const char *text);

/*
 * A kernel with `body`, after the declarations in `before`. It has the registers %p0-7, %h0-7, %r0-15 and %rd0-15, the
 * shared arrays of words `s` and `t`, the global one `g` and the local one `stack`. %rd0 and %rd1 hold the pointer
 * parameters 0 and 1, %r0 holds the number that is parameter 2, and %r1 holds %tid.x.
 */
const struct kernel *build_kernel(const char *before, const char *body);
struct facts facts_of(const char *body);

uint32_t count_ops(const struct kernel *kernel, enum opcode opcode);

/* These count in the order of the text. */
const struct op *nth_op(const struct kernel *kernel, enum opcode opcode, uint32_t index);
value_id probed(const struct kernel *kernel, uint32_t index);

/* The number behind a value with no phi or result in it, given the kernel's parameters. */
uint64_t evaluate_value(const struct values *values, value_id id, const uint64_t *parameters);

#endif
