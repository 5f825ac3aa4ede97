#include "analysis/facts/indices.h"

#include "analysis/facts/conditions.h"
#include "analysis/facts/linear.h"
#include "analysis/facts/locations.h"
#include "analysis/facts/merges.h"
#include "analysis/ir/walk.h"

enum { MAX_DEPTH = 8 };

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
    uint64_t most = least(bit_mask(value->bits), MANY_VALUES - 1) + 1, combinations = 1;
    if (!value_is_operation(value) || value_is_opaque(value) || depth == MAX_DEPTH)
        return most;
    struct ids operands = value_inputs(&facts->kernel->values, id);
    vec_each (operand, &operands)
        combinations = least(combinations * count_values(facts, *operand, depth + 1), MANY_VALUES);
    const struct value *second = kernel_value(facts->kernel, value->args[1]);
    if (second->kind == VALUE_CONSTANT && second->number < MANY_VALUES) {
        if (value->kind == VALUE_AND)
            most = UINT64_C(1) << __builtin_popcountll(second->number);
        else if (value->kind == VALUE_REM_U || value->kind == VALUE_REM_S || value->kind == VALUE_MIN_U)
            most = second->number + (value->kind == VALUE_MIN_U);
        else if (value->kind == VALUE_SHR_U && second->number < value->bits)
            most = least(bit_mask(value->bits) >> second->number, MANY_VALUES - 1) + 1;
    }
    return least(most, combinations);
}

uint64_t count_values_in_cta(const struct facts *facts, value_id id)
{
    return count_values(facts, id, 0);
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
           !(depends_on(facts, access->address) & ~DEPENDS_ON_PARAMETER) && access->data.count &&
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
