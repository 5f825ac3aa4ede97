#include "analysis/prove/decide/formula.h"

#include <stdlib.h>

bool formula_leaves_free(const struct formula *formula, term id)
{
    enum { SMALL = 1 << 11 };
    const struct terms *terms = formula->terms;
    const struct value *value = term_at(terms, id);
    switch (value->kind) {
    case VALUE_EXTERNAL:
    case VALUE_OPAQUE:
    case VALUE_POPC:
    case VALUE_BREV:
    case VALUE_PRMT: return true;
    case VALUE_MUL:
        return !formula->is_exact && !term_is_constant(terms, value->args[1]) &&
               term_traits(terms, value->args[0])->bounds.high >= SMALL &&
               term_traits(terms, value->args[1])->bounds.high >= SMALL;
    case VALUE_MULHI_U:
    case VALUE_MULHI_S:
    case VALUE_DIV_U:
    case VALUE_DIV_S:
    case VALUE_REM_U:
    case VALUE_REM_S: return !formula->is_exact && term_traits(terms, value->args[0])->bounds.high >= SMALL;
    default: return false;
    }
}

static void add_part(struct formula *formula, term id)
{
    uint32_t *place = map_slot(formula->arena, &formula->places, id);
    if (!*place) {
        vec_push(formula->arena, &formula->parts, id);
        *place = formula->parts.count;
    }
}

void formula_include(struct formula *formula, term root)
{
    uint32_t next = formula->parts.count;
    add_part(formula, root);
    for (; next < formula->parts.count; next++) {
        if (formula_leaves_free(formula, formula->parts.items[next]))
            continue;
        struct ids operands = value_inputs(&formula->terms->values, formula->parts.items[next]);
        vec_each (operand, &operands)
            add_part(formula, *operand);
    }
}

static int compare_terms(const void *left, const void *right)
{
    term a = *(const term *)left, b = *(const term *)right;
    return (a > b) - (a < b);
}

void formula_close(struct formula *formula, term goal)
{
    formula->goal = goal;
    formula_include(formula, goal);
    qsort(formula->parts.items, formula->parts.count, sizeof(term), compare_terms);
    for (uint32_t i = 0; i < formula->parts.count; i++)
        *map_slot(formula->arena, &formula->places, formula->parts.items[i]) = i + 1;
    formula->numbers = arena_array(formula->arena, uint64_t, formula->parts.count);
}

uint64_t formula_number(const struct formula *formula, term id)
{
    return formula_has(formula, id) ? formula->numbers[formula_place(formula, id)]
                                    : term_traits(formula->terms, id)->bounds.low;
}
