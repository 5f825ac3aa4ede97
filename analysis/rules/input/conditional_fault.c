/* A fault that a named assumption excuses. */
#include "analysis/rules/races.h"

static void report(struct lint *lint, const struct conviction *excused)
{
    const struct fault *fault = &excused->fault;
    const struct assumption_text *assumption = &assumptions[excused->assumption];
    const char *unless = arena_printf(lint->arena, ", unless %s", assumption->unless);
    struct diagnostic *diagnostic;
    if (is_race(fault)) {
        diagnostic = report_race(lint, excused, unless);
    } else {
        diagnostic = lint_report(lint, fault->op ? fault->op->site : block_branch(lint->kernel, parting_branch(fault)),
                                 "%s%s", fault_traits[fault->kind].name, unless);
        add_witness(lint, diagnostic, excused, "%s%s%s", thread_name(lint, excused, fault->thread),
                    fault->root ? ", at " : "", fault->root ? byte_name(lint, fault) : "");
    }
    diagnostic->level = LEVEL_NOTE;
    diagnostic->help =
        arena_printf(lint->arena, "check that the host keeps to `%s`, or describe the launch", assumption->id);
}

static bool is_conditional(struct lint *lint, const struct fault *fault)
{
    return !fault->op ||
           obligation_of(lint->ledger, fault_traits[fault->kind].obligation, fault->op)->state == STATE_CONDITIONAL;
}

static bool is_seen_by_dataflow(enum assumption assumption)
{
    return assumption == ASSUME_STALE_GUARD || assumption == ASSUME_LANES_STAY_TOGETHER ||
           assumption == ASSUME_SETTLED_INPUTS;
}

static void check(struct lint *lint)
{
    vec_each (excused, &lint->evidence->excused)
        if (is_conditional(lint, &excused->fault) && !is_on_reported_line(lint, &excused->fault))
            report(lint, excused);
    /* These are seen by dataflow, so they have no witness. */
    vec_each (obligation, &lint->ledger->obligations)
        if (obligation->state == STATE_CONDITIONAL && is_seen_by_dataflow(obligation->assumption))
            lint_report(lint, obligation->site, "%s, unless %s", obligation->reason,
                        assumptions[obligation->assumption].unless)
                ->level = LEVEL_NOTE;
}

const struct rule rule_conditional_fault = {
    .id = "conditional-fault",
    .group = RULES_INPUT,
    .level = LEVEL_OFF,
    .summary = "A fault that happens unless the host keeps a promise, which the message names.",
    .why = "A run has shown the fault, but every such run breaks a named assumption about the launch or the data. The "
           "kernel's verdict is then `conditional`. When enabled, this rule shows each such fault as a note.",
    .silent_on = "Pointer parameters that overlap, are misaligned or are too small: every kernel is taken to get none.",
    .bad = "out[rows[i]] = x[i];",
    .fixed = "atomicAdd(&out[rows[i]], x[i]);",
    .check = check,
};
