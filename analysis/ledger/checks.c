#include "analysis/ledger/checks.h"

#include "analysis/facts/linear.h"
#include "analysis/facts/merges.h"
#include "analysis/facts/uses.h"
#include "analysis/facts/waits.h"
#include "analysis/ir/walk.h"
#include "analysis/ledger/globals.h"

struct picker {
    const struct facts *facts;
    const struct kernel *kernel;
    struct agenda agenda;
    bool has_races, has_irregular_barrier;
};

value_id collective_mask(const struct op *op)
{
    bool has_mask = op_opcode(op) == OP_WARP_SYNC || mnemonic_has(op->mnemonic, MOD_SYNC);
    return has_mask ? op_operand(op, op->operand_count - 1) : NO_VALUE;
}

dependence_set index_dependences(const struct facts *facts, const struct access *access)
{
    struct linear form = linear_form(facts->kernel, access->address);
    dependence_set set = 0;
    for (uint32_t i = 0; i < form.count; i++)
        if (form.terms[i].value != access->root)
            set |= depends_on(facts, form.terms[i].value);
    return set;
}

value_id choice_by_host(const struct facts *facts, const struct access *store)
{
    value_id condition = find_merge(facts, store).condition;
    dependence_set set = depends_on(facts, condition);
    bool differs = set & (IN_CTA | DEPENDS_ON_CTAID), is_data = set & DEPENDS_ON_MEMORY && set & DEPENDS_ON_LANE;
    return differs && set & DEPENDS_ON_PARAMETER && !is_data ? condition : NO_VALUE;
}

bool is_in_tile_loop(const struct facts *facts, const struct op *op)
{
    enum { RAGGED = DEPENDS_ON_LANE | DEPENDS_ON_PARAMETER };
    const struct kernel *kernel = facts->kernel;
    for (const struct loop *loop = block_loop(kernel, op->block); loop && op_group(op) == GROUP_WARP;
         loop = loop->parent)
        vec_each (controller, &kernel->controllers[loop->header])
            if (loop_contains(loop, *controller) &&
                (depends_on(facts, kernel->blocks[*controller].selector) & RAGGED) == RAGGED)
                return true;
    return false;
}

static check_set shared_checks(const struct picker *picker, const struct access *access)
{
    const struct facts *facts = picker->facts;
    if (access->kind == ACCESS_MBARRIER)
        return CHECK_PROTOCOL | GIVES_ORDER;
    if (!may_be_shared(access))
        return 0;
    bool meets = picker->has_irregular_barrier || access->queue != QUEUE_NONE ||
                 meets_write(picker->kernel, &facts->accesses, &facts->intervals, access);
    return CHECK_PLACE | (meets ? CHECK_RACES : 0);
}

static void pick_accesses(struct picker *picker, const struct launch *launch)
{
    pick_global_accesses(picker->facts, launch, &picker->agenda);
    vec_each (access, &picker->facts->accesses) {
        check_set *checks = &picker->agenda.checks[op_id(picker->kernel, access->op)];
        check_set own = shared_checks(picker, access);
        picker->has_races |= own & CHECK_PROTOCOL || (own | *checks) & CHECK_RACES;
        *checks |= own;
    }
}

static bool may_diverge(const struct picker *picker, const struct op *op)
{
    dependence_set reach = op_dependences(&picker->facts->dependences, op);
    switch (op_group(op)) {
    case GROUP_BLOCK:
    case GROUP_WARPGROUP: return (reach & IN_CTA) != 0;
    case GROUP_WARP: return (reach & DEPENDS_ON_LANE) != 0;
    case GROUP_MASK: return (collective_mask(op) && reach & DEPENDS_ON_LANE) || has_partial_mask(picker->kernel, op);
    default: return false;
    }
}

/* Of a run of instructions that one group must run under one guard and one whole mask, the first speaks for all. */
static bool repeats_check(const struct picker *picker, const struct op *op, const struct op *previous)
{
    if (!previous || previous->block != op->block || previous->guard != op->guard ||
        op_group(previous) != op_group(op) || op_group(op) == GROUP_BLOCK)
        return false;
    return op_group(op) != GROUP_MASK ||
           (!has_partial_mask(picker->kernel, op) && !has_partial_mask(picker->kernel, previous) &&
            op_opcode(op) == op_opcode(previous));
}

/* Threads may meet at barriers in two arms of one branch, which the intervals do not allow for. */
static void note_arm(struct picker *picker, block_id block, block_id *barrier_under)
{
    const struct kernel *kernel = picker->kernel;
    vec_each (controller, &kernel->controllers[block]) {
        block_id earlier = barrier_under[*controller];
        picker->has_irregular_barrier |= earlier && !dominates(&kernel->dominators, earlier, block);
        barrier_under[*controller] = block;
    }
}

static void pick_convergence(struct picker *picker)
{
    const struct kernel *kernel = picker->kernel;
    block_id *barrier_under = arena_array(kernel->arena, block_id, kernel->cfg.count); /* by branch */
    const struct op *previous = NULL;
    vec_each (op, &kernel->ops) {
        check_set *checks = &picker->agenda.checks[op_id(kernel, op)];
        if (kernel->blocks[op->block].doomed)
            continue;
        if (may_diverge(picker, op) && !repeats_check(picker, op, previous)) {
            *checks |= CHECK_CONVERGENCE;
            previous = op;
        }
        if ((op->effect == EFFECT_BARRIER && barrier_thread_count(op)) || op->effect == EFFECT_TENSOR_MEMORY ||
            op->effect == EFFECT_ASYNC_MATRIX || op->effect == EFFECT_CLUSTER_BARRIER)
            *checks |= CHECK_PROTOCOL;
        if (op_is_block_barrier(op) && *checks & CHECK_CONVERGENCE)
            note_arm(picker, op->block, barrier_under);
    }
    for (block_id block = 0; block < kernel->cfg.count; block++) {
        if (!(depends_on(picker->facts, kernel->blocks[block].selector) & DEPENDS_ON_LANE) ||
            kernel->blocks[block].doomed)
            continue;
        picker->agenda.promises_uniform[block] = mnemonic_has(block_branch(kernel, block)->insn->mnemonic, MOD_UNI);
    }
}

/* One lane often acquires for its warp and shuffles the word to the rest, as cooperative groups do. */
static bool passes_on_flag(const struct facts *facts, const struct op *op)
{
    if (op_opcode(op) != OP_SHFL || op->mnemonic->mode != MODE_IDX ||
        !(depends_on(facts, op_operand(op, 1)) & DEPENDS_ON_MEMORY))
        return false;
    struct walk sources;
    find_sources(facts->kernel, op_operand(op, 1), &sources);
    vec_each (source, &sources) {
        const struct op *read = value_op(facts->kernel, *source);
        if (read && order_acquires(read->mnemonic->order))
            return true;
    }
    return false;
}

static bool gives_order(const struct picker *picker, const struct op *op)
{
    const struct access *access = op_access(picker->facts, op);
    switch (op->effect) {
    case EFFECT_UNKNOWN:
    case EFFECT_BARRIER:
    case EFFECT_CLUSTER_BARRIER: return true;
    case EFFECT_FENCE:
    case EFFECT_ASYNC_GROUP: return picker->has_races;
    case EFFECT_COLLECTIVE:
        return picker->has_races && (op_opcode(op) == OP_WARP_SYNC || passes_on_flag(picker->facts, op));
    default: break;
    }
    /* An atomic whose result is dropped can only release, which is of use only to a load that acquires. */
    return picker->has_races && access && access_is_strong(access) &&
           (picker->agenda.waits.polls[op_id(picker->kernel, op)] || order_acquires(access->order));
}

struct agenda find_agenda(const struct facts *facts, const struct launch *launch)
{
    const struct kernel *kernel = facts->kernel;
    struct picker picker = {.facts = facts,
                            .kernel = kernel,
                            .agenda = {.waits = find_waits(facts),
                                       .checks = arena_array(kernel->arena, check_set, kernel->ops.count),
                                       .promises_uniform = arena_array(kernel->arena, bool, kernel->cfg.count)}};
    pick_convergence(&picker);
    pick_accesses(&picker, launch);
    vec_each (op, &kernel->ops) {
        check_set *checks = &picker.agenda.checks[op_id(kernel, op)];
        if (!kernel->blocks[op->block].doomed && gives_order(&picker, op))
            *checks |= GIVES_ORDER;
        const struct access *access = op_access(facts, op);
        picker.agenda.reads_flags |=
            access && access->space == SPACE_GLOBAL && access_is_strong(access) && op->results.count &&
            (access->kind == ACCESS_ATOMIC ? op_fate(uses_of(facts), op) != 0 : (*checks & GIVES_ORDER) != 0);
        picker.agenda.has_flags |=
            picker.has_races && (op->effect == EFFECT_FENCE || order_releases(op->mnemonic->order));
    }
    return picker.agenda;
}
