#include "analysis/prove/trace/givens.h"

/* A variable starts in the lower half of its window. Only so many are known to lie apart, as it takes every pair. */
enum { LAST_PLACE = WINDOW_SIZE / 2 - 1, MOST_KEPT_APART = 8, DYNAMIC_ALIGNMENT = 16 };
enum { MOST_CTAS_ACROSS = 65535 };

static uint32_t extent(struct dim3 shape, uint32_t axis)
{
    return axis == 0 ? shape.x : axis == 1 ? shape.y : shape.z;
}

void lay_out_launch(struct walker *w)
{
    struct terms *terms = w->terms;
    for (uint32_t axis = 0; axis < 3; axis++) {
        struct dim3 grid = w->request->launch->grid;
        uint32_t most = grid.x ? extent(grid, axis) : axis ? MOST_CTAS_ACROSS : INT32_MAX;
        term size = w->trace.grid[axis] = term_symbol(terms, 32, SAME_IN_GRID, between(grid.x ? most : 1, most));
        term cta = w->trace.cta[axis] = term_symbol(terms, 32, SAME_IN_CTA, between(0, most - 1));
        add_known(w, term_binary(terms, VALUE_LT_U, cta, size), size, size);
    }
}

static term thread_index(struct walker *w, uint32_t axis)
{
    struct dim3 block = w->request->launch->block;
    uint32_t below = axis == 0 ? 1 : axis == 1 ? block.x : block.x * block.y;
    term rows = term_with(w->terms, VALUE_DIV_U, w->terms->thread, below);
    bool is_last = below * extent(block, axis) == w->terms->threads;
    return is_last ? rows : term_with(w->terms, VALUE_REM_U, rows, extent(block, axis));
}

/* The lanes below the thread's own, and that too if `through` is 2 rather than 1. */
static term lower_lanes(struct terms *terms, uint32_t through)
{
    term lane = term_with(terms, VALUE_AND, terms->thread, WARP_SIZE - 1);
    return term_with(terms, VALUE_SUB, term_binary(terms, VALUE_SHL, term_constant(terms, 32, through), lane), 1);
}

static term special_term(struct walker *w, enum special which, uint32_t axis)
{
    struct terms *terms = w->terms;
    const struct launch *launch = w->request->launch;
    if (axis > 2 && which <= SPECIAL_NCTAID)
        return term_symbol(terms, 32, OWN_TO_THREAD, any_number(32));
    switch (which) {
    case SPECIAL_TID: return thread_index(w, axis);
    case SPECIAL_NTID: return term_constant(terms, 32, extent(launch->block, axis));
    case SPECIAL_CTAID: return w->trace.cta[axis];
    case SPECIAL_NCTAID: return w->trace.grid[axis];
    case SPECIAL_LANEID: return term_with(terms, VALUE_AND, terms->thread, WARP_SIZE - 1);
    case SPECIAL_WARPID: return term_symbol(terms, 32, SAME_IN_WARP, any_number(32));
    case SPECIAL_LANEMASK_EQ: return term_with(terms, VALUE_ADD, lower_lanes(terms, 1), 1);
    case SPECIAL_LANEMASK_LE: return lower_lanes(terms, 2);
    case SPECIAL_LANEMASK_LT: return lower_lanes(terms, 1);
    case SPECIAL_LANEMASK_GE: return term_not(terms, lower_lanes(terms, 1));
    case SPECIAL_LANEMASK_GT: return term_not(terms, lower_lanes(terms, 2));
    case SPECIAL_TIMER: return term_symbol(terms, 32, OWN_TO_THREAD, any_number(32));
    case SPECIAL_OTHER_GRID: return term_symbol(terms, 64, SAME_IN_CTA, any_number(64));
    case SPECIAL_DYNAMIC_SMEM_SIZE:
        if (launch->has_dynamic_shared)
            return term_constant(terms, 32, launch->dynamic_shared);
        break;
    default: break;
    }
    return term_symbol(terms, 32, SAME_IN_CTA, any_number(32));
}

static term ends_before(struct terms *terms, struct placed a, struct placed b)
{
    if (is_dynamic_shared(a.variable) || a.variable->size > LAST_PLACE)
        return term_binary(terms, VALUE_LT_U, a.start, b.start);
    return term_binary(terms, VALUE_LT_U, term_with(terms, VALUE_ADD, a.start, a.variable->size - 1), b.start);
}

/* ptxas moves each array of no declared size up to its own alignment, so they may start at different places. */
static bool start_together(const struct variable *a, const struct variable *b)
{
    return is_dynamic_shared(a) && is_dynamic_shared(b) &&
           (a->align == b->align || (a->align <= DYNAMIC_ALIGNMENT && b->align <= DYNAMIC_ALIGNMENT));
}

static term shared_address(struct walker *w, const struct variable *variable)
{
    struct terms *terms = w->terms;
    vec_each (other, &w->placed)
        if (start_together(variable, other->variable))
            return other->start;
    uint64_t starts = LAST_PLACE & ~(uint64_t)(variable->align ? variable->align - 1 : 0);
    struct placed own = {variable, term_symbol(terms, 32, SAME_IN_CTA, (struct bounds){0, starts, starts})};
    bool has_room = w->placed.count < MOST_KEPT_APART;
    vec_each (other, &w->placed)
        if (has_room && !(is_dynamic_shared(variable) && is_dynamic_shared(other->variable)))
            add_known(w, term_or(terms, ends_before(terms, own, *other), ends_before(terms, *other, own)), own.start,
                      own.start);
    if (has_room || is_dynamic_shared(variable))
        vec_push(w->arena, &w->placed, own);
    return own.start;
}

static term address_term(struct walker *w, const struct variable *variable)
{
    if (variable->space == SPACE_SHARED)
        return term_resize(w->terms, shared_address(w, variable), 64);
    return term_symbol(w->terms, 64, variable->space == SPACE_LOCAL ? OWN_TO_THREAD : SAME_IN_GRID, any_number(64));
}

static term param_term(struct walker *w, value_id id)
{
    const struct value *value = kernel_value(w->kernel, id);
    const struct launch *launch = w->request->launch;
    for (const struct param_value *given = launch->params + launch->param_count; given != launch->params;)
        if ((--given)->index == value->param.index && given->offset == value->param.offset)
            return term_constant(w->terms, value->bits, (uint64_t)given->value);
    term symbol = term_symbol(w->terms, value->bits, SAME_IN_GRID, any_number(value->bits));
    add_input(w, symbol, id);
    return symbol;
}

term given_term(struct walker *w, value_id id)
{
    const struct value *value = kernel_value(w->kernel, id);
    switch (value->kind) {
    case VALUE_CONSTANT: return term_constant(w->terms, value->bits, value->number);
    case VALUE_PARAM: return param_term(w, id);
    case VALUE_SPECIAL: return special_term(w, (enum special)value->special.which, value->special.component);
    case VALUE_ADDRESS: return address_term(w, w->kernel->objects.items[value->object].variable);
    default: return term_symbol(w->terms, value->bits, OWN_TO_THREAD, any_number(value->bits));
    }
}

/* The parameter as the kernel reads it, if it does so in one piece. */
static term promised_param(struct walker *w, struct unknown unknown)
{
    const struct operand *formals = w->kernel->function->parameters.items;
    for (value_id id = w->relevance.next_computed[NO_VALUE]; id; id = w->relevance.next_computed[id]) {
        const struct value *value = kernel_value(w->kernel, id);
        if (value->kind != VALUE_PARAM || value->param.index != unknown.index || value->param.offset != unknown.offset)
            continue;
        uint64_t size = formals[unknown.index].variable->size;
        bool is_field = size != formals[unknown.index].variable->element_size;
        if (is_field || 8 * size == value->bits)
            return term_like(w->terms, (struct value){.kind = VALUE_SEXT, .bits = 64}, (term[3]){w->of_value[id]});
    }
    return NO_VALUE;
}

static term promised_symbol(struct walker *w, struct unknown unknown)
{
    if (unknown.kind == UNKNOWN_BLOCK_SIZE)
        return term_constant(w->terms, 64, extent(w->request->launch->block, unknown.index));
    if (unknown.kind == UNKNOWN_GRID_SIZE)
        return term_resize(w->terms, w->trace.grid[unknown.index], 64);
    return unknown.kind == UNKNOWN_PARAM ? promised_param(w, unknown) : NO_VALUE;
}

static term promised_term(struct walker *w, const struct exprs *exprs, struct expr node, const term *made)
{
    static const enum value_kind kinds[EXPR_KIND_COUNT] = {
#define ALIKE(kind) [EXPR_##kind] = VALUE_##kind
        ALIKE(ADD),  ALIKE(SUB),  ALIKE(MUL),    ALIKE(DIV_U), ALIKE(DIV_S), ALIKE(REM_U),  ALIKE(REM_S),
        ALIKE(AND),  ALIKE(OR),   ALIKE(XOR),    ALIKE(SHL),   ALIKE(SHR_U), ALIKE(SHR_S),  ALIKE(EQ),
        ALIKE(LT_U), ALIKE(LT_S), ALIKE(SELECT), ALIKE(ZEXT),  ALIKE(SEXT),  ALIKE(CONCAT), ALIKE(EXTRACT),
#undef ALIKE
    };
    if (node.kind == EXPR_CONSTANT)
        return term_constant(w->terms, node.bits, node.number);
    term result = node.kind == EXPR_SYMBOL ? promised_symbol(w, exprs->unknowns.items[node.number]) : NO_VALUE;
    if (kinds[node.kind]) {
        term second = node.kind == EXPR_EXTRACT ? term_constant(w->terms, 32, node.number) : made[node.b];
        result = term_like(w->terms, (struct value){.kind = kinds[node.kind], .bits = node.bits},
                           (term[3]){made[node.a], second, made[node.c]});
    }
    return result ? result : term_symbol(w->terms, node.bits, SAME_IN_GRID, any_number(node.bits));
}

void take_promises(struct walker *w)
{
    const struct launch *launch = w->request->launch;
    for (uint32_t i = 0; i < launch->promise_count; i++) {
        const struct promise *promise = &launch->promises[i];
        if (promise->kind != PROMISE_CONDITION || !promise->value)
            continue;
        term *made = arena_array(w->arena, term, promise->value + 1);
        for (expr_id id = 1; id <= promise->value; id++)
            made[id] = promised_term(w, &promise->exprs, expr_at(&promise->exprs, id), made);
        add_known(w, made[promise->value], NO_VALUE, NO_VALUE);
    }
}
