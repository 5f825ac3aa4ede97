/* Each variant of each site is searched at a few draws and from its constants alone, and its threads are traced. */
#include "analysis/launches.h"

#include "analysis/launch/concrete.h"
#include "analysis/launch/refusal.h"
#include "analysis/rules/launch/reach.h"
#include "analysis/weighing.h"
#include "support/hash.h"

enum { MAX_SEARCHES = 32, MAX_RETESTS = 3, DRAWING_BUDGET = 2000000, TRACING_BUDGET = 4000000 };

/* Once the searches have taken so many steps, none is made for a drawn launch, or for any. */
enum { STEPS_BEFORE_DRAW = 1000000, STEPS_BEFORE_VARIANT = 6000000 };

struct search_made {
    uint64_t hash;
    uint32_t number;
    struct lint_result result;
};

/* A grid that is short, and stays unreported if another launch may cover the rest. */
struct short_launch {
    struct tallied fault;
    const struct reach *reach;
};

struct survey {
    struct arena *arena;
    const struct facts *facts;
    const struct lint_options *options;
    launch_linter *lint_launch;
    const struct launch_use *use;
    struct tally tally;
    VEC(const struct search_made *) searches;
    uint32_t finders;
    property_set unproved; /* from the constants of some variant */
    int64_t drawing_budget, tracing_budget;
    VEC(struct short_launch) short_launches;
    VEC(const struct binding *) full_launches;
};

/* NULL if the budget is spent. The rules that make the verdict are always on. */
static const struct search_made *search(struct survey *survey, struct concrete_launch concrete, uint64_t step_limit)
{
    struct lint_result *total = &survey->tally.result;
    vec_each (made, &survey->searches)
        if ((*made)->hash == concrete.hash)
            return *made;
    if (survey->searches.count == MAX_SEARCHES || total->steps > step_limit)
        return NULL;
    struct lint_options *options = arena_copy(survey->arena, survey->options, 1, sizeof *options);
    options->launch = concrete.launch;
    /* A proof for drawn values would be of no use to the user. */
    options->proofs.asked = concrete.sources ? 0 : options->proofs.asked;
    for (uint32_t i = 0; i < rule_count; i++)
        options->rules |= rules[i]->level == LEVEL_OFF ? 0 : rule_bit(rules[i]);
    struct search_made *made = arena_new(survey->arena, struct search_made);
    *made = (struct search_made){concrete.hash, ++survey->finders, survey->lint_launch(survey->facts, options)};
    if (!survey->searches.count) {
        *total = made->result;
        total->diagnostics = (diagnostic_list){0};
        total->unchecked = (__typeof__(total->unchecked)){0};
        total->provisos = (__typeof__(total->provisos)){0};
    } else {
        total->runs += made->result.runs;
        total->steps += made->result.steps;
    }
    vec_push(survey->arena, &survey->searches, made);
    vec_push(survey->arena, &total->searches, (struct searched_launch){&options->launch, concrete.site, &made->result});
    return made;
}

/* The search chose the parameters freely. Does the host allow them, and does the fault remain in the launch that they
 * lead to? */
static void retest(struct survey *survey, const struct draw *near, const struct search_made *guess,
                   const struct diagnostic *fault, bool may_search)
{
    struct draw *draw = arena_new(survey->arena, struct draw);
    const struct witness *witness = fault->witness;
    struct tallied tallied = {*fault, fault, guess->number, ASSUME_OTHER_LAUNCH};
    if (may_search && witness && witness->params.count) {
        if (!draw_with_params(survey->arena, near, witness->params.items, witness->params.count,
                              &survey->drawing_budget, draw))
            return;
        struct concrete_launch concrete = concrete_launch(survey->arena, draw, PARTS_TIED, &survey->options->launch);
        const struct search_made *made = search(survey, concrete, STEPS_BEFORE_DRAW);
        tallied.drawn = concrete.sources;
        if (made && !find_same_fault(survey->tally.module, &made->result.diagnostics, fault))
            return;
        tallied.assumption = made ? NO_ASSUMPTION : tallied.assumption;
    }
    tally_fault(&survey->tally, tallied, tallied.assumption ? NULL : draw);
}

static void take_gaps(struct survey *survey, const struct lint_result *result)
{
    vec_each (unchecked, &result->unchecked)
        tally_unchecked(&survey->tally, *unchecked);
}

static void search_variant(struct survey *survey, const struct variant *variant, const struct search_made *guess,
                           bool is_met)
{
    struct findings findings = {survey->arena, survey->tally.module};
    const struct lint_result *fullest = &guess->result;
    vec_each (draw, &variant->draws) {
        struct concrete_launch concrete =
            concrete_launch(survey->arena, draw, is_met ? PARTS_TIED : PARTS_FIXED, &survey->options->launch);
        const struct search_made *made = search(survey, concrete, STEPS_BEFORE_DRAW);
        made = made ? made : guess;
        findings.draws[draw->style] = draw;
        findings.lists[draw->style] = &made->result.diagnostics;
        findings.finders[draw->style] = made->number;
        findings.sources |= concrete.sources;
        fullest = made->result.open_obligations < fullest->open_obligations ? &made->result : fullest;
        vec_each (proviso, &made->result.provisos)
            tally_proviso(&survey->tally, *proviso);
    }
    take_gaps(survey, fullest);
    vec_each (draw, &variant->draws)
        vec_each (fault, findings.lists[draw->style])
            tally_fault(&survey->tally,
                        weigh_fault(&findings, draw->style, fault,
                                    find_same_fault(survey->tally.module, &guess->result.diagnostics, fault)),
                        draw);
    uint32_t retests = 0;
    vec_each (fault, &guess->result.diagnostics) {
        bool is_drawn = false;
        for (enum draw_style style = 0; style < DRAW_STYLES; style++)
            is_drawn |= findings_have(&findings, style, fault);
        if (!is_drawn && is_fault(fault))
            retest(survey, variant->draws.items, guess, fault, retests++ < MAX_RETESTS);
        else if (!is_drawn && fault->rule == &rule_unproved)
            tally_fault(&survey->tally, (struct tallied){*fault, fault, guess->number}, NULL);
    }
}

static struct lint *new_lint(const struct survey *survey)
{
    struct lint lint = {survey->arena, survey->facts->kernel, survey->facts, survey->options};
    return arena_copy(survey->arena, &lint, 1, sizeof lint);
}

static void take_led_by_data(struct survey *survey, const struct reach *reach)
{
    struct lint *lint = new_lint(survey);
    lint->rule = &rule_out_of_bounds;
    report_led_by_data(lint, reach);
    vec_each (fault, &lint->diagnostics)
        tally_fault(&survey->tally, (struct tallied){*fault, fault, ++survey->finders, ASSUME_DATA_IN_RANGE}, NULL);
}

static const diagnostic_list *report_reach(struct survey *survey, const struct reach *reach)
{
    static const struct {
        const struct rule *rule;
        void (*report)(struct lint *lint, const struct reach *reach);
    } checks[] = {{&rule_launch_mismatch, report_refusal},
                  {&rule_out_of_bounds, report_overruns},
                  {&rule_misaligned_access, report_misaligned},
                  {&rule_index_overflow, report_overflows},
                  {&rule_short_grid, report_shortfall}};
    struct lint *lint = new_lint(survey);
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        lint->rule = checks[i].rule;
        checks[i].report(lint, reach);
    }
    return &lint->diagnostics;
}

/* `block` is 0 where threads are not to be traced. */
static void trace_variant(struct survey *survey, const struct variant *variant, struct dim3 block, bool is_met)
{
    const struct binding *binding = variant->draws.items->binding;
    struct findings findings = {survey->arena, survey->tally.module, .is_traced = true,
                                .rests_on_guess = !is_met || (block.x && !binding->block[0])};
    const struct reach *reaches[DRAW_STYLES] = {0};
    bool has_overrun = false;
    vec_each (draw, &variant->draws) {
        /* The later draws only say whether an overrun rests on the values. */
        enum coverage_of_blocks coverage = draw - variant->draws.items < 2 ? WHOLE_END_BLOCKS : EDGES_ONLY;
        const struct reach *reach = reaches[draw->style] =
            find_reach(survey->use, draw, block, has_overrun ? NEW_OVERRUNS : coverage, &survey->tracing_budget);
        has_overrun |= reach->overruns.count != 0;
        findings.draws[draw->style] = draw;
        findings.lists[draw->style] = report_reach(survey, reach);
        findings.finders[draw->style] = ++survey->finders;
        findings.sources |= reach->sources;
        if (reach->shortfall.write)
            findings.short_extent = binding->grid[reach->shortfall.axis];
    }
    vec_each (draw, &variant->draws) {
        vec_each (fault, findings.lists[draw->style]) {
            struct tallied tallied =
                weigh_fault(&findings, draw->style, fault, fault->rule == &rule_launch_mismatch ? fault : NULL);
            if (fault->rule == &rule_short_grid)
                vec_push(survey->arena, &survey->short_launches, (struct short_launch){tallied, reaches[draw->style]});
            else
                tally_fault(&survey->tally, tallied, draw);
        }
    }
    vec_each (draw, &variant->draws)
        take_led_by_data(survey, reaches[draw->style]);
    if (!findings.short_extent)
        vec_push(survey->arena, &survey->full_launches, binding);
}

static void check_variant(struct survey *survey, const struct variant *variant, bool is_met)
{
    const struct draw *first = variant->draws.items;
    struct refusal refusal = draw_refusal(first);
    bool starts = refusal.kind == REFUSAL_NONE || refusal.kind == REFUSAL_SHARED_NOT_RAISED || refusal.sources;
    const struct search_made *guess =
        starts || !first->binding->site
            ? search(survey, concrete_launch(survey->arena, first, PARTS_FIXED, &survey->options->launch),
                     STEPS_BEFORE_VARIANT)
            : NULL;
    survey->unproved |= guess ? ~guess->result.proved : ALL_PROPERTIES;
    /* The result names one block, which must not pass off a guess at another as known. */
    if (guess && guess->result.block_from == BLOCK_INFERRED && survey->tally.result.block_from != BLOCK_INFERRED)
        survey->unproved = ALL_PROPERTIES;
    if (guess)
        search_variant(survey, variant, guess, is_met);
    else if (starts)
        tally_unchecked(&survey->tally, (struct unchecked){"more launches than the budget allows"});
    struct dim3 block = first->binding->block[0] ? draw_shape(first, first->binding->block) : (struct dim3){0};
    block = !block.x && guess ? guess->result.block : block;
    trace_variant(survey, variant, starts && is_met ? block : (struct dim3){0}, is_met);
}

static uint64_t binding_hash(const struct binding *binding)
{
    uint64_t hash = pair_key(binding->condition, binding->dynamic_shared);
    vec_each (node, &binding->exprs.nodes)
        hash = hash_number(hash_number(hash, pair_key(node->a, node->b)) ^ pair_key(node->c, node->kind), node->number);
    for (unsigned axis = 0; axis < AXES; axis++)
        hash = hash_number(hash ^ binding->cluster[axis], pair_key(binding->block[axis], binding->grid[axis]));
    for (uint32_t i = 0; i < binding->signature->uses.count; i++)
        hash = hash_number(hash, pair_key(binding->params[i].value, binding->params[i].buffer_bytes));
    return hash;
}

static bool says_anything(const struct launch *launch)
{
    return launch->block.x || launch->grid.x || launch->cluster.x || launch->has_dynamic_shared ||
           launch->param_count || launch->promise_count;
}

/* Returns whether any site was checked. While the user's words only narrow the sites, they may rule one out. */
static bool check_sites(struct survey *survey, enum precedence precedence)
{
    const struct lint_options *options = survey->options;
    struct map seen = {0};
    bool has_checked = false;
    for (uint32_t i = 0; i < options->sites.all.count || !i; i++) {
        const struct launch_site *site = options->sites.all.count ? options->sites.all.items[i] : NULL;
        const struct binding *binding =
            binding_make(survey->arena, &survey->use->signature, site, &options->launch, precedence);
        if ((*map_slot(survey->arena, &seen, binding_hash(binding)))++)
            continue;
        survey->drawing_budget += DRAWING_BUDGET / 8;
        variant_list variants = draw_variants(survey->arena, binding, &survey->drawing_budget);
        vec_each (variant, &variants)
            check_variant(survey, variant, true);
        has_checked |= variants.count != 0;
        if (variants.count || precedence == USER_NARROWS_SITE)
            continue;
        struct draw unchecked = draw_unchecked(survey->arena, binding);
        check_variant(survey,
                      &(struct variant){.draws = {arena_copy(survey->arena, &unchecked, 1, sizeof unchecked), 1, 1}},
                      false);
        if (options->launch.promise_count)
            tally_unchecked(&survey->tally, (struct unchecked){"no values were found that keep all the promises"});
    }
    return has_checked;
}

/* The last of several launches that share a range is not short. A launch of one block may only warm the device up. */
static void report_short_launches(struct survey *survey)
{
    vec_each (launch, &survey->short_launches) {
        const struct reach *reach = launch->reach;
        const struct launch_site *site = reach->draw->binding->site;
        bool is_shared = false;
        vec_each (full, &survey->full_launches)
            is_shared |= *full != reach->draw->binding &&
                         (reach->shortfall.has_offset || (*full)->site->place.line == site->place.line ||
                          reach->grid.x * reach->grid.y * reach->grid.z == 1 || binding_has_offset(*full));
        if (!is_shared && !(reach->shortfall.has_offset && (!site || survey->options->sites.may_be_others)))
            tally_fault(&survey->tally, launch->fault, reach->draw);
    }
}

/* What the search finds with no site to go by is conditional, if there are launches that were not seen. */
static void check_unseen_launches(struct survey *survey)
{
    bool is_alone = !survey->searches.count;
    const struct search_made *made = search(survey, (struct concrete_launch){survey->options->launch}, UINT64_MAX);
    if (!made) {
        tally_unchecked(&survey->tally, (struct unchecked){"more launches than the budget allows"});
        return;
    }
    vec_each (fault, &made->result.diagnostics)
        if (is_alone || is_fault(fault))
            tally_fault(&survey->tally,
                        (struct tallied){*fault, fault, made->number, is_alone ? NO_ASSUMPTION : ASSUME_OTHER_LAUNCH},
                        NULL);
    vec_each (proviso, &made->result.provisos)
        tally_proviso(&survey->tally, *proviso);
    if (is_alone)
        take_gaps(survey, &made->result);
}

struct lint_result lint_launches(const struct facts *facts, const struct lint_options *options,
                                 launch_linter *lint_launch)
{
    const struct kernel *kernel = facts->kernel;
    bool is_given = says_anything(&options->launch);
    if (!kernel->function->is_entry || (!options->sites.all.count && !is_given))
        return lint_launch(facts, options);
    struct survey survey = {kernel->arena,
                            facts,
                            options,
                            lint_launch,
                            find_launch_use(facts),
                            {kernel->arena, kernel->module},
                            .drawing_budget = DRAWING_BUDGET,
                            .tracing_budget = TRACING_BUDGET};
    if (!is_given || !options->sites.all.count || !check_sites(&survey, USER_NARROWS_SITE))
        check_sites(&survey, USER_OVERRIDES_SITE);
    report_short_launches(&survey);
    if (!survey.searches.count || (options->sites.all.count && options->sites.may_be_others))
        check_unseen_launches(&survey);
    survey.tally.result.proved &= ~survey.unproved;
    return tally_close(&survey.tally, options->rules);
}
