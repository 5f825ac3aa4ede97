/* A slice, laid out as a list of steps over numbered cells. Lower steps come earlier in the kernel's layout. */
#ifndef PTXLINT_ANALYSIS_ENGINE_PLAN_PROGRAM_H
#define PTXLINT_ANALYSIS_ENGINE_PLAN_PROGRAM_H

#include "analysis/engine/plan/formulas.h"
#include "analysis/engine/plan/slice.h"

/* Cell 0 holds the number 0, and stands for every value that the slice leaves out. */
typedef uint32_t cell_id;

enum __attribute__((packed)) step_kind {
    STEP_COMPUTE,
    STEP_TRACK, /* as COMPUTE, but only to see which threads' results are undefined */
    STEP_OP,
    STEP_BRANCH,
};

struct step {
    enum step_kind kind;
    bool is_fleeting; /* only the steps right after it use its result */
    uint32_t subject; /* the value, op or block */
    cell_id result, args[3];
    struct formula formula; /* of a value */
};

struct move {
    cell_id to, from;
    enum lanes lanes;
};

/* One way out of a block, past any blocks that the slice leaves out. */
struct path {
    block_id target; /* `cfg.count` if the thread is done */
    bool traps;      /* and then it leads where the thread would have gone otherwise */
    uint32_t move_count;
    const struct move *moves;
};

/* Once all threads are at or past a step, the first `count_at[step]` cells are set anew before they are read again. */
struct expiries {
    cell_id *cells;
    uint32_t *count_at;
};

struct program {
    struct slice slice;
    VEC(struct step) steps;
    uint32_t *first_step;      /* by block, and for `cfg.count` the end */
    const struct path **paths; /* by block: one for each successor if its branch is in the slice, else one */
    cell_id *cell_of;          /* by value */
    uint32_t cell_count;
    struct expiries expiries;
    VEC(value_id) leaves; /* the constants and inputs, to be set before the first step */
};

const struct program *make_program(const struct facts *facts, const enum exactness *floats, struct slice slice);

static inline uint32_t path_count(const struct kernel *kernel, const struct program *program, block_id block)
{
    return program->slice.branches[block] ? kernel->cfg.successors[block].count : program->slice.blocks[block];
}

struct way_out {
    const struct loop *loop; /* NULL if there is none */
    uint32_t path;
};

/* The path of a branch that leaves one of the loops which are marked, by id, as `ending`. */
struct way_out find_way_out(const struct kernel *kernel, const struct program *program, block_id block,
                            const bool *ending);

#endif
