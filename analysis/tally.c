#include "analysis/tally.h"

#include "analysis/launch/concrete.h"
#include "analysis/rules/witness.h"
#include "support/file.h"

#include <string.h>

static const struct site *other_access_of(const struct diagnostic *diagnostic)
{
    vec_each (related, &diagnostic->related)
        if (related->role == ROLE_ACCESS)
            return related->site;
    return diagnostic->site;
}

/* The rule of a race, and which access comes first, can change with the block. */
static bool is_same_fault(const struct module *module, const struct diagnostic *a, const struct diagnostic *b)
{
    bool are_races = a->rule->group == RULES_RACES && b->rule->group == RULES_RACES;
    if (a->rule != b->rule && !are_races)
        return false;
    if (a->rule->group == RULES_LAUNCH && strcmp(a->message, b->message) != 0 && a->rule->level == LEVEL_ERROR)
        return false;
    const struct insn *first = other_access_of(a)->insn, *second = other_access_of(b)->insn;
    return (on_one_line(module, a->site->insn, b->site->insn) && on_one_line(module, first, second)) ||
           (on_one_line(module, a->site->insn, second) && on_one_line(module, first, b->site->insn));
}

const struct diagnostic *find_same_fault(const struct module *module, const diagnostic_list *list,
                                         const struct diagnostic *wanted)
{
    vec_each (diagnostic, list)
        if (is_same_fault(module, diagnostic, wanted))
            return diagnostic;
    return NULL;
}

static const struct witness *witness_at_site(struct arena *arena, const struct witness *old, const struct draw *draw,
                                             symbol_set drawn)
{
    if (!old || !draw)
        return old;
    const struct launch_site *site = draw->binding->site;
    struct witness *witness = arena_copy(arena, old, 1, sizeof *old);
    const char *values =
        draw_text(arena, draw, drawn, old->params.items, strstr(old->given, " = ") ? old->params.count : 0);
    if (site && site->place.file) {
        witness->launch = site->place;
        witness->given = arena_printf(arena, "%s%sas launched at %s:%u", old->given, *old->given ? ", " : "",
                                      path_name(site->place.file), site->place.line);
    }
    if (*values)
        witness->given = arena_printf(arena, "%s with %s", witness->given, values);
    return witness;
}

static unsigned gravity(const struct tallied *fault)
{
    return fault->assumption ? 2 * LEVEL_NOTE + 1 : 2U * fault->diagnostic.level;
}

/* One search has left out its own repeats, and may have reasons to report twice on one line. */
void tally_fault(struct tally *tally, struct tallied fault, const struct draw *draw)
{
    struct tallied *same = NULL;
    vec_each (known, &tally->faults)
        if (known->original == fault.original || (!same && known->finder != fault.finder &&
                                                  is_same_fault(tally->module, &known->diagnostic, &fault.diagnostic)))
            same = known;
    if (same && gravity(same) >= gravity(&fault))
        return;
    fault.diagnostic.witness = witness_at_site(tally->arena, fault.diagnostic.witness, draw, fault.drawn);
    if (same)
        *same = fault;
    else
        vec_push(tally->arena, &tally->faults, fault);
}

void tally_proviso(struct tally *tally, struct proviso proviso)
{
    vec_each (known, &tally->result.provisos)
        if (known->site == proviso.site && known->assumption == proviso.assumption)
            return;
    vec_push(tally->arena, &tally->result.provisos, proviso);
}

void tally_unchecked(struct tally *tally, struct unchecked unchecked)
{
    vec_each (known, &tally->result.unchecked)
        if (known->site == unchecked.site && strcmp(known->reason, unchecked.reason) == 0)
            return;
    vec_push(tally->arena, &tally->result.unchecked, unchecked);
}

static struct diagnostic conditional_note(struct arena *arena, struct diagnostic fault, enum assumption assumption)
{
    fault.rule = &rule_conditional_fault;
    fault.level = LEVEL_NOTE;
    fault.message = arena_printf(arena, "%s, unless %s", fault.message, assumptions[assumption].unless);
    fault.help =
        arena_printf(arena, "check that the host keeps to `%s`, or describe the launch", assumptions[assumption].id);
    return fault;
}

struct lint_result tally_close(struct tally *tally, rule_set wanted)
{
    struct lint_result *result = &tally->result;
    bool is_faulty = false;
    vec_each (fault, &tally->faults) {
        struct diagnostic diagnostic = fault->diagnostic;
        if (fault->assumption) {
            tally_proviso(tally, (struct proviso){fault->assumption, diagnostic.message, diagnostic.site});
            diagnostic = conditional_note(tally->arena, diagnostic, fault->assumption);
        }
        is_faulty |= is_fault(&diagnostic);
        result->proved &= ~diagnostic.rule->refutes;
        if (wanted & rule_bit(diagnostic.rule))
            vec_push(tally->arena, &result->diagnostics, diagnostic);
    }
    result->verdict = result->provisos.count ? VERDICT_CONDITIONAL : VERDICT_CLEAN;
    result->verdict = result->unchecked.count ? VERDICT_UNKNOWN : result->verdict;
    result->verdict = is_faulty ? VERDICT_FAULTY : result->verdict;
    return *result;
}
