#include "analysis/prove/trace/flow.h"

#include "analysis/prove/trace/effects.h"
#include "analysis/prove/trace/givens.h"
#include "analysis/prove/trace/trips.h"

enum { MOST_WALKS = 8, COST_OF_A_BLOCK = 40, COST_OF_A_VALUE = 40 };

/* Pointers into one buffer lie in the lower half of the address space, so their order is that of their offsets. */
static bool orders_pointers(const struct walker *w, const struct value *value)
{
    const root_set *roots = w->request->roots->of_pointer;
    return value->kind == VALUE_LT_U && kernel_value(w->kernel, value->args[0])->bits == 64 &&
           roots[value->args[0]] == roots[value->args[1]] && __builtin_popcountll(roots[value->args[0]]) == 1;
}

term apply(struct walker *w, value_id operation, const term args[3])
{
    struct terms *terms = w->terms;
    const struct value *value = kernel_value(w->kernel, operation);
    terms->work += COST_OF_A_VALUE;
    if (orders_pointers(w, value))
        return term_with(terms, VALUE_LT_S, term_difference(terms, args[0], args[1]), 0);
    term result = term_like(terms, *value, args);
    if (value->kind < VALUE_DIV_U || value->kind > VALUE_REM_S)
        return result;
    /* The ISA does not say what comes of a division by 0. */
    term by_zero = term_with(terms, VALUE_EQ, args[1], 0);
    if (by_zero == FALSE_VALUE)
        return result;
    return term_select(terms, by_zero, term_function(terms, value->kind, value->bits, args), result);
}

void compute_from(struct walker *w, value_id anchor)
{
    for (value_id id = w->relevance.next_computed[anchor]; id && !is_spent(w); id = w->relevance.next_computed[id]) {
        const struct value *value = kernel_value(w->kernel, id);
        if (value_is_operation(value)) {
            term args[3] = {w->of_value[value->args[0]], w->of_value[value->args[1]], w->of_value[value->args[2]]};
            w->of_value[id] = apply(w, id, args);
        } else {
            w->of_value[id] = given_term(w, id);
        }
    }
}

struct strand *gather(struct walker *w, block_id block)
{
    struct strand *first = w->waiting[block];
    w->waiting[block] = NULL;
    if (!first || is_spent(w))
        return NULL;
    struct path *common = first->path;
    uint32_t count = 1;
    for (const struct strand *other = first->next; other; other = other->next, count++)
        common = path_common(common, other->path);

    term any = path_beyond(w->terms, first->path, common);
    path_depart(first->path, common);
    for (const struct strand *other = first->next; other && !is_spent(w); other = other->next) {
        term condition = path_beyond(w->terms, other->path, common);
        w->terms->work += w->kernel->blocks[block].phis.count;
        path_depart(other->path, common);
        any = term_or(w->terms, any, condition);
        for (uint32_t i = 0; i < w->kernel->blocks[block].phis.count; i++)
            if (other->phis[i])
                first->phis[i] = term_select(w->terms, condition, other->phis[i], first->phis[i]);
        if (other->first_rival < first->first_rival)
            first->first_rival = other->first_rival;
    }
    first->path = path_merge(w->terms, common, count, any);
    first->next = NULL;
    return first;
}

static void leave_loop(struct walker *w, const struct loop *loop, block_id from, const struct path *path)
{
    const struct ids *outliving = &w->relevance.outliving[loop->id];
    term condition = outliving->count ? path_beyond(w->terms, path, w->entry[loop->id]) : NO_VALUE;
    w->terms->work += (uint64_t)COST_OF_A_VALUE * outliving->count;
    for (uint32_t i = 0; i < outliving->count; i++) {
        term *kept = &w->on_leaving[loop->id][i], now = w->of_value[outliving->items[i]];
        if (dominates(&w->kernel->dominators, value_block(w->kernel, outliving->items[i]), from))
            *kept = *kept ? term_select(w->terms, condition, now, *kept) : now;
    }
}

static void take_edge(struct walker *w, block_id from, block_id to, struct path *path, uint32_t first_rival)
{
    const struct kernel *kernel = w->kernel;
    if (w->relevance.only_leaves[to] && !w->relevance.has_branch[to]) {
        path_leave(w->terms, path);
        return;
    }
    for (const struct loop *loop = block_loop(kernel, from); !loop_contains(loop, to); loop = loop->parent)
        leave_loop(w, loop, from, path);

    struct range phis = kernel->blocks[to].phis;
    struct strand *strand = arena_new(w->arena, struct strand);
    *strand = (struct strand){path, arena_array(w->arena, term, phis.count), first_rival, w->waiting[to]};
    uint32_t column = 0;
    while (phis.count && kernel->cfg.predecessors[to].items[column] != from)
        column++;
    w->terms->work += column + 4 * (uint64_t)phis.count;
    for (uint32_t i = 0; i < phis.count; i++)
        if (w->relevance.needed_until[phis.first + i])
            strand->phis[i] = w->of_value[value_inputs(&kernel->values, phis.first + i).items[column]];
    w->waiting[to] = strand;
}

term chooses(struct walker *w, term selector, uint32_t index)
{
    return term_with(w->terms, VALUE_EQ, selector, index);
}

static void branch(struct walker *w, block_id block, const struct strand *strand)
{
    const struct ids *successors = &w->kernel->cfg.successors[block];
    value_id choice = w->kernel->blocks[block].selector;
    term selector = w->relevance.has_branch[block] ? w->of_value[choice] : NO_VALUE;
    if (selector && mnemonic_has(block_branch(w->kernel, block)->insn->mnemonic, MOD_UNI))
        meet_at_branch(w, block_branch(w->kernel, block), strand->path, selector);

    /* A run that traps is no concern of a proof. */
    uint32_t last = successors->count;
    while (last && w->kernel->blocks[successors->items[--last]].doomed) {
    }
    struct path *rest = strand->path;
    for (uint32_t i = 0; i < successors->count && rest && !is_spent(w); i++) {
        struct path *taken = rest;
        if (w->kernel->blocks[successors->items[i]].doomed)
            continue;
        if (i == last)
            rest = NULL;
        else
            path_split(w->terms, taken,
                       selector ? chooses(w, selector, i) : new_unknown(w, 1, OWN_TO_THREAD, any_number(1)), &taken,
                       &rest);
        if (taken)
            take_edge(w, block, successors->items[i], taken, strand->first_rival);
    }
}

static void walk_block(struct walker *w, block_id block, struct strand *strand)
{
    struct range phis = w->kernel->blocks[block].phis;
    w->terms->work += COST_OF_A_BLOCK + w->kernel->blocks[block].ops.count;
    if (is_asked_about(w->request, block) && !w->is_repeat)
        vec_push(w->arena, &w->trace.arrivals, (struct arrival){block, strand->path->guard, w->trace.knowns.count});
    for (uint32_t i = 0; i < phis.count; i++)
        w->of_value[phis.first + i] = strand->phis[i];
    for (uint32_t i = 0; i < phis.count; i++)
        compute_from(w, phis.first + i);

    struct op_span ops = block_ops(w->kernel, block);
    vec_each (op, &ops) {
        if (!w->relevance.has_op[op_id(w->kernel, op)] || is_spent(w))
            continue;
        if (w->is_repeat && is_plain_barrier(op)) {
            strand->next = w->halted;
            w->halted = strand;
            return;
        }
        take_effect(w, op, strand);
        for (uint32_t i = 0; i < op->results.count; i++)
            compute_from(w, op->results.first + i);
    }
    if (!is_spent(w))
        branch(w, block, strand);
}

void walk_blocks(struct walker *w, struct strand *strand, block_id first, block_id last)
{
    walk_block(w, first, strand);
    for (block_id block = first + 1; block <= last && !is_spent(w); block++) {
        const struct loop *loop = block_loop(w->kernel, block);
        struct strand *arrived = gather(w, block);
        w->terms->work++;
        if (loop && loop->header == block) {
            if (arrived)
                walk_loop(w, loop, arrived);
            block = loop->last;
        } else if (arrived) {
            walk_block(w, block, arrived);
        }
    }
}

struct trace follow_thread(struct terms *terms, const struct trace_request *request)
{
    const struct kernel *kernel = request->facts->kernel;
    struct arena *arena = terms->values.arena;
    struct walker w = {.arena = arena, .terms = terms, .request = request, .kernel = kernel, .copies = 1};
    w.relevance = find_relevance(request);
    if (!w.relevance.has_any)
        return (struct trace){.is_complete = true};
    w.of_value = arena_array(arena, term, kernel->values.count);
    w.of_phi = arena_array(arena, struct supposition, kernel->loops.count ? kernel->values.count : 0);
    w.waiting = arena_array(arena, struct strand *, kernel->cfg.count);
    w.entry = arena_array(arena, const struct path *, kernel->loops.count);
    w.on_leaving = arena_array(arena, term *, kernel->loops.count);
    w.trips_of_loop = arena_array(arena, enum sharing, kernel->loops.count);
    lay_out_launch(&w);
    compute_from(&w, NO_VALUE);
    if (!is_spent(&w))
        take_promises(&w);

    w.trace.first_of_walk = terms->values.count;
    const struct trace start = w.trace;
    for (unsigned walk = 0; walk < MOST_WALKS && !is_spent(&w); walk++) {
        w.trace = start;
        w.exposed.count = 0;
        w.latest_families = (struct map){0};
        w.has_weakened = false;
        struct strand all = {.path = path_root(terms)};
        walk_blocks(&w, &all, 0, kernel->cfg.count - 1);
        w.trace.is_complete = !w.has_weakened && !is_spent(&w);
        if (w.trace.is_complete)
            break;
    }
    return w.trace;
}
