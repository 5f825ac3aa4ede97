#include "analysis/facts/merges.h"

#include "analysis/facts/linear.h"
#include "analysis/facts/locations.h"
#include "analysis/ir/walk.h"

enum { MAX_TRACED = 32 };

/* The load that `value` is, if that read the store's address. */
static const struct op *old_value(const struct facts *facts, const struct access *store, value_id value)
{
    const struct kernel *kernel = facts->kernel;
    const struct value *wrapped = kernel_value(kernel, value);
    if (wrapped->kind == VALUE_ZEXT || wrapped->kind == VALUE_SEXT || wrapped->kind == VALUE_EXTRACT)
        value = wrapped->args[0];
    const struct op *load = value_op(kernel, value);
    const struct access *access = load && load->effect == EFFECT_LOAD ? op_access(facts, load) : NULL;
    return access && same_address(kernel, access, store) ? load : NULL;
}

static bool is_sum(const struct kernel *kernel, value_id id)
{
    const struct value *value = kernel_value(kernel, id);
    return value->kind == VALUE_ADD || value->kind == VALUE_SUB || value->kind == VALUE_OR ||
           value->kind == VALUE_XOR ||
           (value_is_opaque(value) && value_site(kernel, id)->insn->mnemonic->opcode == OP_ADD);
}

/* The right operand with which an operation returns its left one. */
enum neutral { NEUTRAL_NONE, NEUTRAL_ZERO, NEUTRAL_ONE, NEUTRAL_FLOAT_ONE, NEUTRAL_ALL_ONES };

struct merge_search {
    const struct facts *facts;
    const struct access *store;
    unsigned fuel;
};

static enum neutral neutral_of(const struct kernel *kernel, value_id id)
{
    switch (kernel_value(kernel, id)->kind) {
    case VALUE_SHL:
    case VALUE_SHR_U:
    case VALUE_SHR_S:
    case VALUE_FLOAT_SUB: return NEUTRAL_ZERO;
    case VALUE_MUL:
    case VALUE_DIV_U:
    case VALUE_DIV_S: return NEUTRAL_ONE;
    case VALUE_FLOAT_MUL: return NEUTRAL_FLOAT_ONE;
    case VALUE_AND: return NEUTRAL_ALL_ONES;
    default: return is_sum(kernel, id) ? NEUTRAL_ZERO : NEUTRAL_NONE;
    }
}

static bool is_conversion(const struct kernel *kernel, value_id id)
{
    return value_is_opaque(kernel_value(kernel, id)) && value_site(kernel, id)->insn->mnemonic->opcode == OP_CVT;
}

static bool is_neutral(const struct kernel *kernel, value_id id, enum neutral neutral)
{
    const struct value *value = kernel_value(kernel, id);
    uint64_t float_one = value->bits == 64 ? 0x3ff0000000000000 : value->bits == 32 ? 0x3f800000 : 0x3c00;
    uint64_t numbers[] = {[NEUTRAL_ONE] = 1, [NEUTRAL_FLOAT_ONE] = float_one, [NEUTRAL_ALL_ONES] = UINT64_MAX};
    if (neutral == NEUTRAL_ZERO && is_conversion(kernel, id))
        id = value->args[0];
    /* `sorted &= a <= b` keeps a flag with a 1. */
    return value_is_constant(&kernel->values, id, numbers[neutral]) ||
           (neutral == NEUTRAL_ALL_ONES && value_is_constant(&kernel->values, id, 1));
}

static unsigned variety_of(const struct facts *facts, value_id condition)
{
    dependence_set set = depends_on(facts, condition);
    return 2 * uniformity_of(set) + ((set & DEPENDS_ON_MEMORY) != 0);
}

/* Of two choices on the way to the old value, the one on which threads are likelier to differ. */
static struct merge with_choice(const struct facts *facts, struct merge inner, struct merge outer)
{
    bool keeps_inner =
        inner.choice && (!outer.choice || variety_of(facts, inner.condition) > variety_of(facts, outer.condition));
    return keeps_inner ? inner : (struct merge){inner.load, outer.condition, outer.choice};
}

static struct merge choice_at(const struct kernel *kernel, block_id block)
{
    value_id selector = kernel->blocks[block].selector;
    return (struct merge){NULL, selector, selector ? block_branch(kernel, block) : NULL};
}

/* The choice by which a select or a phi passes over `kept`. A loop's own phi makes none. */
static struct merge choice_of(const struct facts *facts, value_id id, value_id kept)
{
    const struct kernel *kernel = facts->kernel;
    const struct value *value = kernel_value(kernel, id);
    if (value->kind == VALUE_SELECT)
        return (struct merge){NULL, value->args[0], value_site(kernel, id)};
    if (carrying_loop(kernel, id))
        return (struct merge){0};
    block_id fork = kernel->dominators.tree.parent[value->phi.block];
    struct merge choice = choice_at(kernel, fork);
    struct ids inputs = value_inputs(&kernel->values, id);
    for (uint32_t i = 0; i < inputs.count && i < MAX_TRACED; i++) {
        block_id way = kernel->cfg.predecessors[value->phi.block].items[i];
        if (!kernel->blocks[way].selector && kernel->controllers[way].count)
            way = *vec_last(&kernel->controllers[way]);
        if (inputs.items[i] != kept && way > fork)
            choice = with_choice(facts, choice_at(kernel, way), choice);
    }
    return choice;
}

static bool is_choice(const struct value *value)
{
    return value->kind == VALUE_SELECT || value->kind == VALUE_PHI;
}

/* As a sum does, which is still 0 if its loop is skipped. That is an accumulator's start, and no thread's choice. */
static bool follows_loop(const struct kernel *kernel, const struct value *value)
{
    if (value->kind != VALUE_PHI)
        return false;
    block_id fork = kernel->dominators.tree.parent[value->phi.block];
    for (block_id block = fork + 1; block < value->phi.block && block <= fork + MAX_TRACED; block++)
        if (block_loop(kernel, block) && block_loop(kernel, block)->header == block)
            return true;
    return false;
}

/* The choice by which a value is neutral for some threads, as in `mine ? x : 0` or `mine * x`. It has no load. */
/* NOLINTNEXTLINE(misc-no-recursion): `fuel` bounds it */
static struct merge find_neutral(struct merge_search *search, value_id id, enum neutral neutral)
{
    const struct kernel *kernel = search->facts->kernel;
    const struct value *value = kernel_value(kernel, id);
    struct merge found = {0};
    if (!search->fuel || !neutral || value->kind == VALUE_CONSTANT)
        return found;
    search->fuel--;
    if (value->bits == 1)
        return (struct merge){NULL, id, value_site(kernel, id)};
    bool keeps_zero = value->kind == VALUE_MUL || value->kind == VALUE_FLOAT_MUL || value->kind == VALUE_AND ||
                      value->kind == VALUE_ZEXT || value->kind == VALUE_SEXT || is_conversion(kernel, id);
    struct ids inputs = is_choice(value) ? copied_values(kernel, id) : value_inputs(&kernel->values, id);
    if (carrying_loop(kernel, id) || follows_loop(kernel, value) ||
        (!is_choice(value) && !(keeps_zero && neutral == NEUTRAL_ZERO)))
        return found;
    for (uint32_t i = 0; i < inputs.count && i < MAX_TRACED && !found.choice; i++)
        found = is_choice(value) && is_neutral(kernel, inputs.items[i], neutral)
                    ? choice_of(search->facts, id, inputs.items[i])
                    : find_neutral(search, inputs.items[i], neutral);
    return found;
}

/* The choice by which an operation returns the given operand as it is. */
static struct merge find_identity(struct merge_search *search, value_id id, uint32_t operand)
{
    const struct value *value = kernel_value(search->facts->kernel, id);
    if (value->kind == VALUE_FLOAT_FMA && operand == 2) {
        struct merge found = find_neutral(search, value->args[0], NEUTRAL_ZERO);
        return found.choice ? found : find_neutral(search, value->args[1], NEUTRAL_ZERO);
    }
    if (value->args[2] || (operand && !operations[value->kind].commutative))
        return (struct merge){0};
    return find_neutral(search, value->args[!operand], neutral_of(search->facts->kernel, id));
}

/* What a value is a copy of. A `bool` that becomes a predicate and a number again is one too. */
static value_id without_conversion(const struct kernel *kernel, value_id id)
{
    const struct values *values = &kernel->values;
    const struct value *value = kernel_value(kernel, id);
    bool negated;
    const struct value *test = kernel_value(kernel, value_split_not(values, id, &negated));
    if (negated && test->kind == VALUE_EQ && value_is_constant(values, test->args[1], 0))
        return test->args[0];
    bool is_flag = value->kind == VALUE_SELECT && value_is_constant(values, value->args[1], 1) &&
                   value_is_constant(values, value->args[2], 0);
    return is_flag || value->kind == VALUE_ZEXT || value->kind == VALUE_SEXT || value->kind == VALUE_EXTRACT
               ? value->args[0]
               : NO_VALUE;
}

/* How a value can be the old one. It has a load and no choice if it always is. */
/* NOLINTNEXTLINE(misc-no-recursion): `fuel` bounds it */
static struct merge find_old(struct merge_search *search, value_id id)
{
    const struct kernel *kernel = search->facts->kernel;
    const struct value *value = kernel_value(kernel, id);
    struct merge none = {0};
    if (!search->fuel || !value->anchor)
        return none;
    search->fuel--;
    if (value->kind == VALUE_RESULT)
        return (struct merge){old_value(search->facts, search->store, id)};
    if (without_conversion(kernel, id))
        return find_old(search, without_conversion(kernel, id));

    struct ids inputs = is_choice(value) ? copied_values(kernel, id) : value_inputs(&kernel->values, id);
    for (uint32_t i = 0; i < inputs.count && i < MAX_TRACED; i++) {
        struct merge choice =
            is_choice(value) ? choice_of(search->facts, id, inputs.items[i]) : find_identity(search, id, i);
        /* What a loop carries round may be from a trip with another address. */
        bool is_in_reach = inputs.items[i] < id && (choice.choice || is_choice(value));
        struct merge inner = is_in_reach ? find_old(search, inputs.items[i]) : none;
        if (inner.load)
            return with_choice(search->facts, inner, choice);
    }
    return none;
}

static struct merge search_for_merge(const struct facts *facts, const struct access *store)
{
    for (uint32_t i = 0; i < store->data.count; i++) {
        struct merge_search search = {facts, store, 2 * MAX_TRACED};
        struct merge merge = find_old(&search, store->data.items[i]);
        if (merge.load && merge.choice)
            return merge;
    }
    return (struct merge){0};
}

struct merge find_merge(const struct facts *facts, const struct access *store)
{
    struct arena *arena = facts->kernel->arena;
    if (store->kind != ACCESS_WRITE)
        return (struct merge){0};
    if (!facts->on_demand->merges)
        facts->on_demand->merges = arena_array(arena, const struct merge *, facts->accesses.count);
    const struct merge **known = &facts->on_demand->merges[access_id(facts, store)];
    if (!*known) {
        struct merge merge = search_for_merge(facts, store);
        *known = arena_copy(arena, &merge, 1, sizeof merge);
    }
    return **known;
}

/* `min(i, n - 1)`, `i % n` or `i < n ? i : 0`, where the merge goes by `i < n`. */
static bool clamps(const struct kernel *kernel, const struct value *value, value_id predicate)
{
    const struct value *test = kernel_value(kernel, predicate);
    bool negated;
    if (value->kind == VALUE_SELECT)
        return value_split_not(&kernel->values, value->args[0], &negated) == predicate;
    bool limits = (value->kind >= VALUE_REM_U && value->kind <= VALUE_MAX_S);
    for (unsigned i = 0; i < 4 && limits && (test->kind == VALUE_LT_U || test->kind == VALUE_LT_S); i++)
        if (value->args[i / 2] == test->args[i % 2] && kernel_value(kernel, test->args[i % 2])->kind != VALUE_PARAM)
            return true;
    return false;
}

bool gathers_bystanders(const struct facts *facts, const struct access *store, value_id condition)
{
    const struct kernel *kernel = facts->kernel;
    if (!(depends_on(facts, store->address) & IN_CTA))
        return (depends_on(facts, condition) & IN_CTA) != 0;
    bool negated;
    value_id predicate = value_split_not(&kernel->values, condition, &negated);
    struct walk walk;
    walk_start(&walk, store->address);
    walk_each (id, &walk) {
        if (clamps(kernel, kernel_value(kernel, id), predicate))
            return true;
        walk_add_all(&walk, value_inputs(&kernel->values, id));
    }
    return false;
}

/* The values near `start` that it is computed from, itself included. Phis and results end the search. */
static uint32_t trace(const struct kernel *kernel, value_id start, value_id found[MAX_TRACED])
{
    uint32_t count = 0;
    found[count++] = start;
    for (uint32_t next = 0; next < count; next++) {
        struct ids inputs = value_inputs(&kernel->values, found[next]);
        for (uint32_t i = 0;
             i < inputs.count && count < MAX_TRACED && value_is_operation(kernel_value(kernel, found[next])); i++)
            found[count++] = inputs.items[i];
    }
    return count;
}

const struct op *updated_load(const struct facts *facts, const struct access *store)
{
    value_id found[MAX_TRACED];
    uint32_t count =
        store->kind == ACCESS_WRITE && store->data.count ? trace(facts->kernel, store->data.items[0], found) : 0;
    for (uint32_t i = 0; i < count; i++)
        if (old_value(facts, store, found[i]))
            return old_value(facts, store, found[i]);
    return NULL;
}

static bool is_choice_of_data(const struct facts *facts, value_id id)
{
    const struct kernel *kernel = facts->kernel;
    const struct value *value = kernel_value(kernel, id);
    dependence_set choosing = value->kind == VALUE_SELECT ? depends_on(facts, value->args[0]) : 0;
    if (value->kind == VALUE_PHI)
        vec_each (way, &kernel->cfg.predecessors[value->phi.block])
            choosing |= depends_on(facts, kernel->blocks[*way].selector);
    return choosing & DEPENDS_ON_MEMORY && uniformity_of(choosing) > UNIFORM_IN_BLOCK;
}

bool stores_choice_of_data(const struct facts *facts, const struct access *store)
{
    vec_each (data, &store->data) {
        struct ids terms =
            is_sum(facts->kernel, *data) ? value_inputs(&facts->kernel->values, *data) : (struct ids){data, 1};
        vec_each (term, &terms)
            if (is_choice_of_data(facts, *term))
                return true;
    }
    return false;
}

static bool is_row_index(const struct value *value)
{
    return value->kind == VALUE_SPECIAL && value->special.which == SPECIAL_TID && value->special.component;
}

bool varies_apart_from(const struct facts *facts, value_id value, const struct op *load, enum uniformity within)
{
    const struct kernel *kernel = facts->kernel;
    /* Threads that load one word agree on it, even if that is a race of its own. A row's word serves its whole warp. */
    struct walk values, addresses;
    walk_start(&values, value);
    walk_start(&addresses, NO_VALUE);
    for (struct walk *walk = &values; walk; walk = walk == &values ? &addresses : NULL) {
        walk_each (id, walk) {
            const struct value *each = kernel_value(kernel, id);
            if (uniformity_of(depends_on(facts, id)) <= within || value_op(kernel, id) == load ||
                (walk == &addresses && within == UNIFORM_IN_WARP && is_row_index(each)))
                continue;
            const struct access *read = value_read(facts, id);
            if (read && read->kind == ACCESS_READ && read->space != SPACE_LOCAL)
                walk_add(&addresses, read->address);
            else if (each->kind != VALUE_PHI && !value_is_operation(each))
                return true;
            walk_add_all(walk, value_inputs(&kernel->values, id));
            if (each->kind == VALUE_PHI && !carrying_loop(kernel, id))
                walk_add(walk, choice_of(facts, id, NO_VALUE).condition);
        }
    }
    return false;
}

bool picks_by_index(const struct facts *facts, const struct access *store)
{
    dependence_set set = depends_on(facts, find_merge(facts, store).condition);
    return set & DEPENDS_ON_LANE && !(set & (DEPENDS_ON_MEMORY | DEPENDS_ON_PARAMETER));
}
