#include "analysis/weighing.h"

#include "analysis/launch/concrete.h"
#include "analysis/rules/launch/reach.h"

bool findings_have(const struct findings *findings, enum draw_style style, const struct diagnostic *fault)
{
    return findings->lists[style] && find_same_fault(findings->module, findings->lists[style], fault);
}

static bool is_spared(const struct findings *findings, enum draw_style style, const struct diagnostic *fault)
{
    return findings->lists[style] && !findings_have(findings, style, fault);
}

/*
 * What the sizes must be like for the fault not to happen, or NULL if that is no ordinary promise. Only a program's
 * inputs are free to differ in any way. A fault that round sizes have too, but small ones do not, is one of scale.
 */
static const char *unless_text(const struct findings *findings, const struct draw *draw, const struct diagnostic *fault)
{
    bool is_ragged = !is_spared(findings, DRAW_RISING, fault) && !is_spared(findings, DRAW_FALLING, fault);
    bool is_of_size = fault->rule == &rule_out_of_bounds || fault->rule == &rule_short_grid;
    /* An opaque number may be computed from an input, as a remainder is. */
    bool is_mixed = findings->sources & draw->opaque && findings->sources & ~draw->opaque;
    bool is_free = !(findings->sources & draw->opaque) || (is_ragged && findings->is_traced && !is_mixed);
    if (!is_of_size || !is_free || !is_spared(findings, DRAW_ROUND, fault) || draw->style == DRAW_SMALL)
        return NULL;
    bool is_short = fault->rule == &rule_short_grid;
    symbol_set sources = is_short ? draw->sources[findings->short_extent] : findings->sources;
    uint32_t unit = is_short ? draw_unit_of(draw, findings->short_extent) : draw->unit;
    if (__builtin_popcountll(sources) == 1)
        return arena_printf(findings->arena, "%s is a multiple of %u",
                            symbols_text(findings->arena, draw, sources, "the size"), unit);
    return arena_printf(findings->arena, "%s are %smultiples of %u",
                        symbols_text(findings->arena, draw, sources, "the sizes"), is_ragged ? "" : "equal, and ",
                        unit);
}

struct tallied weigh_fault(const struct findings *findings, enum draw_style style, const struct diagnostic *fault,
                           const struct diagnostic *guessed)
{
    const struct draw *draw = findings->draws[style];
    struct tallied tallied = {*fault, fault, findings->finders[style], .drawn = findings->sources};
    bool are_related = __builtin_popcountll(findings->sources & draw->opaque) > 1; /* perhaps, and unseen */
    bool is_firm = guessed || !findings->sources || !(draw->is_shrunk || (are_related && !findings->is_traced));
    for (enum draw_style other = 0; other < DRAW_STYLES; other++)
        is_firm &= !is_spared(findings, other, fault);
    const char *unless = is_firm || guessed ? NULL : unless_text(findings, draw, fault);
    if (guessed && !is_firm) {
        tallied.diagnostic = *guessed;
        tallied.diagnostic.witness = guessed->site == fault->site ? fault->witness : guessed->witness;
    } else if (unless) {
        tallied.diagnostic.message = arena_printf(findings->arena, "%s, unless %s", fault->message, unless);
    } else if (!is_firm && is_fault(fault)) {
        tallied.assumption = ASSUME_HOST_SIZED_LAYOUT;
    }
    bool has_doubtful_choice =
        fault->witness && (findings->is_traced ? draw->has_doubtful_part : draw->has_doubtful_block);
    if (tallied.diagnostic.level == LEVEL_ERROR &&
        (unless || findings->rests_on_guess || has_doubtful_choice || (are_related && !guessed)))
        tallied.diagnostic.level = LEVEL_WARNING;
    return tallied;
}
