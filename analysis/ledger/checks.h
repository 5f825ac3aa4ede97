/* Picks the ops that dataflow cannot clear, and those that the engine must run to judge them. */
#ifndef PTXLINT_ANALYSIS_LEDGER_CHECKS_H
#define PTXLINT_ANALYSIS_LEDGER_CHECKS_H

#include "analysis/facts/grid.h"
#include "analysis/facts/waits.h"

enum check {
    CHECK_PLACE = 1 << 0,       /* bounds and alignment, and in shared memory that what is read was written */
    CHECK_RACES = 1 << 1,       /* its accesses are shadowed */
    CHECK_CONVERGENCE = 1 << 2, /* that its whole group runs it */
    CHECK_PROTOCOL = 1 << 3,    /* counts, phases and allocations */
    GIVES_ORDER = 1 << 4,
    MEASURE = 1 << 5, /* for the performance rules */
    CHECKS = CHECK_PLACE | CHECK_RACES | CHECK_CONVERGENCE | CHECK_PROTOCOL,
};
typedef uint8_t check_set;

struct agenda {
    struct waits waits;
    struct grid grid;
    bool mirrors_ctas;       /* blocks may swap places, as in a transposition in place */
    check_set *checks;       /* by op */
    bool *promises_uniform;  /* by block: it ends in a `bra.uni` that dataflow cannot vouch for */
    uint8_t *bypasses;       /* by block: a bit for the successor that skips a wait between two accesses */
    bool has_flags;          /* fences, or releases and acquires, may order some of the accesses */
    bool reads_flags;        /* it goes by a global word that others write meanwhile */
    axis_set cta_axes;       /* along which it takes a second block to check something */
    axis_set *meeting_axes;  /* by op: those of them along which its accesses may meet another block's */
    axis_set contested_axes; /* those of them along which blocks store to one place, or take one ticket */
};

struct agenda find_agenda(const struct facts *facts, const struct launch *launch);

/* The lane mask of a collective, or NO_VALUE in the old forms that have none. */
value_id collective_mask(const struct op *op);

/* Whether it has a mask that may leave out some lane. */
static inline bool has_partial_mask(const struct kernel *kernel, const struct op *op)
{
    return collective_mask(op) && !value_is_constant(&kernel->values, collective_mask(op), UINT32_MAX);
}

/*
 * Whether the op is a warp's matrix instruction in a loop that strides by lane up to a parameter. A product works on
 * whole tiles and has no way to do part of one, so such a bound is taken to be a whole number of them.
 */
bool is_in_tile_loop(const struct facts *facts, const struct op *op);

/* The address of the tensor map of a tensor copy. */
static inline value_id tensor_map_of(const struct op *op)
{
    return op_operand(op, op->mnemonic->spaces[1] == SPACE_GLOBAL);
}

/* The operand of a `tcgen05.mma` that gives its shape. */
static inline value_id product_descriptor(const struct op *op)
{
    return op_operand(op, mnemonic_has(op->mnemonic, MOD_SPARSE) ? 4 : 3);
}

/* The condition of a store's merge, if the thread's index and the parameters decide it. Else NO_VALUE. */
value_id choice_by_host(const struct facts *facts, const struct access *store);

/* What an address depends on, apart from the pointer that it starts from. */
dependence_set index_dependences(const struct facts *facts, const struct access *access);

#endif
