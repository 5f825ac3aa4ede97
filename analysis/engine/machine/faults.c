#include "analysis/engine/machine/faults.h"

const struct fault_traits fault_traits[FAULT_KIND_COUNT] = {
#define FAULT(kind, name, family, obligation, spoilt_by, weight)                                                       \
    {name, FAMILY_##family, OBLIGATION_##obligation, spoilt_by, weight},
#include "analysis/engine/machine/faults.def"
#undef FAULT
};

const struct loop *loop_between(const struct kernel *kernel, const struct fault *fault)
{
    const struct op *op = fault->op, *other = fault->other;
    bool is_later_in_text = other->block != op->block ? other->block > op->block : other >= op;
    const struct loop *loop = block_loop(kernel, op->block);
    while (!loop_contains(loop, other->block))
        loop = loop->parent;
    return is_later_in_text && fault->race.time != fault->race.other_time && !fault->race.across_ctas ? loop : NULL;
}

struct merge merge_behind(const struct facts *facts, const struct fault *fault)
{
    const struct access *store = racing_write(fault);
    const struct op *other = store == fault->access ? fault->other : fault->op;
    struct merge merge = find_merge(facts, store);
    enum uniformity together = fault->race.across_ctas    ? UNIFORM_IN_GRID
                               : fault->race.across_warps ? UNIFORM_IN_BLOCK
                                                          : UNIFORM_IN_WARP;
    bool other_stores_too =
        other == store->op || (other == merge.load && store->op->guard == other->guard &&
                               dominates(&facts->kernel->post_dominators, store->op->block, other->block));
    bool is_split = merge.load && other_stores_too && varies_apart_from(facts, merge.condition, merge.load, together);
    return is_split ? merge : (struct merge){0};
}
