#include "analysis/lint.h"

#include "analysis/launches.h"
#include "analysis/rules/advice.h"

#include <string.h>

bool lint_applies_to(const struct function *function)
{
    return function->has_body && !function->is_broken && (function->is_entry || !function->is_called);
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {"faulty", "unknown", "conditional", "clean"};
    return names[verdict];
}

static void list_unchecked(struct arena *arena, struct lint_result *result, const struct obligation *open)
{
    enum { PLACES_PER_REASON = 4 };
    uint32_t places = 0;
    vec_each (unchecked, &result->unchecked) {
        if (strcmp(unchecked->reason, open->reason) != 0)
            continue;
        if (++places == PLACES_PER_REASON || !open->site || !unchecked->site ||
            unchecked->site->insn == open->site->insn)
            return;
    }
    vec_push(arena, &result->unchecked, (struct unchecked){open->reason, open->site});
}

static struct lint_result read_ledger(const struct ledger *ledger)
{
    struct lint_result result = {
        .block_from = BLOCK_INFERRED, .obligations = ledger->obligations.count, .ledger = ledger};
    vec_each (obligation, &ledger->obligations) {
        result.open_obligations += obligation->state == STATE_OPEN;
        if (obligation->state == STATE_OPEN)
            list_unchecked(ledger->arena, &result, obligation);
        if (obligation->state == STATE_CONDITIONAL)
            vec_push(ledger->arena, &result.provisos,
                     (struct proviso){obligation->assumption, obligation->reason, obligation->site});
    }
    result.verdict = result.unchecked.count  ? VERDICT_UNKNOWN
                     : result.provisos.count ? VERDICT_CONDITIONAL
                                             : VERDICT_CLEAN;
    return result;
}

static bool covers(const struct diagnostic *cause, const struct site *site)
{
    return cause->site->insn == site->insn || (cause->section_end && cause->site < site && site < cause->section_end);
}

/* Where a rule about atomics has spoken, a race of the same instruction is its consequence. */
static bool is_explained(const diagnostic_list *all, const struct diagnostic *race)
{
    const struct site *other = race->related.count ? race->related.items[0].site : race->site;
    vec_each (cause, all)
        if (race->rule->group == RULES_RACES && cause->rule->group == RULES_ATOMICS &&
            (covers(cause, race->site) || covers(cause, other)))
            return true;
    return false;
}

static void take_diagnostics(const struct lint *lint, struct lint_result *result)
{
    vec_each (diagnostic, &lint->diagnostics) {
        if (diagnostic->rule->level != LEVEL_OFF && diagnostic->level >= LEVEL_WARNING)
            result->verdict = VERDICT_FAULTY;
        if (lint->options->rules & rule_bit(diagnostic->rule) && !is_explained(&lint->diagnostics, diagnostic))
            vec_push(lint->arena, &result->diagnostics, *diagnostic);
    }
}

/* The rules that are on by default always run, as the verdict follows from them. */
static struct lint_result lint_launch(const struct facts *facts, const struct lint_options *options)
{
    const struct kernel *kernel = facts->kernel;
    struct lint lint = {kernel->arena,
                        kernel,
                        facts,
                        options,
                        options->arch ? options->arch : kernel->module->arch,
                        open_ledger(kernel, facts, &options->launch)};
    uint32_t wants = 0;
    for (uint32_t i = 0; i < rule_count; i++)
        wants |= options->rules >> i & 1 ? rules[i]->wants : 0;
    lint.evidence = gather_evidence(facts, &options->launch, lint.arch, lint.ledger, wants & WANTS_HARMLESS_RACES,
                                    &options->proofs);
    if (wants & WANTS_TRAFFIC)
        lint.measurement = measure_accesses(lint.evidence);
    for (uint32_t i = 0; i < rule_count; i++) {
        lint.rule = rules[i];
        if (lint.rule->check && (lint.rule->level != LEVEL_OFF || options->rules >> i & 1))
            lint.rule->check(&lint);
    }
    try_advice(&lint);

    struct lint_result result = read_ledger(lint.ledger);
    take_diagnostics(&lint, &result);
    result.proved = lint.evidence->proof.proved & ~refuted_properties(&lint);
    result.evidence = lint.evidence;
    result.block = lint.evidence->first_trial.shape.cta;
    result.block_from = lint.evidence->block_from;
    result.runs = lint.evidence->runs.count;
    result.steps = lint.evidence->steps;
    return result;
}

struct lint_result lint_function(struct arena *arena, const struct module *module, const struct function *function,
                                 const struct lint_options *options)
{
    const struct kernel *kernel = kernel_build(arena, module, function, NULL);
    if (kernel->refusal)
        return read_ledger(open_ledger(kernel, NULL, &options->launch));
    struct facts facts = find_facts(kernel);
    return lint_launches(arena_copy(arena, &facts, 1, sizeof facts), options, lint_launch);
}
