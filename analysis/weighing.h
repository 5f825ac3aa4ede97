/*
 * A value that is drawn for a symbol is not a given one. A fault convicts if every draw of a variant has it, or if the
 * search finds it from the constants alone and some draw bears that out. An overrun or a short grid that only ragged
 * sizes have is a warning that says so. Any other fault is conditional.
 */
#ifndef PTXLINT_ANALYSIS_WEIGHING_H
#define PTXLINT_ANALYSIS_WEIGHING_H

#include "analysis/tally.h"

/* What the draws of one variant came to. The arrays are by style, and hold NULL where there was no draw. */
struct findings {
    struct arena *arena;
    const struct module *module;
    bool is_traced;      /* and not searched */
    bool rests_on_guess; /* so that nothing is shown beyond doubt */
    const struct draw *draws[DRAW_STYLES];
    const diagnostic_list *lists[DRAW_STYLES];
    uint32_t finders[DRAW_STYLES];
    symbol_set sources;   /* of all that was drawn */
    expr_id short_extent; /* of the grid, or 0 */
};

bool findings_have(const struct findings *findings, enum draw_style style, const struct diagnostic *fault);

/* `guessed` is the same fault as the search found it from the constants alone, or NULL. */
struct tallied weigh_fault(const struct findings *findings, enum draw_style style, const struct diagnostic *fault,
                           const struct diagnostic *guessed);

#endif
