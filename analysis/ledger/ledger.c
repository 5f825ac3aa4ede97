#include "analysis/ledger/ledger.h"

#include "analysis/ledger/paths.h"

static struct obligation *add(struct ledger *ledger, struct obligation obligation)
{
    vec_push(ledger->arena, &ledger->obligations, obligation);
    return vec_last(&ledger->obligations);
}

struct obligation *obligation_of(struct ledger *ledger, enum obligation_kind kind, const struct op *op)
{
    uint32_t *number = &ledger->numbers[(size_t)op_id(ledger->kernel, op) * OP_OBLIGATIONS + kind];
    if (!*number) {
        add(ledger, (struct obligation){.kind = kind, .op = op, .block = op->block, .site = op->site});
        *number = ledger->obligations.count;
    }
    return &ledger->obligations.items[*number - 1];
}

struct obligation *obligation_at(struct ledger *ledger, enum obligation_kind kind, block_id block)
{
    vec_each (obligation, &ledger->obligations)
        if (obligation->kind == kind && obligation->block == block)
            return obligation;
    return add(ledger, (struct obligation){.kind = kind, .block = block, .site = block_branch(ledger->kernel, block)});
}

bool settle(struct obligation *obligation, enum obligation_state state, const char *reason)
{
    if (state <= obligation->state)
        return false;
    obligation->state = state;
    obligation->reason = reason;
    return true;
}

void settle_on_assumption(struct obligation *obligation, enum assumption assumption, const char *fault,
                          const struct site *partner)
{
    if (settle(obligation, STATE_CONDITIONAL, fault)) {
        obligation->assumption = assumption;
        obligation->partner = partner;
    }
}

void leave_open(struct ledger *ledger, const struct site *site, const char *reason)
{
    add(ledger, (struct obligation){.kind = OBLIGATION_MODEL, .state = STATE_OPEN, .site = site, .reason = reason});
}

static void list_races(struct ledger *ledger, const struct facts *facts, const struct op *op)
{
    uint32_t id = op_id(ledger->kernel, op);
    const struct access *access = op_access(facts, op);
    bool may_race = ledger->agenda.checks[id] & CHECK_RACES;
    if (may_race && ledger->agenda.waits.polls[id] == POLL_AS_GUARD)
        settle_on_assumption(obligation_of(ledger, OBLIGATION_RACE, op), ASSUME_STALE_GUARD,
                             "a plain read races with an atomic", NULL);
    else if (!may_race && access && access->kind != ACCESS_MBARRIER && may_be_shared(access))
        settle(obligation_of(ledger, OBLIGATION_RACE, op), STATE_PROVED, "no write shares its interval");
}

static void list_op(struct ledger *ledger, const struct facts *facts, const struct op *op)
{
    check_set checks = ledger->agenda.checks[op_id(ledger->kernel, op)];
    for (unsigned kind = 0; kind < OP_OBLIGATIONS; kind++)
        if (checks & 1U << kind)
            obligation_of(ledger, (enum obligation_kind)kind, op);
    list_races(ledger, facts, op);
    if (op->effect == EFFECT_BARRIER && !(checks & CHECK_CONVERGENCE))
        settle(obligation_of(ledger, OBLIGATION_CONVERGENCE, op), STATE_PROVED, "the whole block reaches it");
    if (op->effect == EFFECT_UNKNOWN)
        leave_open(ledger, op->site,
                   op_opcode(op) == OP_CALL ? "a call that cannot be followed" : "an unknown instruction");
}

struct ledger *open_ledger(const struct kernel *kernel, const struct facts *facts, const struct launch *launch)
{
    struct ledger *ledger = arena_new(kernel->arena, struct ledger);
    *ledger = (struct ledger){.arena = kernel->arena, .kernel = kernel};
    if (!facts) {
        leave_open(ledger, NULL, kernel->refusal);
        return ledger;
    }
    ledger->agenda = find_agenda(facts, launch);
    ledger->numbers = arena_array(kernel->arena, uint32_t, (size_t)kernel->ops.count * OP_OBLIGATIONS);
    vec_each (op, &kernel->ops)
        if (!kernel->blocks[op->block].doomed)
            list_op(ledger, facts, op);
    for (block_id block = 0; block < kernel->cfg.count; block++)
        if (ledger->agenda.promises_uniform[block])
            add(ledger, (struct obligation){
                            .kind = OBLIGATION_UNIFORM_BRANCH, .block = block, .site = block_branch(kernel, block)});
    list_paths(ledger, facts);
    return ledger;
}

uint32_t count_in_state(const struct ledger *ledger, enum obligation_state state)
{
    uint32_t count = 0;
    vec_each (obligation, &ledger->obligations)
        count += obligation->state == state;
    return count;
}

const char *obligation_name(enum obligation_kind kind)
{
    static const char *const names[] = {"place",  "race", "convergence",    "protocol",
                                        "bypass", "trip", "uniform branch", "model"};
    return names[kind];
}

const char *state_name(enum obligation_state state)
{
    static const char *const names[] = {"pending", "tested", "proved", "conditional", "open", "violated"};
    return names[state];
}
