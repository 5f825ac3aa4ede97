/* Builds expressions in the normal form of values.h, folding what can be folded. Every rewrite is exact. */
#ifndef PTXLINT_ANALYSIS_IR_SIMPLIFY_H
#define PTXLINT_ANALYSIS_IR_SIMPLIFY_H

#include "analysis/ir/values.h"

/* The operands are equally wide, except for a shift's count. So is the result, except for a comparison's. */
value_id make_binary(struct values *values, enum value_kind kind, value_id a, value_id b);

/* With a constant for `b`. */
value_id make_with(struct values *values, enum value_kind kind, value_id a, uint64_t b);

value_id make_not(struct values *values, value_id a);
value_id make_select(struct values *values, value_id condition, value_id if_true, value_id if_false);

/* Cuts or extends. */
value_id make_resize(struct values *values, value_id a, unsigned bits, bool is_signed);
value_id make_extract(struct values *values, value_id a, unsigned lowest, unsigned bits);
value_id make_concat(struct values *values, value_id low, value_id high);

/* Any operation, with no rewriting beyond constant folding. */
value_id make_plain(struct values *values, enum value_kind kind, unsigned bits, value_id a, value_id b, value_id c);

#endif
