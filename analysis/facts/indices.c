#include "analysis/facts/indices.h"

#include "analysis/facts/conditions.h"
#include "analysis/facts/linear.h"
#include "analysis/facts/locations.h"
#include "analysis/facts/merges.h"
#include "analysis/ir/walk.h"

enum { MAX_DEPTH = 8, MANY = 1 << 20 };

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded */
static uint64_t count_values(const struct facts *facts, value_id id, unsigned depth)
{
    const struct value *value = kernel_value(facts->kernel, id);
    if (!(depends_on(facts, id) & IN_CTA))
        return 1;
    uint64_t most = least(bit_mask(value->bits), MANY - 1) + 1, combinations = 1;
    if (!value_is_operation(value) || value_is_opaque(value) || depth == MAX_DEPTH)
        return most;
    struct ids operands = value_inputs(&facts->kernel->values, id);
    vec_each (operand, &operands)
        combinations = least(combinations * count_values(facts, *operand, depth + 1), MANY);
    const struct value *second = kernel_value(facts->kernel, value->args[1]);
    if (second->kind == VALUE_CONSTANT && second->number < MANY) {
        if (value->kind == VALUE_AND)
            most = UINT64_C(1) << __builtin_popcountll(second->number);
        else if (value->kind == VALUE_REM_U || value->kind == VALUE_REM_S || value->kind == VALUE_MIN_U)
            most = second->number + (value->kind == VALUE_MIN_U);
        else if (value->kind == VALUE_SHR_U && second->number < value->bits)
            most = least(bit_mask(value->bits) >> second->number, MANY - 1) + 1;
    }
    return least(most, combinations);
}

uint64_t count_index_values(const struct facts *facts, const struct access *access)
{
    return count_values(facts, access->address, 0);
}

/* False if some differ between the threads of a block. */
static bool find_unknowns(const struct facts *facts, const struct access *access, struct walk *unknowns)
{
    struct walk walk;
    walk_start(&walk, access->address);
    walk_start(unknowns, NO_VALUE);
    walk_each (id, &walk) {
        if (!(depends_on(facts, id) & DEPENDS_ON_MEMORY))
            continue;
        if (value_is_operation(kernel_value(facts->kernel, id)))
            walk_add_all(&walk, value_inputs(&facts->kernel->values, id));
        else if (depends_on(facts, id) & IN_CTA)
            return false;
        else
            walk_add(unknowns, id);
    }
    return !walk.truncated;
}

bool share_their_unknowns(const struct facts *facts, const struct access *a, const struct access *b)
{
    struct walk first, second;
    if (!find_unknowns(facts, a, &first) || !find_unknowns(facts, b, &second) || first.count != second.count)
        return false;
    vec_each (id, &first)
        if (!walk_has(&second, *id))
            return false;
    return true;
}

static bool draws_ticket(const struct facts *facts, const struct access *access)
{
    return access->kind == ACCESS_ATOMIC && access->op->mnemonic->mode == MODE_ADD && access->space == SPACE_GLOBAL &&
           !(depends_on(facts, access->address) & ~DEPENDS_ON_PARAMETER) &&
           kernel_value(facts->kernel, access->data.items[0])->kind == VALUE_CONSTANT;
}

/* One thread draws the ticket, and hands it on by a shuffle or through a shared word. */
bool is_placed_by_ticket(const struct facts *facts, const struct access *access)
{
    const struct kernel *kernel = facts->kernel;
    bool has_ticket = false;
    struct walk walk;
    walk_start(&walk, access->address);
    walk_each (id, &walk) {
        const struct op *op = value_op(kernel, id);
        const struct access *read = value_read(facts, id);
        const struct variable *word = read && read->space == SPACE_SHARED ? root_variable(kernel, read->root) : NULL;
        if (!op) {
            walk_add_all(&walk, value_inputs(&kernel->values, id));
        } else if (op_opcode(op) == OP_SHFL) {
            walk_add(&walk, op_operand(op, 1));
        } else if (read && draws_ticket(facts, read)) {
            has_ticket = true;
        } else if (word && word->size == read->size && read->kind == ACCESS_READ) {
            struct neighbours near = accesses_near(location_of(facts, read), read);
            vec_each (store, &near)
                walk_add_all(&walk, (*store)->data);
        } else {
            return false;
        }
    }
    return has_ticket && !walk.truncated;
}

static const struct op *load_of_same_word(const struct facts *facts, const struct access *store, value_id id)
{
    const struct access *read = value_read(facts, before_resizing(facts->kernel, id));
    return read && read->kind == ACCESS_READ && same_address(facts->kernel, read, store) ? read->op : NULL;
}

/* As in `if (v < least[k]) least[k] = v`. */
static const struct op *compared_load(const struct facts *facts, const struct access *store, value_id predicate)
{
    const struct value *test = kernel_value(facts->kernel, predicate);
    bool is_ordering = test->kind == VALUE_LT_S || test->kind == VALUE_LT_U || test->kind == VALUE_FLOAT_LT;
    for (unsigned side = 0; side < 2 && is_ordering; side++)
        if (before_resizing(facts->kernel, test->args[!side]) == before_resizing(facts->kernel, store->data.items[0]))
            return load_of_same_word(facts, store, test->args[side]);
    return NULL;
}

const struct op *reduced_load(const struct facts *facts, const struct access *store)
{
    const struct kernel *kernel = facts->kernel;
    if (store->kind != ACCESS_WRITE || store->data.count != 1)
        return NULL;
    value_id id = before_resizing(kernel, store->data.items[0]);
    const struct value *value = kernel_value(kernel, id);
    enum opcode opcode = value_is_operation(value) ? value_site(kernel, id)->insn->mnemonic->opcode : OP_MOV;
    bool counts = (value->kind == VALUE_ADD || value->kind == VALUE_FLOAT_ADD) &&
                  (kernel_value(kernel, value->args[0])->kind == VALUE_CONSTANT ||
                   kernel_value(kernel, value->args[1])->kind == VALUE_CONSTANT);
    if (counts || opcode == OP_MIN || opcode == OP_MAX)
        return updated_load(facts, store);
    struct conditions known = conditions_at(kernel, store->op->block, store->op->guard);
    vec_each (condition, &known)
        if (compared_load(facts, store, condition->predicate))
            return compared_load(facts, store, condition->predicate);
    return NULL;
}

/* The top of `min(i, 100)`, with or without a `max` around it; or 0. */
static int64_t top_of_clamp(const struct kernel *kernel, value_id id)
{
    const struct value *value = kernel_value(kernel, id);
    if (value->kind == VALUE_MAX_S && kernel_value(kernel, value->args[1])->kind == VALUE_CONSTANT)
        value = kernel_value(kernel, before_resizing(kernel, value->args[0]));
    const struct value *top =
        value->kind == VALUE_MIN_S || value->kind == VALUE_MIN_U ? kernel_value(kernel, value->args[1]) : value;
    return top != value && top->kind == VALUE_CONSTANT ? sign_extend(top->number, top->bits) : 0;
}

/* The greatest index that a comparison with a constant lets through. It is INT64_MAX if it only cuts off low ones. */
static bool top_of_test(const struct kernel *kernel, struct condition condition, value_id index, int64_t *top)
{
    const struct value *test = kernel_value(kernel, condition.predicate);
    for (unsigned side = 0; side < 2 && (test->kind == VALUE_LT_S || test->kind == VALUE_LT_U); side++) {
        const struct value *bound = kernel_value(kernel, test->args[!side]);
        if (before_resizing(kernel, test->args[side]) != index || bound->kind != VALUE_CONSTANT)
            continue;
        bool is_below = condition.holds == (side == 0);
        *top = is_below && bound->number <= MANY ? (int64_t)bound->number - condition.holds : INT64_MAX;
        return true;
    }
    return false;
}

/* Whether a predicate may be made from a word of memory that the index is made from. */
static bool shares_words(const struct kernel *kernel, value_id predicate, const struct walk *of_index)
{
    struct walk walk;
    walk_start(&walk, predicate);
    walk_each (id, &walk) {
        if (value_op(kernel, id) && walk_has(of_index, id))
            return true;
        walk_add_all(&walk, value_inputs(&kernel->values, id));
    }
    return walk.truncated || of_index->truncated;
}

struct ceiling find_ceiling(const struct facts *facts, const struct access *access)
{
    const struct kernel *kernel = facts->kernel;
    struct linear form = linear_form(kernel, access->address);
    if (form.count != 2 || (form.terms[0].value != access->root && form.terms[1].value != access->root))
        return (struct ceiling){0};
    struct term index = form.terms[form.terms[0].value == access->root];
    if (!(depends_on(facts, index.value) & DEPENDS_ON_MEMORY) || index.factor <= 0 || index.factor > MANY)
        return (struct ceiling){0};
    struct walk of_index;
    walk_start(&of_index, index.value);
    walk_each (id, &of_index)
        walk_add_all(&of_index, value_inputs(&kernel->values, id));

    int64_t clamp = top_of_clamp(kernel, index.value), top = clamp ? clamp : INT64_MAX, tested;
    struct conditions known = conditions_at(kernel, access->op->block, access->op->guard);
    vec_each (condition, &known) {
        struct condition parts[2];
        if (top_of_test(kernel, *condition, index.value, &tested))
            top = tested < top ? tested : top;
        else if (!split_conjunction(kernel, *condition, parts) && shares_words(kernel, condition->predicate, &of_index))
            return (struct ceiling){0};
    }
    if (top <= 0 || top > MANY || known.count == MAX_CONDITIONS || top >= (int64_t)count_values(facts, index.value, 0))
        return (struct ceiling){0};
    return (struct ceiling){top, (int64_t)((uint64_t)form.constant + (uint64_t)(top * index.factor)), index.factor};
}

/* How many low bits a constant, a mask or a shift plainly leaves at 0. */
static int low_zeros(const struct kernel *kernel, value_id id)
{
    const struct value *value = kernel_value(kernel, before_resizing(kernel, id));
    const struct value *constant = value_is_operation(value) ? kernel_value(kernel, value->args[1]) : value;
    if (constant->kind != VALUE_CONSTANT || !constant->number)
        return 0;
    if (value->kind == VALUE_SHL)
        return (int)least(constant->number, 64);
    return value == constant || value->kind == VALUE_AND || value->kind == VALUE_MUL ? __builtin_ctzll(constant->number)
                                                                                     : 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded */
static bool host_decides_bits(const struct facts *facts, value_id root, value_id id, int bits, unsigned depth)
{
    const struct value *value = kernel_value(facts->kernel, id);
    if (id == root || bits <= 0 || !(depends_on(facts, id) & STEERABLE & ~DEPENDS_ON_CTAID))
        return false;
    bool keeps_places = value->kind == VALUE_ADD || value->kind == VALUE_SUB || value->kind == VALUE_MUL ||
                        value->kind == VALUE_AND || value->kind == VALUE_OR || value->kind == VALUE_XOR ||
                        value->kind == VALUE_ZEXT || value->kind == VALUE_SEXT || value->kind == VALUE_TO_GENERIC ||
                        resized_value(facts->kernel, id);
    if ((!keeps_places && value->kind != VALUE_SHL) || depth == 2 * MAX_DEPTH)
        return true;
    const struct value *second = kernel_value(facts->kernel, value->args[1]);
    if (second->kind == VALUE_CONSTANT && value->kind == VALUE_SHL)
        bits -= (int)least(second->number, 64);
    else if (value->kind == VALUE_MUL)
        bits -= low_zeros(facts->kernel, value->args[0]) + low_zeros(facts->kernel, value->args[1]);
    else if (value->kind == VALUE_SHL)
        return true;
    return host_decides_bits(facts, root, value->args[0], bits, depth + 1) ||
           host_decides_bits(facts, root, value->args[1], bits, depth + 1);
}

bool host_decides_alignment(const struct facts *facts, const struct access *access)
{
    return host_decides_bits(facts, access->root, access->address, __builtin_ctz(access->size), 0);
}
