#include "analysis/rules/barriers/active_lanes.h"

#include "analysis/ir/walk.h"

/* Code that looks at the mask, to find a leader or to test for a lane, copes with whichever lanes are in it. */
static const bool *find_inspected(const struct kernel *kernel)
{
    bool *is_inspected = arena_array(kernel->arena, bool, kernel->values.count);
    for (value_id id = 0; id < kernel->values.count; id++) {
        struct ids inputs = value_inputs(&kernel->values, id);
        vec_each (input, &inputs)
            is_inspected[*input] = true;
    }
    return is_inspected;
}

static bool has_fixed_partner(const struct facts *facts, const struct op *shuffle)
{
    struct walk walk;
    walk_start(&walk, op_operand(shuffle, 2));
    walk_each (id, &walk) {
        if (value_op(facts->kernel, id))
            return false;
        walk_add_all(&walk, value_inputs(&facts->kernel->values, id));
    }
    return !walk.truncated;
}

static bool brings_lanes_together(const struct op *op)
{
    return op->effect == EFFECT_BARRIER || op_group(op) == GROUP_WARP || op_group(op) == GROUP_WARPGROUP ||
           (op->effect == EFFECT_COLLECTIVE && collective_mask(op));
}

/* The last branch before the op at which lanes part and come back, if nothing has made them wait for one another. */
static block_id last_parting(const struct facts *facts, const struct op *op)
{
    const struct kernel *kernel = facts->kernel;
    for (block_id block = op->block, below = NO_NODE;; below = block, block = kernel->dominators.tree.parent[block]) {
        block_id join = block_join(kernel, block);
        if (below != NO_NODE && depends_on(facts, kernel->blocks[block].selector) & DEPENDS_ON_LANE &&
            join < kernel->cfg.count && dominates(&kernel->dominators, join, op->block))
            return block;
        struct op_span ops = block_ops(kernel, block);
        vec_each (earlier, &ops)
            if (earlier < op && brings_lanes_together(earlier))
                return NO_NODE;
        if (!block)
            return NO_NODE;
    }
}

static void report(struct lint *lint, const struct op *shuffle, const struct op *source, block_id parting)
{
    struct diagnostic *diagnostic =
        lint_report(lint, shuffle->site, "a shuffle reads from a fixed lane, which its `activemask` may leave out");
    diagnostic->level = LEVEL_WARNING;
    lint_relate(lint, diagnostic, source->site, ROLE_ORIGIN, "this names only the lanes that happen to be together");
    lint_relate(lint, diagnostic, block_branch(lint->kernel, parting), ROLE_BRANCH,
                "the lanes part here, and need not have met again");
    diagnostic->help = "take the mask from a ballot of the condition that leads here";
}

void check_active_lanes(struct lint *lint)
{
    const struct kernel *kernel = lint->kernel;
    if (!kernel->uses[OP_ACTIVEMASK] || lint->arch < INDEPENDENT_SCHEDULING_ARCH)
        return;
    const bool *is_inspected = find_inspected(kernel);
    const struct op *judged = NULL;
    vec_each (op, &kernel->ops) {
        const struct op *source = op_opcode(op) == OP_SHFL ? value_op(kernel, collective_mask(op)) : NULL;
        if (!source || source == judged || op_opcode(source) != OP_ACTIVEMASK || is_inspected[collective_mask(op)] ||
            kernel->blocks[op->block].doomed || !has_fixed_partner(lint->facts, op))
            continue;
        judged = source;
        block_id parting = last_parting(lint->facts, source);
        struct obligation *obligation = obligation_of(lint->ledger, OBLIGATION_CONVERGENCE, op);
        if (parting != NO_NODE && obligation->state != STATE_VIOLATED)
            report(lint, op, source, parting);
        else
            settle_on_assumption(obligation, ASSUME_LANES_STAY_TOGETHER, "a shuffle reads from outside its mask",
                                 source->site);
    }
}
