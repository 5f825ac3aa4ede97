#include "analysis/facts/waits.h"

#include "analysis/facts/uses.h"
#include "analysis/ir/control.h"
#include "analysis/ir/walk.h"

enum { MAX_POLL_BLOCKS = 256 };

struct survey {
    const struct facts *facts;
    const struct kernel *kernel;
    struct waits *waits;
};

static bool sees_fresh_words(const struct access *access)
{
    return access->order != ORDER_WEAK ||
           (access->kind == ACCESS_READ && access->queue == QUEUE_NONE &&
            mnemonic_has(access->op->mnemonic, MOD_BYPASS_L1) && !mnemonic_has(access->op->mnemonic, MOD_NC));
}

static bool awaits_change(const struct kernel *kernel, const struct access *access, const struct loop *loop)
{
    bool is_bare_reread = loop->header == loop->last && kernel->blocks[loop->header].ops.count == 1 &&
                          !loop_contains(loop, value_block(kernel, access->address));
    return sees_fresh_words(access) || access->kind == ACCESS_MBARRIER || is_bare_reread;
}

/* A polled word can pass through shared memory to the rest of the block, or under -G through a stack slot. */
static void walk_through_slot(const struct survey *survey, struct walk *walk, const struct access *load,
                              const struct loop *loop)
{
    for (block_id block = loop->header; block <= loop->last && block - loop->header < MAX_POLL_BLOCKS; block++) {
        struct op_span ops = block_ops(survey->kernel, block);
        vec_each (op, &ops) {
            const struct access *store = op_access(survey->facts, op);
            if (store && store->kind == ACCESS_WRITE && store->address == load->address)
                walk_add_all(walk, store->data);
        }
    }
}

/* Marks the polls of a loop that feed a value, or with no loop all such loads in a space. True if there are any. */
static bool mark_polls(struct survey *survey, value_id value, const struct loop *loop, enum space space)
{
    const struct kernel *kernel = survey->kernel;
    struct walk walk;
    walk_start(&walk, value);
    bool found = false;
    walk_each (id, &walk) {
        if (!(depends_on(survey->facts, id) & DEPENDS_ON_MEMORY) || !loop_contains(loop, value_block(kernel, id)))
            continue;
        const struct op *op = value_op(kernel, id);
        const struct access *access = op ? op_access(survey->facts, op) : NULL;
        if (access && loop &&
            (access->space == SPACE_LOCAL || (access->space == SPACE_SHARED && !awaits_change(kernel, access, loop)))) {
            walk_through_slot(survey, &walk, access, loop);
        } else if (access &&
                   (loop ? awaits_change(kernel, access, loop)
                         : access->kind == ACCESS_READ &&
                               (access->space == space || access->space == SPACE_GENERIC || space == SPACE_GENERIC))) {
            survey->waits->polls[op_id(kernel, op)] = POLL;
            found = true;
            if (loop)
                survey->waits->loops[loop->id].polls_shared |= may_be_shared(access);
        }
        bool is_vote = op && (op->effect == EFFECT_COLLECTIVE || op->effect == EFFECT_BARRIER);
        walk_add_all(&walk, is_vote ? op->inputs : value_inputs(&kernel->values, id));
    }
    return found;
}

/* Anything more than trying a lock, and telling the block how that went. */
static bool is_work(const struct survey *survey, const struct op *op)
{
    const struct access *access = op_access(survey->facts, op);
    if (!access || !access_writes(access) || op->effect >= EFFECT_MBARRIER)
        return op->effect >= EFFECT_MBARRIER;
    bool tells_block = may_be_shared(access) && !depends_on(survey->facts, access->address);
    return access->space != SPACE_LOCAL && !tells_block && !survey->waits->is_lock[op_id(survey->kernel, op)];
}

static void describe_loops(struct survey *survey)
{
    const struct kernel *kernel = survey->kernel;
    struct loop_traits *traits = survey->waits->loops;
    bool *has_barrier = arena_array(kernel->arena, bool, kernel->loops.count);
    bool *does_work = arena_array(kernel->arena, bool, kernel->loops.count);
    vec_each (op, &kernel->ops) {
        const struct access *access = op_access(survey->facts, op);
        bool is_barrier = op->effect == EFFECT_BARRIER || op->effect == EFFECT_CLUSTER_BARRIER;
        for (const struct loop *loop = block_loop(kernel, op->block); loop; loop = loop->parent) {
            has_barrier[loop->id] |= is_barrier;
            does_work[loop->id] |= is_work(survey, op);
            traits[loop->id].synchronises |= is_barrier || (op->effect >= EFFECT_MBARRIER);
            traits[loop->id].writes_shared |= access && may_be_shared(access) && access_writes(access);
        }
    }
    for (block_id block = 0; block < kernel->cfg.count; block++) {
        value_id selector = kernel->blocks[block].selector;
        const struct loop *inner = block_loop(kernel, block);
        vec_each (successor, &kernel->cfg.successors[block]) {
            if (kernel->blocks[*successor].doomed || loop_contains(inner, *successor))
                continue;
            for (const struct loop *loop = inner; !loop_contains(loop, *successor); loop = loop->parent)
                traits[loop->id].steerable |= (depends_on(survey->facts, selector) & STEERABLE) != 0;
            traits[inner->id].tests_at_top =
                block == inner->header && block != inner->last && !kernel->blocks[block].ops.count;
            /* A whole block can wait too, if one thread looks and a barrier tells the rest. */
            traits[inner->id].polls |=
                !(has_barrier[inner->id] && does_work[inner->id]) && mark_polls(survey, selector, inner, SPACE_GENERIC);
        }
    }
}

static value_id array_or_address(const struct access *access)
{
    return access->space == SPACE_GLOBAL && access->root ? access->root : access->address;
}

/*
 * Compilers peel the first test off a polling loop, the reader of a sequence lock takes its data inside one, and a
 * volatile store can release a lock.
 */
static void mark_partners_of_polls(struct survey *survey)
{
    const struct kernel *kernel = survey->kernel;
    enum poll *polls = survey->waits->polls;
    struct map addresses = {0}, arrays = {0};
    vec_each (access, &survey->facts->accesses) {
        if (!polls[op_id(kernel, access->op)] || !sees_fresh_words(access))
            continue;
        *map_slot(kernel->arena, &addresses, access->address) = true;
        *map_slot(kernel->arena, &arrays, access->kind == ACCESS_READ ? array_or_address(access) : access->address) =
            true;
    }
    vec_each (access, &survey->facts->accesses) {
        const struct loop *loop = block_loop(kernel, access->op->block);
        if (access->kind == ACCESS_READ && sees_fresh_words(access))
            polls[op_id(kernel, access->op)] |=
                map_get(&arrays, array_or_address(access)) || (loop && survey->waits->loops[loop->id].polls);
        else if (access->kind == ACCESS_WRITE && sees_fresh_words(access))
            polls[op_id(kernel, access->op)] |= map_get(&addresses, access->address) != 0;
    }
}

/* Whether the loop's length follows the counter of the loop around it, as that of a loop which tops up a ring does. */
static bool follows_outer_counter(const struct kernel *kernel, const struct loop *loop)
{
    struct walk walk;
    walk_start(&walk, NO_VALUE);
    vec_each (block, &kernel->controllers[loop->header])
        if (loop_contains(loop, *block))
            walk_add(&walk, kernel->blocks[*block].selector);
    walk_each (id, &walk) {
        if (carrying_loop(kernel, id) == loop->parent)
            return true;
        if (value_is_operation(kernel_value(kernel, id)))
            walk_add_all(&walk, value_inputs(&kernel->values, id));
    }
    return false;
}

static void find_rings(struct survey *survey)
{
    struct loop_traits *traits = survey->waits->loops;
    vec_each (loop, &survey->kernel->loops) {
        traits[loop->id].is_ring = traits[loop->id].synchronises && !traits[loop->id].polls;
        if (traits[loop->id].is_ring && traits[loop->id].steerable && loop->parent &&
            !follows_outer_counter(survey->kernel, loop))
            traits[loop->parent->id].is_ring = false;
    }
}

/* `if (x < *least)` before an `atomicMin` or a lock only saves work, and is right whatever the load sees. */
static void mark_tests_before(struct survey *survey, const struct access *atomic)
{
    /* A count is not right whatever the load sees, unless the test is made again on its result. */
    enum mode mode = atomic->op->mnemonic->mode;
    if ((mode == MODE_ADD || mode == MODE_INC || mode == MODE_DEC) &&
        !(op_fate(uses_of(survey->facts), atomic->op) & USE_DECIDES))
        return;
    struct ids controllers = all_controllers(survey->kernel, atomic->op->block);
    struct walk walk;
    walk_start(&walk, atomic->op->guard);
    vec_each (block, &controllers)
        walk_add(&walk, survey->kernel->blocks[*block].selector);
    walk_each (id, &walk) {
        const struct op *op = value_op(survey->kernel, id);
        const struct access *load = op ? op_access(survey->facts, op) : NULL;
        bool is_before_lock =
            load && survey->waits->is_lock[op_id(survey->kernel, atomic->op)] && sees_fresh_words(load);
        if (load && load->kind == ACCESS_READ && (load->address == atomic->address || is_before_lock) &&
            !survey->waits->polls[op_id(survey->kernel, op)])
            survey->waits->polls[op_id(survey->kernel, op)] = sees_fresh_words(load) ? POLL : POLL_AS_GUARD;
        if (depends_on(survey->facts, id) & DEPENDS_ON_MEMORY)
            walk_add_all(&walk, value_inputs(&survey->kernel->values, id));
    }
}

static void find_locks(struct survey *survey)
{
    const struct accesses *accesses = &survey->facts->accesses;
    struct map released = {0};
    for (const struct access *access = accesses->items + accesses->count; access-- != accesses->items;) {
        if (access->op->mnemonic->mode == MODE_CAS)
            survey->waits->is_lock[op_id(survey->kernel, access->op)] = map_get(&released, access->address);
        else if (access_writes(access) && access_is_strong(access))
            *map_slot(survey->kernel->arena, &released, access->address) = true;
    }
}

struct waits find_waits(const struct facts *facts)
{
    const struct kernel *kernel = facts->kernel;
    struct waits waits = {arena_array(kernel->arena, enum poll, kernel->ops.count),
                          arena_array(kernel->arena, bool, kernel->ops.count),
                          arena_array(kernel->arena, struct loop_traits, kernel->loops.count)};
    struct survey survey = {facts, kernel, &waits};
    if (facts->kernel->uses[OP_ATOM])
        find_locks(&survey);
    describe_loops(&survey);
    mark_partners_of_polls(&survey);
    find_rings(&survey);
    struct map loaded = {0};
    vec_each (access, &facts->accesses) {
        if (access->op->mnemonic->mode == MODE_CAS && access->data.count)
            mark_polls(&survey, access->data.items[0], NULL, access->space);
        if (access->kind == ACCESS_READ && access->space == SPACE_GLOBAL)
            *map_slot(facts->kernel->arena, &loaded, access->address) = true;
        else if (access->kind == ACCESS_ATOMIC &&
                 (map_get(&loaded, access->address) || waits.is_lock[op_id(facts->kernel, access->op)]))
            mark_tests_before(&survey, access);
    }
    return waits;
}
