#include "analysis/ledger/paths.h"

#include "analysis/facts/conditions.h"
#include "analysis/ir/limits.h"

/* Accesses that may race, with no block barrier between them and some point. */
struct exposure {
    alias_set touched, written;
};

struct flow {
    const struct kernel *kernel;
    struct exposure *before; /* by block: looking back from its end */
    struct exposure *after;  /* looking on from its start */
    bool *has_barrier;
};

static bool widen(struct exposure *exposure, struct exposure more)
{
    bool grows = more.touched & ~exposure->touched || more.written & ~exposure->written;
    exposure->touched |= more.touched;
    exposure->written |= more.written;
    return grows;
}

static void expose_own_accesses(struct flow *flow, const struct facts *facts, const struct agenda *agenda)
{
    vec_each (op, &flow->kernel->ops) {
        uint32_t id = op_id(flow->kernel, op);
        /* No barrier completes a copy, so what one writes is exposed throughout. */
        if (op_is_block_barrier(op) && !flow->kernel->uses[OP_CP_ASYNC] && !flow->kernel->uses[OP_MBARRIER_INIT]) {
            flow->has_barrier[op->block] = true;
            flow->before[op->block] = (struct exposure){0};
        }
        struct access_span accesses = accesses_of_op(&facts->accesses, id);
        for (uint32_t i = 0; i < accesses.count && agenda->checks[id] & CHECK_RACES; i++) {
            alias_set touched = facts->intervals.touches[access_id(facts, &accesses.items[i])];
            struct exposure own = {touched, access_writes(&accesses.items[i]) ? touched : 0};
            widen(&flow->before[op->block], own);
            if (!flow->has_barrier[op->block])
                widen(&flow->after[op->block], own);
        }
    }
}

static bool spread(struct flow *flow)
{
    const struct graph *cfg = &flow->kernel->cfg;
    bool grows = false;
    for (block_id block = 0; block < cfg->count; block++) {
        block_id mirrored = cfg->count - 1 - block;
        for (uint32_t i = 0; i < cfg->predecessors[block].count && !flow->has_barrier[block]; i++)
            grows |= widen(&flow->before[block], flow->before[cfg->predecessors[block].items[i]]);
        for (uint32_t i = 0; i < cfg->successors[mirrored].count && !flow->has_barrier[mirrored]; i++)
            grows |= widen(&flow->after[mirrored], flow->after[cfg->successors[mirrored].items[i]]);
    }
    return grows;
}

static bool brings_together(const struct flow *flow, block_id from, block_id to)
{
    struct exposure before = flow->before[from], after = flow->after[to];
    return before.written & after.touched || before.touched & after.written;
}

static void list_bypasses(struct ledger *ledger, const struct flow *flow, const struct facts *facts, block_id waiting)
{
    const struct kernel *kernel = flow->kernel;
    vec_each (branch, &kernel->controllers[waiting]) {
        const struct ids *successors = &kernel->cfg.successors[*branch];
        if (*branch >= waiting || ledger->agenda.bypasses[*branch] || successors->count != 2 ||
            !(depends_on(facts, kernel->blocks[*branch].selector) & STEERABLE))
            continue;
        uint32_t way = dominates(&kernel->post_dominators, waiting, successors->items[0]);
        if (!brings_together(flow, *branch, successors->items[way]))
            continue;
        struct conditions known = conditions_at(kernel, *branch, TRUE_VALUE);
        if (conditions_deny(kernel, &known, edge_condition(kernel, *branch, successors->items[way])))
            continue;
        ledger->agenda.bypasses[*branch] = (uint8_t)(1U << way);
        vec_push(
            ledger->arena, &ledger->obligations,
            (struct obligation){
                .kind = OBLIGATION_BYPASS, .block = *branch, .successor = way, .site = block_branch(kernel, *branch)});
    }
}

static void list_trip(struct ledger *ledger, const struct flow *flow, const struct loop *loop)
{
    const struct kernel *kernel = flow->kernel;
    bool has_accesses = false;
    for (block_id block = loop->header; block <= loop->last && !has_accesses; block++) {
        struct op_span ops = block_ops(kernel, block);
        vec_each (op, &ops)
            has_accesses |= (ledger->agenda.checks[op_id(kernel, op)] & CHECK_RACES) != 0;
    }
    vec_each (latch, &kernel->cfg.predecessors[loop->header]) {
        if (!has_accesses || !loop_contains(loop, *latch) || !brings_together(flow, *latch, loop->header))
            continue;
        const struct site *site = kernel->blocks[*latch].sites.count ? block_branch(kernel, *latch) : NULL;
        vec_push(ledger->arena, &ledger->obligations,
                 (struct obligation){.kind = OBLIGATION_TRIP, .block = loop->header, .site = site});
        return;
    }
}

void list_paths(struct ledger *ledger, const struct facts *facts)
{
    const struct kernel *kernel = facts->kernel;
    struct flow flow = {kernel, arena_array(kernel->arena, struct exposure, kernel->cfg.count),
                        arena_array(kernel->arena, struct exposure, kernel->cfg.count),
                        arena_array(kernel->arena, bool, kernel->cfg.count)};
    expose_own_accesses(&flow, facts, &ledger->agenda);
    for (unsigned pass = 0; pass < MAX_DATAFLOW_PASSES && spread(&flow); pass++)
        continue;
    ledger->agenda.bypasses = arena_array(kernel->arena, uint8_t, kernel->cfg.count);
    vec_each (op, &kernel->ops)
        if (ledger->agenda.checks[op_id(kernel, op)] & GIVES_ORDER && !op_access(facts, op))
            list_bypasses(ledger, &flow, facts, op->block);
    vec_each (loop, &kernel->loops)
        if (!ledger->agenda.waits.loops[loop->id].polls)
            list_trip(ledger, &flow, loop);
}
