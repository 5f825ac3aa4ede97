/*
 * A breadth-first walk over numbered things, usually values. It gives up at a fixed size, so a question that is asked
 * of every instruction still takes linear time.
 */
#ifndef PTXLINT_ANALYSIS_IR_WALK_H
#define PTXLINT_ANALYSIS_IR_WALK_H

#include "analysis/ir/kernel.h"

enum { MAX_WALK = 255 };

struct walk {
    uint32_t count, visited;
    bool truncated; /* something did not fit, so absence proves nothing */
    uint8_t table[2 * (MAX_WALK + 1)];
    uint32_t items[MAX_WALK];
};

void walk_start(struct walk *walk, uint32_t first);

/* False if the item was there already, or does not fit. */
bool walk_add(struct walk *walk, uint32_t item);
void walk_add_all(struct walk *walk, struct ids items);
bool walk_has(const struct walk *walk, uint32_t item);

/* The body may add to the walk. */
#define walk_each(item, walk)                                                                                          \
    for (uint32_t item; (walk)->visited < (walk)->count && ((item) = (walk)->items[(walk)->visited++], true);)

/* The operand of a change of width that keeps at least the low 16 bits, or NO_VALUE if the value is not one. */
value_id resized_value(const struct kernel *kernel, value_id id);

/* The value before all such changes of width. */
value_id before_resizing(const struct kernel *kernel, value_id id);

/* The two registers that `mov` packed into a value, the low one first. Other values have none. */
struct ids packed_halves(const struct kernel *kernel, value_id id);

/* The value that this one is a half of, or NO_VALUE. Words of 128 bits are opaque but for this and the above. */
value_id unpacked_whole(const struct kernel *kernel, value_id id);

/* What a phi, a select or a change of width passes on. Other values have none. */
struct ids copied_values(const struct kernel *kernel, value_id id);

/* Leaves in `sources` the values, themselves no copies, of which `id` may be a copy. */
void find_sources(const struct kernel *kernel, value_id id, struct walk *sources);

bool may_be_copy_of(const struct kernel *kernel, value_id copy, value_id original);

/* Whether a value can differ from one trip of a loop to the next. */
static inline bool changes_in(const struct kernel *kernel, value_id id, const struct loop *loop)
{
    return kernel_value(kernel, id)->anchor && loop_contains(loop, value_block(kernel, id));
}

/* The loop whose header holds a phi, or NULL. */
static inline const struct loop *carrying_loop(const struct kernel *kernel, value_id id)
{
    const struct value *value = kernel_value(kernel, id);
    const struct loop *loop = value->kind == VALUE_PHI ? block_loop(kernel, value->phi.block) : NULL;
    return loop && loop->header == value->phi.block ? loop : NULL;
}

#endif
