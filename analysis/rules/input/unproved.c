/* What stood in the way of a proof that was asked for, and the promise that would remove it. */
#include "analysis/rules/check.h"

#include <inttypes.h>

enum { PARAMS_TRIED = 3, ORDINARY = 65535 };

static bool settles(const struct lint *lint, const char *text, enum property property)
{
    struct proof_request request = lint->evidence->proof_request;
    struct launch launch = *request.launch;
    struct promise *promises = arena_array(lint->arena, struct promise, launch.promise_count + 1);
    for (uint32_t i = 0; i < launch.promise_count; i++)
        promises[i] = launch.promises[i];
    if (promise_parse(lint->arena, PROMISE_CONDITION, text, &promises[launch.promise_count++]))
        return false;
    launch.promises = promises;
    request = (struct proof_request){&launch, request.arch, (property_set)(USUAL_PROPERTIES | 1 << property), true};
    return has_property(prove(lint->facts, &request).proved, property);
}

/* The weakest come first. None rules out all work, as `p == 0` often would. */
static const char *promise_about(const struct lint *lint, struct param_value param, enum property property)
{
    struct arena *arena = lint->arena;
    struct dim3 block = lint->evidence->proof_request.launch->block;
    const char *p = param.offset ? arena_printf(arena, "p%u.%u", param.index, param.offset)
                                 : arena_printf(arena, "p%u", param.index);
    const char *const texts[] = {
        arena_printf(arena, "%s!=%" PRId64, p, param.value),
        arena_printf(arena, "%s>=1&&%s<=%d", p, p, ORDINARY),
        arena_printf(arena, "%s>=%u&&%s<=%d", p, block.x, p, ORDINARY),
        arena_printf(arena, "%s>=1&&%s<=%d&&%s%%%u==0", p, p, ORDINARY, p, volume(block)),
        arena_printf(arena, "%s>=1&&%s<=%u", p, p, volume(block)),
        arena_printf(arena, "%s==1", p),
        arena_printf(arena, "%s==%u", p, block.x),
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (settles(lint, texts[i], property))
            return texts[i];
    return NULL;
}

static const char *advise(const struct lint *lint, const struct obstacle *obstacle)
{
    if (lint->evidence->block_from == BLOCK_INFERRED && obstacle->lead)
        return "the block was guessed: give it with --block";
    /* A second promise could contradict the first, and so settle anything. */
    uint32_t count = obstacle->lead && !lint->options->launch.promise_count ? obstacle->lead->params.count : 0;
    for (uint32_t i = 0; i < count && i < PARAMS_TRIED; i++) {
        const char *promise = promise_about(lint, obstacle->lead->params.items[i], obstacle->property);
        if (promise)
            return arena_printf(lint->arena, "it is proved with --assume='%s', if the host keeps to that", promise);
    }
    return obstacle->is_undecided && !lint->options->proofs.solver.program ? "--solver=z3 may decide it" : NULL;
}

static void report(struct lint *lint, const struct obstacle *obstacle)
{
    const char *help = advise(lint, obstacle);
    struct diagnostic *diagnostic =
        lint_report(lint, obstacle->site ? obstacle->site : lint->kernel->sites.items, "%s is not proved: %s",
                    property_names[obstacle->property], obstacle->reason);
    diagnostic->help = help;
    if (obstacle->earlier)
        lint_relate(lint, diagnostic, obstacle->earlier->site, ROLE_ACCESS,
                    obstacle->earlier == obstacle->op ? "the other is the same access, by another thread"
                                                      : "the other access is here");
}

/* A fault that was found says more. All else rests on convergence, so one note is enough for that. */
static void check(struct lint *lint)
{
    const struct proof *proof = &lint->evidence->proof;
    property_set due = lint->options->proofs.asked & ~proof->proved;
    if (due && !has_property(proof->proved, PROPERTY_CONVERGENCE))
        due = 1 << PROPERTY_CONVERGENCE;
    due &= ~refuted_properties(lint);
    vec_each (obstacle, &proof->obstacles) {
        if (has_property(due, obstacle->property) && lint->kernel->function->is_entry && lint->kernel->sites.count &&
            lint->options->rules & rule_bit(lint->rule))
            report(lint, obstacle);
        due &= ~(1 << obstacle->property);
    }
}

const struct rule rule_unproved = {
    .id = "unproved",
    .group = RULES_INPUT,
    .level = LEVEL_NOTE,
    .summary = "With `--prove`, what stood in the way of a proof.",
    .why = "The prover could not rule a fault out, and no run convicted the kernel of one. The note names the "
           "instructions and what their outcome depends on. Where the block is known and one promise about a parameter "
           "is enough, it gives the `--assume` with which the proof goes through.",
    .silent_on = "Runs without `--prove`; a property that a finding already refutes.",
    .bad = "tile[threadIdx.y * pitch + threadIdx.x] = v;",
    .fixed = "tile[threadIdx.y * blockDim.x + threadIdx.x] = v;",
    .check = check,
};
