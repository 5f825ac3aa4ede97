/* How far the threads of one drawn launch get in the buffers that they are given. */
#ifndef PTXLINT_ANALYSIS_RULES_LAUNCH_REACH_H
#define PTXLINT_ANALYSIS_RULES_LAUNCH_REACH_H

#include "analysis/launch/draws.h"
#include "analysis/rules/check.h"
#include "analysis/rules/launch/tracer.h"

/* An access that leaves its buffer or is misaligned in it, or whose index has wrapped. */
struct stray {
    struct thread_position position;
    struct traced_access at; /* with no access for a bound that has wrapped */
};

/* A block just past the grid's end would pass the kernel's own guard, and write. */
struct shortfall {
    unsigned axis;
    const struct access *write; /* NULL if there is no shortfall */
    value_id guard;
    uint64_t needed; /* blocks along the axis */
    bool has_offset; /* the host can move the range, and so may cover it in several launches */
};

struct reach {
    const struct draw *draw;
    struct dim3 block, grid; /* x is 0 where unknown */
    symbol_set sources;      /* of the numbers that the threads were given */
    VEC(struct stray) overruns, overflows, misaligned;
    VEC(const struct access *) led_by_data; /* what is loaded decides whether these stay in their buffers */
    struct shortfall shortfall;
};

/* How far the blocks at the ends are followed. If the edges show a first overrun, its nearest miss is looked for. */
enum coverage_of_blocks {
    EDGES_ONLY,
    WHOLE_END_BLOCKS,
    NEW_OVERRUNS, /* the same, but an earlier draw has given the witness */
};

/* `block` stands in where the draw has none. `budget` counts down steps. */
const struct reach *find_reach(const struct launch_use *use, const struct draw *draw, struct dim3 block,
                               enum coverage_of_blocks coverage, int64_t *budget);

/* What the rules about a launch have to say of one draw. They are run by analysis/launches.c, and not by the search. */
void report_refusal(struct lint *lint, const struct reach *reach);
void report_overruns(struct lint *lint, const struct reach *reach);
void report_misaligned(struct lint *lint, const struct reach *reach);
void report_led_by_data(struct lint *lint, const struct reach *reach);
void report_overflows(struct lint *lint, const struct reach *reach);
void report_shortfall(struct lint *lint, const struct reach *reach);

extern const struct rule rule_launch_mismatch, rule_out_of_bounds, rule_misaligned_access, rule_index_overflow,
    rule_short_grid;

/* The first instruction that has a line of source, which is the kernel's own first line. */
const struct site *opening_site(const struct kernel *kernel);

/* `stray` may be NULL. */
void add_launch_witness(struct lint *lint, struct diagnostic *diagnostic, const struct reach *reach,
                        const struct stray *stray, const char *story);

#endif
