/* No run of a random kernel may show a fault that the prover has ruled out. PTXLINT_PROOF_SEED picks other kernels. */
#include "analysis/prove/prove.h"
#include "tests/unit/harness.h"
#include "tests/unit/modules.h"
#include "tests/unit/toy_kernels.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCHES = 10, KERNELS_IN_BATCH = 100, SMALL = 5, OTHER_RUNS = 15 };

/* What either effort of the prover says. */
struct claims {
    property_set proved;
    bool is_cleared[TOY_LENGTH], is_dead[TOY_LENGTH];
    struct toy_inputs lead;
};

static uint32_t toy_insn_of(const char *text, const struct op *op)
{
    const char *line = text + op->site->insn->offset;
    while (line[-1] != '\n')
        line--;
    return (uint32_t)strtoul(line + 1, NULL, 10);
}

static void add_claims(struct claims *claims, const char *text, const struct facts *facts, struct proof proof)
{
    claims->proved |= proof.proved;
    vec_each (access, &facts->accesses) {
        enum property property = access->space == SPACE_SHARED ? PROPERTY_SHARED_RACES : PROPERTY_GLOBAL_RACES;
        claims->is_cleared[toy_insn_of(text, access->op)] |=
            proof_clears(&proof, property, op_id(facts->kernel, access->op));
    }
    vec_each (obstacle, &proof.obstacles)
        for (uint32_t i = 0; obstacle->lead && i < obstacle->lead->params.count; i++)
            if (obstacle->lead->params.items[i].index < 2)
                claims->lead.params[obstacle->lead->params.items[i].index] =
                    (uint32_t)obstacle->lead->params.items[i].value;
}

static void add_dead_code(struct claims *claims, const char *text, const struct facts *facts,
                          struct proof_request request)
{
    bool *asked = arena_array(facts->kernel->arena, bool, facts->kernel->cfg.count);
    vec_each (access, &facts->accesses)
        asked[access->op->block] = true;
    request.leads = 0;
    const bool *is_dead = find_reachability(facts, &request, asked).is_dead;
    vec_each (access, &facts->accesses)
        claims->is_dead[toy_insn_of(text, access->op)] = is_dead && is_dead[access->op->block];
}

static struct claims claims_of(const struct toy_kernel *toy, const char *text)
{
    const struct module *module = parse_valid(text);
    struct arena arena = {0};
    struct facts facts = find_facts(kernel_build(&arena, module, module->functions.items[0], NULL));
    struct launch launch = {.block = {toy->width, toy->height, 1}, .grid = {toy->ctas, 1, 1}};
    struct proof_request request = {&launch, module->arch, ALL_PROPERTIES};
    struct claims claims = {0};
    add_claims(&claims, text, &facts, prove(&facts, &request));
    request.is_thorough = true;
    request.leads = 3;
    add_claims(&claims, text, &facts, prove(&facts, &request));
    if (claims.proved)
        add_dead_code(&claims, text, &facts, request);
    arena_free(&arena);
    return claims;
}

/* Every pair of small parameters, and then numbers at which arithmetic goes wrong. */
static struct toy_inputs inputs_of(uint32_t run, struct random *random)
{
    struct toy_inputs inputs = {{run % SMALL, run / SMALL}, random_below(random, 1000)};
    for (unsigned i = 0; i < 2 && run >= SMALL * SMALL; i++)
        inputs.params[i] = (uint32_t)(random_operand(random) >> (random_below(random, 4) ? 0 : 32));
    return inputs;
}

/* Returns whether the run has a race. */
static bool check_claims(const struct toy_kernel *toy, const char *text, const struct claims *claims,
                         struct toy_inputs inputs)
{
    struct toy_faults faults = toy_run(toy, inputs);
    const char *refuted = faults.diverges ? "the kernel diverges" : NULL;
    bool has_race = false;
    for (uint32_t i = 0; i < toy->count; i++) {
        has_race |= faults.races[i];
        refuted = faults.races[i] && claims->is_cleared[i] ? arena_printf(&test_arena, "L%u races", i) : refuted;
        refuted = faults.accesses[i] && claims->is_dead[i] ? arena_printf(&test_arena, "L%u runs", i) : refuted;
    }
    if (refuted) {
        fputs(text, stderr);
        ck_abort_msg("against its proof, %s with p0=%u, p1=%u and memory %u", refuted, inputs.params[0],
                     inputs.params[1], (unsigned)inputs.memory);
    }
    return has_race;
}

TEST_EACH(no_run_refutes_a_proof, BATCHES)
{
    const char *seed = getenv("PTXLINT_PROOF_SEED");
    struct random random = random_seeded(row + BATCHES * (seed ? (int)strtol(seed, NULL, 10) : 0));
    static struct toy_kernel toy;
    uint32_t whole = 0, racy = 0, with_dead_code = 0;
    for (uint32_t i = 0; i < KERNELS_IN_BATCH; i++) {
        toy_generate(&toy, &random);
        const char *text = toy_ptx(&test_arena, &toy);
        struct claims claims = claims_of(&toy, text);
        bool has_race = false;
        /* Without convergence, nothing is claimed. */
        for (uint32_t run = 0; claims.proved && run <= SMALL * SMALL + OTHER_RUNS; run++)
            has_race |= check_claims(&toy, text, &claims, run ? inputs_of(run - 1, &random) : claims.lead);
        whole += claims.proved == ALL_PROPERTIES;
        racy += has_race;
        with_dead_code += memchr(claims.is_dead, true, toy.count) != NULL;
    }
    /* The test means nothing unless many kernels are proved, and the evaluator finds races in others. */
    ck_assert_uint_ge(whole, KERNELS_IN_BATCH / 5);
    ck_assert_uint_ge(racy, KERNELS_IN_BATCH / 20);
    ck_assert_uint_ge(with_dead_code, 1);
}
