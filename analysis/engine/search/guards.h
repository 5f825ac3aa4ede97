/* The conditions that pick which threads run an op, and what the host can do through them. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SEARCH_GUARDS_H
#define PTXLINT_ANALYSIS_ENGINE_SEARCH_GUARDS_H

#include "analysis/engine/machine/trial.h"

enum { HOST_DECIDED = DEPENDS_ON_PARAMETER | DEPENDS_ON_MEMORY };

/* What some conditions are made of. */
struct selection {
    input_set inputs;
    origin_set origin;
    dependence_set dependences;
};

/* All the conditions that differ between threads. `outcome` may be NULL, and then the origin is left out. */
struct selection selection_of(const struct subject *subject, const struct outcome *outcome, const struct op *op);

/* Only those by which the host could keep a thread out for good. `i < n` over the grid lets all of most blocks in. */
struct selection limits_of(const struct subject *subject, const struct op *op);

/* Whether the host could have `op` skipped while `other` still runs. */
bool may_be_skipped_apart(const struct subject *subject, const struct op *op, const struct op *other);

/* The numbers that say whether a loop is entered or left, and those that say only the second. */
input_set inputs_of_trips(const struct subject *subject, const struct loop *loop);
input_set inputs_of_exits(const struct subject *subject, const struct loop *loop);

/* The bounds by which the spare threads of a merge are gathered onto one element. */
input_set clamping_inputs(const struct subject *subject, const struct access *access);

/* The inputs that a fault's addresses are computed from. */
input_set placing_inputs(const struct subject *subject, const struct fault *fault);

/* The lengths of the loops around an access that only repeat it, at the same addresses. */
input_set inputs_of_idle_loops(const struct subject *subject, const struct access *access);

/* The numbers that place an access, and those that bound its threads and its loops. What is given is a constant. */
input_set bounding_inputs(const struct subject *subject, const struct access *access);
bool is_bounded_by_host(const struct subject *subject, const struct access *access);

/* Whether a race's later address, after a loop, is worked out from that loop's length, as `buffers[n & 1]` is. */
bool follows_trip_count(const struct subject *subject, const struct fault *fault);

/* The inputs that sent threads out of the kernel before a barrier. */
input_set inputs_of_early_exits(const struct subject *subject, const struct outcome *outcome);

/* Whether a run has come to the op, or to a copy that unrolling has made of it. */
bool has_run_line_of(const struct kernel *kernel, const struct outcome *outcome, const struct op *op);

/* Enough guessed numbers can bring any two accesses together, so a race must show again with other values for these. */
input_set delicate_inputs(const struct subject *subject, const struct fault *fault);

#endif
