#include "analysis/facts/linear.h"

#include <string.h>

enum { MAX_EXPANSIONS = 64 };

static int64_t wrapping_product(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

static int64_t wrapping_sum(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static void remove_term(struct linear *form, uint32_t index)
{
    memmove(&form->terms[index], &form->terms[index + 1], (--form->count - index) * sizeof form->terms[0]);
}

/* The form has room for it. */
static void add_term(const struct kernel *kernel, struct linear *form, value_id id, int64_t factor)
{
    const struct value *value = kernel_value(kernel, id);
    if (value->kind == VALUE_CONSTANT) {
        form->constant =
            wrapping_sum(form->constant, wrapping_product(factor, sign_extend(value->number, value->bits)));
        return;
    }
    uint32_t at = 0;
    while (at < form->count && form->terms[at].value > id)
        at++;
    if (at == form->count || form->terms[at].value != id) {
        memmove(&form->terms[at + 1], &form->terms[at], (form->count++ - at) * sizeof form->terms[0]);
        form->terms[at] = (struct term){id, 0};
    }
    form->terms[at].factor = wrapping_sum(form->terms[at].factor, factor);
    if (!form->terms[at].factor)
        remove_term(form, at);
}

/* The factors of its two operands, if the value is linear in them. */
static bool is_linear(const struct kernel *kernel, const struct value *value, int64_t factors[2])
{
    if (!value_is_operation(value))
        return false;
    const struct value *b = kernel_value(kernel, value->args[1]);
    factors[0] = 1;
    factors[1] = value->kind == VALUE_ADD ? 1 : value->kind == VALUE_SUB ? -1 : 0;
    switch (value->kind) {
    case VALUE_ADD:
    case VALUE_SUB:
    case VALUE_TO_GENERIC: return true;
    case VALUE_ZEXT:
    case VALUE_SEXT: return kernel_value(kernel, value->args[0])->bits >= 16;
    case VALUE_EXTRACT: return value->bits >= 16 && b->number == 0;
    case VALUE_MUL: factors[0] = sign_extend(b->number, b->bits); return b->kind == VALUE_CONSTANT;
    case VALUE_SHL: factors[0] = (int64_t)(UINT64_C(1) << (b->number & 63)); return b->kind == VALUE_CONSTANT;
    default: return false;
    }
}

struct linear linear_form(const struct kernel *kernel, value_id value)
{
    struct linear form;
    form.count = 0;
    form.constant = 0;
    add_term(kernel, &form, value, 1);

    /* Operands have smaller ids, so they land after the terms that are already final. */
    uint32_t at = 0;
    for (unsigned expansions = 0; at < form.count && form.count < MAX_TERMS && expansions < MAX_EXPANSIONS;) {
        struct term term = form.terms[at];
        const struct value *expanded = kernel_value(kernel, term.value);
        int64_t factors[2];
        if (!is_linear(kernel, expanded, factors)) {
            at++;
            continue;
        }
        remove_term(&form, at);
        for (unsigned i = 0; i < 2; i++)
            if (factors[i])
                add_term(kernel, &form, expanded->args[i], wrapping_product(term.factor, factors[i]));
        expansions++;
    }
    return form;
}

bool constant_difference(const struct kernel *kernel, value_id a, value_id b, int64_t *difference)
{
    struct linear left = linear_form(kernel, a), right = linear_form(kernel, b);
    *difference = wrapping_sum(left.constant, wrapping_product(right.constant, -1));
    for (uint32_t i = 0; i < left.count && left.count == right.count; i++)
        if (left.terms[i].value != right.terms[i].value || left.terms[i].factor != right.terms[i].factor)
            return false;
    return left.count == right.count;
}

int64_t special_factor(const struct kernel *kernel, const struct linear *form, enum special special, unsigned component)
{
    for (uint32_t i = 0; i < form->count; i++) {
        const struct value *value = kernel_value(kernel, form->terms[i].value);
        if (value->kind == VALUE_SPECIAL && value->special.which == special && value->special.component == component)
            return form->terms[i].factor;
    }
    return 0;
}

bool same_address(const struct kernel *kernel, const struct access *a, const struct access *b)
{
    if (a->space != b->space && a->space != SPACE_GENERIC && b->space != SPACE_GENERIC)
        return false;
    int64_t difference;
    return a->address == b->address ||
           (a->root == b->root && constant_difference(kernel, a->address, b->address, &difference) && !difference);
}
