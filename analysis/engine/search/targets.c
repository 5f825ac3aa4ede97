#include "analysis/engine/search/targets.h"

static bool is_open(const struct subject *subject, const struct coverage *coverage, block_id block, uint32_t index)
{
    value_id selector = subject->kernel->blocks[block].selector;
    const struct value *value = kernel_value(subject->kernel, selector);
    if (value->kind == VALUE_CONSTANT && value->bits == 1)
        return value->number == index;
    return !coverage->blocks[block] || coverage->paths[block] & path_bit(index) || is_steerable(subject, selector);
}

/* The blocks that some input could bring a thread to. Back edges add nothing: their headers come first. */
static const bool *possible_blocks(const struct subject *subject, const struct program *program,
                                   const struct coverage *coverage)
{
    const struct kernel *kernel = subject->kernel;
    bool *possible = arena_array(kernel->arena, bool, kernel->cfg.count + 1);
    possible[0] = true;
    for (block_id block = 0; block < kernel->cfg.count; block++) {
        possible[block] |= coverage->blocks[block];
        for (uint32_t i = 0; possible[block] && i < path_count(kernel, program, block); i++)
            possible[program->paths[block][i].target] |=
                !program->slice.branches[block] || is_open(subject, coverage, block, i);
    }
    return possible;
}

static void want_paths_to(const struct kernel *kernel, bool *wanted, uint32_t *paths)
{
    for (block_id block = kernel->cfg.count; block-- > 0;) {
        if (!wanted[block])
            continue;
        vec_each (controller, &kernel->controllers[block]) {
            const struct ids *successors = &kernel->cfg.successors[*controller];
            if (*controller >= block)
                continue;
            wanted[*controller] = true;
            for (uint32_t i = 0; i < successors->count && i < PATH_BITS; i++)
                if (i + 1 == PATH_BITS || dominates(&kernel->post_dominators, block, successors->items[i]))
                    paths[*controller] |= path_bit(i);
        }
    }
}

bool is_exercised(const struct kernel *kernel, const struct obligation *obligation, const struct coverage *coverage)
{
    switch (obligation->kind) {
    case OBLIGATION_BYPASS: return (coverage->paths[obligation->block] & path_bit(obligation->successor)) != 0;
    case OBLIGATION_TRIP: return coverage->repeated[block_loop(kernel, obligation->block)->id];
    case OBLIGATION_UNIFORM_BRANCH: return coverage->blocks[obligation->block];
    case OBLIGATION_MODEL: return false;
    default: return coverage->ops[op_id(kernel, obligation->op)];
    }
}

/* A loop of a fixed length that was entered and did not go round never will. */
static bool can_go_round(const struct subject *subject, const struct coverage *coverage, block_id header)
{
    vec_each (branch, &subject->kernel->controllers[header])
        if (*branch >= header && is_steerable(subject, subject->kernel->blocks[*branch].selector))
            return true;
    return !coverage->blocks[header];
}

static void want_to_stay_in(const struct kernel *kernel, const struct loop *loop, uint32_t *paths)
{
    vec_each (branch, &kernel->controllers[loop->header]) {
        const struct ids *successors = &kernel->cfg.successors[*branch];
        for (uint32_t i = 0; i < successors->count && loop_contains(loop, *branch); i++)
            paths[*branch] |= loop_contains(loop, successors->items[i]) ? path_bit(i) : 0;
    }
}

static void find_paths(const struct kernel *kernel, struct targets *targets)
{
    bool *wanted = arena_array(kernel->arena, bool, kernel->cfg.count);
    targets->paths = arena_array(kernel->arena, uint32_t, kernel->cfg.count);
    vec_each (target, &targets->obligations) {
        wanted[target->block] = true;
        if (target->kind == OBLIGATION_BYPASS)
            targets->paths[target->block] |= path_bit(target->successor);
        if (target->kind == OBLIGATION_TRIP)
            want_to_stay_in(kernel, block_loop(kernel, target->block), targets->paths);
    }
    want_paths_to(kernel, wanted, targets->paths);
}

struct targets without_bypasses(const struct kernel *kernel, struct targets targets)
{
    struct targets rest = {0};
    vec_each (target, &targets.obligations)
        if (target->kind != OBLIGATION_BYPASS)
            vec_push(kernel->arena, &rest.obligations, *target);
    find_paths(kernel, &rest);
    return rest;
}

static alias_set raced_classes(const struct facts *facts, const struct obligation *obligation, bool only_written)
{
    const struct access *access = obligation->kind == OBLIGATION_RACE ? op_access(facts, obligation->op) : NULL;
    return access && (!only_written || access_writes(access)) ? facts->intervals.touches[access_id(facts, access)] : 0;
}

struct targets with_companions(const struct subject *subject, const struct ledger *ledger, struct targets targets)
{
    const struct facts *facts = subject->facts;
    struct targets all = {0};
    alias_set touched = 0, written = 0;
    vec_each (target, &targets.obligations) {
        vec_push(ledger->arena, &all.obligations, *target);
        touched |= target->op ? raced_classes(facts, target, false) : ~(alias_set)0;
        written |= target->op ? raced_classes(facts, target, true) : ~(alias_set)0;
    }
    vec_each (other, &ledger->obligations)
        if (other->state == STATE_TESTED &&
            (raced_classes(facts, other, true) & touched || raced_classes(facts, other, false) & written) &&
            op_dependences(&facts->dependences, other->op) & STEERABLE)
            vec_push(ledger->arena, &all.obligations, *other);
    find_paths(subject->kernel, &all);
    return all;
}

struct targets find_targets(const struct subject *subject, const struct ledger *ledger, const struct program *program,
                            const struct coverage *coverage)
{
    const struct kernel *kernel = subject->kernel;
    const bool *possible = possible_blocks(subject, program, coverage);
    struct targets targets = {0};
    vec_each (obligation, &ledger->obligations) {
        if (obligation->state != STATE_PENDING || !possible[obligation->block] ||
            is_exercised(kernel, obligation, coverage) ||
            (obligation->kind == OBLIGATION_BYPASS &&
             !is_open(subject, coverage, obligation->block, obligation->successor)) ||
            (obligation->kind == OBLIGATION_TRIP && !can_go_round(subject, coverage, obligation->block)))
            continue;
        vec_push(kernel->arena, &targets.obligations, *obligation);
    }
    find_paths(kernel, &targets);
    return targets;
}
