#include "analysis/prove/prove.h"

#include "analysis/ir/inline.h"
#include "analysis/ir/operands.h"
#include "analysis/prove/convergence.h"
#include "analysis/prove/obstacles.h"
#include "analysis/prove/races.h"
#include "analysis/prove/reachability.h"

/* In the units of `struct terms`, and of the circuits. */
enum { WORK = 1500000, HARD_WORK = 30000000, BUDGET = 3000000, BUDGET_OF_A_LEAD = 1000000, SOLVER_RUNS = 32 };

const char *const property_names[PROPERTY_COUNT] = {"convergence", "shared-races", "global-races"};

static bool names_cluster(const struct op *op)
{
    return op->mnemonic->spaces[0] == SPACE_CLUSTER || op->mnemonic->spaces[1] == SPACE_CLUSTER;
}

/* Why the trace would not do justice to an op, for the sake of a property; or NULL. */
static const char *beyond_model(const struct facts *facts, const struct op *op, enum property property)
{
    enum opcode opcode = op_opcode(op);
    if (op->effect == EFFECT_UNKNOWN)
        return opcode == OP_CALL ? "this call cannot be followed" : "this instruction is unknown";
    if (opcode == OP_BARRIER_ARRIVE)
        return "barriers at which some threads do not wait are beyond the prover";
    if (op->effect == EFFECT_CLUSTER_BARRIER || (property == PROPERTY_SHARED_RACES && names_cluster(op)))
        return "clusters are beyond the prover";
    if (property == PROPERTY_CONVERGENCE)
        return NULL;
    if (op->effect == EFFECT_ASYNC_COPY || opcode == OP_TENSORMAP_CP_FENCEPROXY)
        return "asynchronous copies are beyond the prover";
    struct access_span accesses = accesses_of_op(&facts->accesses, op_id(facts->kernel, op));
    vec_each (access, &accesses)
        if (access->queue != QUEUE_NONE || (access->extent && access->footprint != FOOTPRINT_TILE))
            return "asynchronous and bulk accesses are beyond the prover";
    bool is_unseen = opcode == OP_MULTIMEM_ST || opcode == OP_MULTIMEM_RED || opcode == OP_MULTIMEM_LD_REDUCE ||
                     opcode == OP_SUST || opcode == OP_SURED || opcode == OP_DISCARD;
    return property == PROPERTY_GLOBAL_RACES && is_unseen ? "what this instruction touches is not known" : NULL;
}

/* The IR takes a call that never returns for a trap, though the callee may work on and then exit. */
static const struct site *find_call_without_return(const struct kernel *kernel)
{
    for (const struct block *block = kernel->blocks; block < kernel->blocks + kernel->cfg.count; block++) {
        if (!block->sites.count || block->callee)
            continue;
        const struct site *last = &kernel->sites.items[block->sites.first + block->sites.count - 1];
        const struct call *call = insn_call(last->insn);
        if (call && call_effect(call) != abi_effect(call))
            return last;
    }
    return NULL;
}

static struct obstacle find_refusal(const struct facts *facts, enum property property)
{
    const struct kernel *kernel = facts->kernel;
    if (!kernel->function->is_entry || kernel->function->is_listing)
        return (struct obstacle){property, "only a whole kernel can be proved"};
    vec_each (loop, &kernel->loops)
        if (loop->irreducible)
            return (struct obstacle){property, "a loop can be entered in the middle"};
    vec_each (op, &kernel->ops) {
        const char *reason = kernel->blocks[op->block].doomed ? NULL : beyond_model(facts, op, property);
        if (reason)
            return (struct obstacle){property, reason, op->site};
    }
    const struct site *call = kernel->uses[OP_CALL] ? find_call_without_return(kernel) : NULL;
    if (call)
        return (struct obstacle){property, "this call cannot be followed", call};
    if (property == PROPERTY_SHARED_RACES && kernel->uses[OP_MAPA])
        return (struct obstacle){property, "clusters are beyond the prover"};
    /* The IR answers these without looking at the address. */
    for (uint32_t i = 0; kernel->uses[OP_ISSPACEP] && i < kernel->sites.count; i++) {
        const struct mnemonic *mnemonic = kernel->sites.items[i].insn->mnemonic;
        if (mnemonic->opcode == OP_ISSPACEP && mnemonic->spaces[0] != SPACE_SHARED &&
            mnemonic->spaces[0] != SPACE_LOCAL && mnemonic->spaces[0] != SPACE_GLOBAL)
            return (struct obstacle){property, "this test of an address is not modelled", &kernel->sites.items[i]};
    }
    return (struct obstacle){0};
}

static void grant_budget(struct prover *p)
{
    bool is_hard = p->request->is_thorough;
    p->work_limit = p->terms.work + (is_hard ? HARD_WORK : WORK);
    p->budget = is_hard ? BUDGET + (int64_t)BUDGET_OF_A_LEAD * p->request->leads : 0;
    p->solver_runs = is_hard && p->request->solver ? SOLVER_RUNS : 0;
}

static bool follow(struct prover *p, struct trace_request request, enum property property)
{
    request.budget = p->work_limit;
    p->trace = follow_thread(&p->terms, &request);
    if (!p->trace.is_complete)
        add_obstacle(p, (struct obstacle){property, TOO_LARGE});
    return p->trace.is_complete;
}

/* Without convergence nothing is shown about races, but whoever wants several leads can use theirs. */
static void judge_races(struct prover *p, enum property property)
{
    bool converges = has_property(p->proof->proved, PROPERTY_CONVERGENCE);
    if (!converges && p->request->leads <= 1)
        return;
    bool *cleared = arena_array(p->facts->kernel->arena, bool, p->facts->kernel->ops.count + 1);
    if (prove_races(p, property, cleared) && converges)
        p->proof->proved |= 1 << property;
    p->proof->cleared[property] = converges ? cleared : NULL;
}

static void judge_block(struct prover *p, struct trace_request request)
{
    p->proof->proved = 0;
    p->proof->cleared[PROPERTY_SHARED_RACES] = NULL;
    if (!follow(p, request, PROPERTY_CONVERGENCE))
        return;
    p->proof->proved = prove_convergence(p) << PROPERTY_CONVERGENCE;
    if (request.space)
        judge_races(p, PROPERTY_SHARED_RACES);
}

/* Returns the request for a trace with no accesses. */
static struct trace_request start(struct prover *p)
{
    struct dim3 block = p->request->launch->block;
    terms_init(&p->terms, p->arena, block.x * block.y * block.z);
    p->second_thread = term_symbol(&p->terms, 32, OWN_TO_THREAD, between(0, p->terms.threads - 1));
    struct roots roots = find_roots(p->facts, !p->request->launch->repeats_buffer);
    grant_budget(p);
    return (struct trace_request){.facts = p->facts,
                                  .roots = arena_copy(p->arena, &roots, 1, sizeof roots),
                                  .launch = p->request->launch,
                                  .arch = p->request->arch,
                                  .is_thorough = p->request->is_thorough};
}

static void prove_within_model(struct prover *p, property_set possible)
{
    struct trace_request request = start(p);
    request.may_trust_shared = has_property(possible, PROPERTY_SHARED_RACES);
    request.space = request.may_trust_shared ? SHARED_ROOTS : 0;
    judge_block(p, request);

    /* Until the first race, the threads that load one word get one number. If there can be a race, they may not. */
    request.may_trust_shared = has_property(p->proof->proved, PROPERTY_SHARED_RACES);
    if (p->trace.trusts_shared && p->proof->proved && !request.may_trust_shared)
        judge_block(p, request);

    request.space = GLOBAL_ROOTS;
    grant_budget(p);
    if (!has_property(possible, PROPERTY_GLOBAL_RACES) || !follow(p, request, PROPERTY_GLOBAL_RACES))
        return;
    /* This trace may summarise a loop that the other unrolled, and not know that its trips keep step. */
    const struct meeting *unmatched = p->proof->proved ? find_meeting_out_of_step(p) : NULL;
    if (unmatched)
        add_obstacle(p, (struct obstacle){PROPERTY_GLOBAL_RACES, OUT_OF_STEP, unmatched->site, unmatched->op});
    else
        judge_races(p, PROPERTY_GLOBAL_RACES);
}

struct proof prove(const struct facts *facts, const struct proof_request *request)
{
    struct proof proof = {0};
    struct arena arena = {0};
    struct prover p = {.arena = &arena, .facts = facts, .request = request, .proof = &proof};
    property_set possible = 0;
    for (enum property property = 0; property < PROPERTY_COUNT; property++) {
        if (property != PROPERTY_CONVERGENCE && (!possible || !has_property(request->wanted, property)))
            continue;
        struct obstacle refusal = find_refusal(facts, property);
        if (refusal.reason)
            add_obstacle(&p, refusal);
        else
            possible |= 1 << property;
    }
    if (possible)
        prove_within_model(&p, possible);
    arena_free(&p.scratch);
    arena_free(&arena);
    return proof;
}

struct reachability find_reachability(const struct facts *facts, const struct proof_request *request, const bool *asked)
{
    if (find_refusal(facts, PROPERTY_CONVERGENCE).reason)
        return (struct reachability){0};
    struct arena arena = {0};
    struct prover p = {.arena = &arena, .facts = facts, .request = request, .proof = &(struct proof){0}};
    struct trace_request tracing = start(&p);
    tracing.asked = asked;
    struct reachability reach =
        follow(&p, tracing, PROPERTY_CONVERGENCE) ? judge_arrivals(&p, asked) : (struct reachability){0};
    arena_free(&p.scratch);
    arena_free(&arena);
    return reach;
}
