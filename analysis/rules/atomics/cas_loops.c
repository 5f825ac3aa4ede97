#include "analysis/rules/atomics/cas_loops.h"

#include "analysis/facts/conditions.h"
#include "analysis/facts/linear.h"
#include "analysis/facts/uses.h"
#include "analysis/ir/walk.h"
#include "analysis/rules/atomics/cas_paths.h"

/* Bytes and halves have no compare-and-swap of their own, so code swaps the word around them: `p & ~3`. */
static bool is_rounded_to(const struct kernel *kernel, const struct access *part, const struct access *word)
{
    const struct value *rounded = kernel_value(kernel, word->address);
    int64_t offset;
    return part->size < word->size && rounded->kind == VALUE_AND &&
           value_is_constant(&kernel->values, rounded->args[1], -(uint64_t)word->size) &&
           constant_difference(kernel, part->address, rounded->args[0], &offset) && !offset;
}

bool touches_swapped(struct lint *lint, const struct swap *swap, const struct access *access)
{
    const struct location *location = access ? location_of(lint->facts, access) : NULL;
    return location &&
           (location == swap->location || location == swap->alias || is_rounded_to(lint->kernel, access, swap->access));
}

/* A branch of the attempt that picks the new value goes into it. One ahead of the retry loop may be a mere hint. */
static void add_choice(const struct kernel *kernel, value_id id, struct walk *walk)
{
    const struct value *phi = kernel_value(kernel, id);
    if (phi->kind == VALUE_PHI && !carrying_loop(kernel, id))
        walk_add(walk, kernel->blocks[kernel->dominators.tree.parent[phi->phi.block]].selector);
}

/* What a loop brings from an earlier trip was read elsewhere, if the loop moves the address. */
static struct reads find_reads(struct lint *lint, const struct swap *swap, value_id value, bool through_addresses)
{
    const struct kernel *kernel = lint->kernel;
    struct reads reads = {0};
    struct walk walk;
    walk_start(&walk, value);
    walk_each (id, &walk) {
        const struct access *read = value_read(lint->facts, id);
        const struct op *op = value_op(kernel, id);
        const struct loop *loop = carrying_loop(kernel, id);
        if (through_addresses && loop_contains(swap->retry, value_block(kernel, id)))
            add_choice(kernel, id, &walk);
        if (touches_swapped(lint, swap, read))
            vec_push(lint->arena, &reads, read);
        else if (op && (op->effect == EFFECT_COLLECTIVE || (through_addresses && op->effect != EFFECT_ATOMIC)))
            walk_add_all(&walk, op->inputs);
        else if (kernel_value(kernel, id)->anchor && !(loop && changes_in(kernel, swap->access->address, loop)))
            walk_add_all(&walk, value_inputs(&kernel->values, id));
    }
    reads.partial = walk.truncated;
    return reads;
}

struct reads reads_behind(struct lint *lint, const struct swap *swap, value_id value)
{
    return find_reads(lint, swap, value, false);
}

bool reads_include(const struct reads *reads, const struct access *access)
{
    vec_each (read, reads)
        if (*read == access)
            return true;
    return false;
}

bool reads_overlap(const struct reads *a, const struct reads *b)
{
    vec_each (read, a)
        if (reads_include(b, *read))
            return true;
    return false;
}

bool reads_within(const struct reads *reads, const struct loop *loop)
{
    vec_each (read, reads)
        if (loop_contains(loop, (*read)->op->block))
            return true;
    return false;
}

/*
 * A loop that loads each attempt's expected value through another pointer shows that the two are one. So does any
 * such load in a listing, where the pointers come from outside.
 */
static const struct location *find_alias(struct lint *lint, const struct swap *swap)
{
    const struct kernel *kernel = lint->kernel;
    const struct access *own = swap->access;
    const struct loop *loop = block_loop(kernel, own->op->block);
    struct walk sources;
    find_sources(kernel, swap->expected, &sources);
    vec_each (source, &sources) {
        const struct access *load = value_read(lint->facts, *source);
        if (!load || load->kind != ACCESS_READ || load->size != own->size || (load->root && load->root == own->root) ||
            (load->space != own->space && !load->is_generic && !own->is_generic) || load->space == SPACE_LOCAL ||
            (root_variable(kernel, load->root) && root_variable(kernel, own->root)))
            continue;
        if (kernel->function->is_listing ||
            (loop && loop_contains(loop, load->op->block) && !changes_in(kernel, load->address, loop) &&
             !changes_in(kernel, own->address, loop) && retries_on_failure(kernel, own)))
            return location_of(lint->facts, load);
    }
    return NULL;
}

/* The operand of a conversion, or of taking a field of a word; else NO_VALUE. */
static value_id converted_value(const struct kernel *kernel, value_id id)
{
    const struct value *value = kernel_value(kernel, id);
    bool converts = value->kind == VALUE_EXTRACT || value->kind == VALUE_SHR_U || unpacked_whole(kernel, id) ||
                    (value->kind == VALUE_OPAQUE && value_site(kernel, id)->insn->mnemonic->opcode == OP_CVT);
    return converts ? value->args[0] : resized_value(kernel, id);
}

static bool is_view_of(const struct kernel *kernel, value_id view, value_id original)
{
    enum { MAX_CONVERSIONS = 4 };
    for (unsigned i = 0; view && i < MAX_CONVERSIONS; i++, view = converted_value(kernel, view))
        if (may_be_copy_of(kernel, view, original))
            return true;
    return false;
}

static bool is_half_of(const struct kernel *kernel, value_id half, value_id whole)
{
    struct ids halves = packed_halves(kernel, whole);
    return halves.count ? half == halves.items[0] || half == halves.items[1] : unpacked_whole(kernel, half) == whole;
}

/* As 0 is in `seen == 0 && !atomicCAS(p, seen, x)`. */
static bool is_known_to_be_expected(const struct kernel *kernel, const struct swap *swap, value_id other)
{
    struct conditions known = conditions_at(kernel, swap->access->op->block, swap->access->op->guard);
    vec_each (condition, &known) {
        const struct value *test = kernel_value(kernel, condition->predicate);
        if (condition->holds && test->kind == VALUE_EQ && test->args[test->args[0] == other] == swap->expected &&
            test->args[test->args[0] != other] == other)
            return true;
    }
    return false;
}

static void note_test(const struct kernel *kernel, struct swap *swap, value_id test, value_id other)
{
    bool floats = kernel_value(kernel, test)->kind == VALUE_FLOAT_EQ;
    bool is_half = is_half_of(kernel, other, swap->expected);
    if (floats && (is_half || is_view_of(kernel, other, swap->expected)))
        swap->float_test = test;
    else if (!floats &&
             (is_half || may_be_copy_of(kernel, other, swap->expected) || is_known_to_be_expected(kernel, swap, other)))
        swap->bits_test = test;
    else if (before_resizing(kernel, other) == before_resizing(kernel, swap->desired))
        swap->desired_test = test;
}

static void find_tests(struct lint *lint, struct swap *swap)
{
    const struct kernel *kernel = lint->kernel;
    const struct uses *uses = uses_of(lint->facts);
    struct walk views;
    walk_start(&views, swap->result);
    walk_each (view, &views) {
        vec_each (user, &uses->users[view]) {
            const struct value *value = kernel_value(kernel, *user);
            value_id other = value->args[value->args[0] == view];
            bool are_operands = view == swap->result ? other == swap->expected
                                                     : unpacked_whole(kernel, view) == swap->result &&
                                                           is_half_of(kernel, other, swap->expected);
            bool differs = (value->kind == VALUE_XOR || value->kind == VALUE_SUB) && are_operands;
            if (value->kind == VALUE_EQ || value->kind == VALUE_FLOAT_EQ || differs)
                note_test(kernel, swap, *user, other);
            else if (value->kind == VALUE_PHI || converted_value(kernel, *user) == view ||
                     (value->kind == VALUE_SELECT && value->args[0] != view))
                walk_add(&views, *user);
        }
    }
}

/* Swapping in a pointer publishes what was just stored behind it, as `node->next = top` is in a push. */
static void add_published_reads(struct lint *lint, struct swap *swap)
{
    enum { ACCESSES_EACH_SIDE = 16 };
    const struct kernel *kernel = lint->kernel;
    const struct accesses *all = &lint->facts->accesses;
    const struct loop *loop = block_loop(kernel, swap->access->op->block);
    uint32_t own = access_id(lint->facts, swap->access);
    for (uint32_t i = own > ACCESSES_EACH_SIDE ? own - ACCESSES_EACH_SIDE : 0;
         i < all->count && i < own + ACCESSES_EACH_SIDE; i++) {
        const struct access *store = &all->items[i];
        int64_t offset;
        if (!access_writes(store) || (i > own && !(loop && loop_contains(loop, store->op->block))) ||
            !constant_difference(kernel, store->address, swap->desired, &offset))
            continue;
        vec_each (element, &store->data) {
            struct reads reads = reads_behind(lint, swap, *element);
            vec_each (read, &reads)
                vec_push(lint->arena, &swap->behind_desired, *read);
        }
    }
}

/* False if the expected value was not read from the location. */
static bool describe(struct lint *lint, struct swap *swap)
{
    swap->behind_expected = reads_behind(lint, swap, swap->expected);
    if (!swap->behind_expected.count && (swap->alias = find_alias(lint, swap)))
        swap->behind_expected = reads_behind(lint, swap, swap->expected);
    if (!swap->behind_expected.count)
        return false;
    if (retries_on_failure(lint->kernel, swap->access))
        swap->retry = block_loop(lint->kernel, swap->access->op->block);
    struct reads operands = reads_behind(lint, swap, swap->desired);
    swap->modifies = swap->desired != swap->expected && reads_overlap(&operands, &swap->behind_expected);
    swap->behind_desired = find_reads(lint, swap, swap->desired, true);
    if (!swap->behind_desired.count && lint->facts->provenance[swap->desired].certainty != NOT_AN_ADDRESS)
        add_published_reads(lint, swap);
    find_tests(lint, swap);
    return true;
}

const struct swaps *swaps_of(struct lint *lint)
{
    if (lint->swaps)
        return lint->swaps;
    struct swaps *swaps = arena_new(lint->arena, struct swaps);
    lint->swaps = swaps;
    if (!lint->kernel->uses[OP_ATOM])
        return swaps;
    vec_each (access, &lint->facts->accesses) {
        if (!access_is_cas(access) || !kernel_value(lint->kernel, access->data.items[0])->anchor)
            continue;
        struct swap swap = {.access = access,
                            .expected = access->data.items[0],
                            .desired = access->data.items[1],
                            .result = access->op->results.first,
                            .location = location_of(lint->facts, access)};
        if (describe(lint, &swap))
            vec_push(lint->arena, &swaps->all, swap);
    }
    return swaps;
}

static bool orders_operands(const struct kernel *kernel, value_id id)
{
    const struct value *value = kernel_value(kernel, id);
    if (value_is_opaque(value)) {
        enum opcode opcode = value_site(kernel, id)->insn->mnemonic->opcode;
        return opcode == OP_MIN || opcode == OP_MAX || opcode == OP_SETP || opcode == OP_SET;
    }
    return value->kind == VALUE_LT_U || value->kind == VALUE_LT_S || value->kind == VALUE_FLOAT_LT ||
           (value->kind >= VALUE_MIN_U && value->kind <= VALUE_MAX_S);
}

static bool is_result_of_swap(const struct lint *lint, value_id id)
{
    value_id whole = unpacked_whole(lint->kernel, id);
    const struct access *read = value_read(lint->facts, before_resizing(lint->kernel, whole ? whole : id));
    return read && access_is_cas(read);
}

bool is_examined(struct lint *lint, value_id value)
{
    const struct uses *uses = uses_of(lint->facts);
    struct walk walk;
    walk_start(&walk, value);
    walk_each (id, &walk) {
        const struct value *user = kernel_value(lint->kernel, id);
        if (id == value || (user->kind != VALUE_EQ && user->kind != VALUE_FLOAT_EQ)) {
            if (id != value && orders_operands(lint->kernel, id))
                return true;
            walk_add_all(&walk, uses->users[id]);
        } else if (!is_result_of_swap(lint, user->args[0]) && !is_result_of_swap(lint, user->args[1])) {
            return true;
        }
    }
    return walk.truncated;
}

bool desired_is_bound(struct lint *lint, const struct swap *swap)
{
    struct ids users = uses_of(lint->facts)->users[swap->desired];
    for (uint32_t i = 0; i < users.count && i < MAX_WALK; i++) {
        if (!orders_operands(lint->kernel, users.items[i]))
            continue;
        struct reads compared = reads_behind(lint, swap, users.items[i]);
        if (swap->retry ? reads_within(&compared, swap->retry) : reads_overlap(&compared, &swap->behind_expected))
            return true;
    }
    return false;
}

bool desired_is_stale(struct lint *lint, const struct swap *swap)
{
    const struct reads *reads = &swap->behind_desired;
    return swap->retry && reads_within(&swap->behind_expected, swap->retry) && reads->count && !reads->partial &&
           !reads_within(reads, swap->retry) && !desired_is_bound(lint, swap);
}
