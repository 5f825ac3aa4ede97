#include "analysis/rules/advice.h"

#include "analysis/ir/insertion.h"

/* Each try is a new analysis of the kernel. */
enum { MOST_TRIES_FOR_A_RACE = 6, MOST_TRIES = 16, MOST_BRANCHES_ABOVE = 2, MOST_STEPS_SPENT = 4000000 };

/* A race that wants advice. */
struct advised_race {
    uint32_t diagnostic;
    const struct fault *race;
    enum uniformity needed;
};

/* A barrier that has been tried. */
struct tried_place {
    struct insertion where;
    enum uniformity reach;
    bool *mends; /* by advised race */
    uint32_t mended;
};

struct adviser {
    struct lint *lint;
    VEC(struct tried_place) tries;
    uint64_t steps;
};

typedef VEC(struct insertion) insertion_list;

void advise_barrier(struct lint *lint, struct diagnostic *diagnostic, const struct fault *race, enum uniformity needed)
{
    if (is_within_one_access(race)) {
        diagnostic->help = "let one thread store, give each thread its own element, or use an atomic";
        return;
    }
    diagnostic->help = needed == UNIFORM_IN_WARP
                           ? "put __syncwarp(mask) between the two, with the mask of the lanes that get there"
                           : "put __syncthreads() between the two where the whole block gets to it, which may mean "
                             "splitting a statement or a branch";
    struct advised_race advised = {(uint32_t)(diagnostic - lint->diagnostics.items), race, needed};
    vec_push(lint->arena, &lint->advised_races, advised);
}

static struct insn barrier_for(struct arena *arena, enum uniformity reach)
{
    struct mnemonic *mnemonic = arena_new(arena, struct mnemonic);
    decode_mnemonic(mnemonic, reach == UNIFORM_IN_WARP ? "bar.warp.sync" : "bar.sync");
    struct operand operand = {OPERAND_CONSTANT, .value = reach == UNIFORM_IN_WARP ? UINT32_MAX : 0};
    return (struct insn){mnemonic, arena_copy(arena, &operand, 1, sizeof operand), .operand_count = 1};
}

static bool is_same_place(const struct module *module, const struct site *a, const struct site *b)
{
    return a && b && shared_depth(module, a, b) == site_depth(module, a);
}

static bool shows_race(const struct module *module, const struct conviction *convictions, uint32_t count,
                       const struct fault *race)
{
    for (uint32_t i = 0; i < count; i++) {
        const struct fault *fault = &convictions[i].fault;
        if (is_race(fault) && fault->race.harm != HARM_SAME_VALUE &&
            is_same_place(module, race->op->site, fault->op->site) &&
            is_same_place(module, race->other->site, fault->other->site))
            return true;
    }
    return false;
}

/* Silence counts only where the runs came by. */
static bool is_mended(const struct module *module, const struct evidence *evidence, const struct ledger *ledger,
                      const struct fault *race)
{
    vec_each (obligation, &ledger->obligations)
        if (obligation->state == STATE_OPEN && obligation->kind == OBLIGATION_RACE &&
            (is_same_place(module, race->op->site, obligation->site) ||
             is_same_place(module, race->other->site, obligation->site)))
            return false;
    return !shows_race(module, evidence->convictions.items, evidence->convictions.count, race) &&
           !shows_race(module, evidence->excused.items, evidence->excused.count, race);
}

static uint32_t count_other_faults(const struct evidence *evidence)
{
    uint32_t count = 0;
    vec_each (conviction, &evidence->convictions)
        count += !is_race(&conviction->fault);
    return count;
}

static bool does_harm(const struct lint *lint, const struct evidence *evidence, const struct ledger *ledger,
                      const struct mnemonic *barrier)
{
    vec_each (obligation, &ledger->obligations)
        if (obligation->op && obligation->op->mnemonic == barrier && obligation->state > STATE_PROVED)
            return true;
    return count_other_faults(evidence) > count_other_faults(lint->evidence);
}

/* The block is that of the witness, so that no other guess can make the race go. */
static void try_barrier(struct adviser *adviser, const struct advised_race *advised, struct tried_place *tried)
{
    const struct lint *lint = adviser->lint;
    struct arena arena = {0};
    struct launch launch = lint->options->launch;
    launch.block = lint->diagnostics.items[advised->diagnostic].witness->block;
    struct insn barrier = barrier_for(&arena, tried->reach);
    const struct module *module = lint->kernel->module;
    const struct kernel *kernel =
        kernel_build(&arena, module, function_with(&arena, lint->kernel, tried->where, barrier), NULL);
    if (!kernel->refusal) {
        struct facts facts = find_facts(kernel);
        struct ledger *ledger = open_ledger(kernel, &facts, &launch);
        const struct evidence *evidence =
            gather_evidence(&facts, &launch, lint->arch, ledger, false, &(struct proof_options){0});
        adviser->steps += evidence->steps + kernel->sites.count;
        bool is_harmless = !does_harm(lint, evidence, ledger, barrier.mnemonic);
        for (uint32_t i = 0; is_harmless && i < lint->advised_races.count; i++) {
            const struct advised_race *each = &lint->advised_races.items[i];
            struct dim3 block = lint->diagnostics.items[each->diagnostic].witness->block;
            tried->mends[i] = block.x == launch.block.x && block.y == launch.block.y && block.z == launch.block.z &&
                              tried->reach <= each->needed && is_mended(module, evidence, ledger, each->race);
            tried->mended += tried->mends[i];
        }
    }
    arena_free(&arena);
}

/* At the line where its way parts from the other access's, and then one call further in. */
static void add_places(const struct lint *lint, insertion_list *places, const struct site *site,
                       const struct site *other, bool is_after)
{
    const struct module *module = lint->kernel->module;
    uint32_t count = site_depth(module, site), parting = shared_depth(module, site, other);
    for (uint32_t depth = parting < count ? parting : count - 1; depth < count && depth <= parting + 1; depth++)
        vec_push(lint->arena, places, (struct insertion){site, depth, is_after});
}

static bool is_converged(const struct lint *lint, block_id block, enum uniformity needed)
{
    return uniformity_of(lint->facts->dependences.of_block[block]) <= needed;
}

/* Dataflow only orders them: where data ends a loop, the whole block may well be together all the same. */
static insertion_list list_places(const struct lint *lint, const struct fault *race, enum uniformity needed)
{
    const struct kernel *kernel = lint->kernel;
    insertion_list places = {0};
    bool is_together = is_converged(lint, race->op->block, needed);
    if (is_together)
        add_places(lint, &places, race->op->site, race->other->site, false);
    block_id block = race->op->block;
    for (uint32_t found = 0; block && found < MOST_BRANCHES_ABOVE && !is_together;) {
        block = kernel->dominators.tree.parent[block];
        if (kernel->cfg.successors[block].count < 2 || !kernel->blocks[block].sites.count ||
            !is_converged(lint, block, needed))
            continue;
        add_places(lint, &places, block_branch(kernel, block), race->other->site, false);
        found++;
    }
    add_places(lint, &places, race->other->site, race->op->site, true);
    if (!is_together)
        add_places(lint, &places, race->op->site, race->other->site, false);
    return places;
}

static const struct tried_place *best_try(const struct adviser *adviser, uint32_t advised)
{
    const struct tried_place *best = NULL;
    vec_each (tried, &adviser->tries)
        if (tried->mends[advised] && (!best || tried->mended > best->mended))
            best = tried;
    return best;
}

static bool was_tried(const struct adviser *adviser, struct insertion where, enum uniformity reach)
{
    vec_each (tried, &adviser->tries)
        if (tried->reach == reach && tried->where.depth == where.depth && tried->where.is_after == where.is_after &&
            shared_depth(adviser->lint->kernel->module, tried->where.site, where.site) > where.depth)
            return true;
    return false;
}

static void try_place(struct adviser *adviser, const struct advised_race *advised, struct insertion where,
                      enum uniformity reach)
{
    struct lint *lint = adviser->lint;
    if (adviser->tries.count == MOST_TRIES || adviser->steps > MOST_STEPS_SPENT || was_tried(adviser, where, reach))
        return;
    struct tried_place tried = {where, reach, arena_array(lint->arena, bool, lint->advised_races.count)};
    try_barrier(adviser, advised, &tried);
    vec_push(lint->arena, &adviser->tries, tried);
}

static void seek_barrier(struct adviser *adviser, uint32_t index, enum uniformity reach)
{
    const struct advised_race *advised = &adviser->lint->advised_races.items[index];
    insertion_list places = list_places(adviser->lint, advised->race, reach);
    for (uint32_t i = 0; i < places.count && i < MOST_TRIES_FOR_A_RACE && !best_try(adviser, index); i++)
        try_place(adviser, advised, places.items[i], reach);
}

/* Races whose later accesses are in two arms can share a barrier after the last of their earlier ones. */
static void seek_common_barrier(struct adviser *adviser, uint32_t first, uint32_t second)
{
    const struct tried_place *one = best_try(adviser, first), *other = best_try(adviser, second);
    const struct advised_race *a = &adviser->lint->advised_races.items[first],
                              *b = &adviser->lint->advised_races.items[second];
    const struct advised_race *last = a->race->other > b->race->other ? a : b;
    if (!one || !other || one == other || last->race->other >= a->race->op || last->race->other >= b->race->op)
        return;
    enum uniformity reach = one->reach < other->reach ? one->reach : other->reach;
    insertion_list places = {0};
    add_places(adviser->lint, &places, last->race->other->site, last->race->op->site, true);
    try_place(adviser, last, places.items[0], reach);
}

void try_advice(struct lint *lint)
{
    static const char *const helps[2][2] = {{"add __syncthreads() before", "add __syncthreads() after"},
                                            {"add __syncwarp() before", "add __syncwarp() after"}};
    struct adviser adviser = {lint};
    for (uint32_t i = 0; i < lint->advised_races.count; i++) {
        const struct advised_race *advised = &lint->advised_races.items[i];
        if (!(lint->options->rules & rule_bit(lint->diagnostics.items[advised->diagnostic].rule)))
            continue;
        seek_barrier(&adviser, i, advised->needed);
        if (advised->needed == UNIFORM_IN_WARP)
            seek_barrier(&adviser, i, UNIFORM_IN_BLOCK);
    }
    for (uint32_t i = 1; i < lint->advised_races.count; i++)
        seek_common_barrier(&adviser, i - 1, i);
    for (uint32_t i = 0; i < lint->advised_races.count; i++) {
        const struct tried_place *tried = best_try(&adviser, i);
        if (!tried)
            continue;
        struct diagnostic *diagnostic = &lint->diagnostics.items[lint->advised_races.items[i].diagnostic];
        diagnostic->tried = (struct tried_barrier){helps[tried->reach == UNIFORM_IN_WARP][tried->where.is_after],
                                                   tried->where.site, tried->where.depth};
    }
}
