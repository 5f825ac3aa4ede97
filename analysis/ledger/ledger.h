/*
 * What must hold for a kernel to be right, listed before any run, and what has become of each item.
 *
 * Two accesses that can meet are not listed as a pair, which would grow as the square. Each access stands for its pairs
 * with all that share its base and its interval, and each path or back edge by which they can meet is an item too.
 */
#ifndef PTXLINT_ANALYSIS_LEDGER_LEDGER_H
#define PTXLINT_ANALYSIS_LEDGER_LEDGER_H

#include "analysis/ledger/assumptions.h"
#include "analysis/ledger/checks.h"

enum __attribute__((packed)) obligation_kind {
    /* Of an op, in the order of `enum check`. */
    OBLIGATION_PLACE,
    OBLIGATION_RACE,
    OBLIGATION_CONVERGENCE,
    OBLIGATION_PROTOCOL,
    OP_OBLIGATIONS,

    OBLIGATION_BYPASS = OP_OBLIGATIONS, /* no race by the edge from `block` to its `successor`, which skips a wait */
    OBLIGATION_TRIP,                    /* none over the back edge of the loop that `block` heads */
    OBLIGATION_UNIFORM_BRANCH,          /* the `bra.uni` that ends `block` keeps its promise */
    OBLIGATION_MODEL,                   /* something that cannot be followed does no harm; it is always open */
};

/* A state only ever gives way to a later one. */
enum __attribute__((packed)) obligation_state {
    STATE_PENDING,     /* none is left once the search is over */
    STATE_TESTED,      /* valid runs exercised it, and it held */
    STATE_PROVED,      /* it holds for all inputs */
    STATE_CONDITIONAL, /* every run that fails it breaks an assumption */
    STATE_OPEN,        /* no valid run exercised it, a lead could not be followed, or a cap was hit */
    STATE_VIOLATED,    /* a valid run fails it, and no assumption excuses that run */
};

struct obligation {
    enum obligation_kind kind;
    enum obligation_state state;
    enum assumption assumption; /* on which it is conditional */
    const struct op *op;        /* or NULL */
    block_id block;
    uint32_t successor;
    const struct site *site;    /* NULL for the kernel as a whole */
    const struct site *partner; /* the other instruction in a fault, or NULL */
    const char *reason;         /* for its state, or NULL */
};

struct ledger {
    struct arena *arena;
    const struct kernel *kernel;
    struct agenda agenda;
    VEC(struct obligation) obligations;
    uint32_t *numbers; /* by op and kind, counting from 1 */
};

/* What dataflow has cleared is proved already. `facts` is NULL for a kernel that is past a limit. */
struct ledger *open_ledger(const struct kernel *kernel, const struct facts *facts, const struct launch *launch);

/* It is added if it was not listed. The result is good until the next is added. */
struct obligation *obligation_of(struct ledger *ledger, enum obligation_kind kind, const struct op *op);
struct obligation *obligation_at(struct ledger *ledger, enum obligation_kind kind, block_id block);

/* Returns whether the state changed. */
bool settle(struct obligation *obligation, enum obligation_state state, const char *reason);
void settle_on_assumption(struct obligation *obligation, enum assumption assumption, const char *fault,
                          const struct site *partner);

/* Records something that cannot be followed. `site` may be NULL. */
void leave_open(struct ledger *ledger, const struct site *site, const char *reason);

uint32_t count_in_state(const struct ledger *ledger, enum obligation_state state);

const char *obligation_name(enum obligation_kind kind);
const char *state_name(enum obligation_state state);

#endif
