#include "analysis/prove/trace/course.h"

#include "analysis/ir/walk.h"
#include "analysis/prove/trace/flow.h"

enum { DEEPEST = 8, MOST_TESTS = 4 };

/* No kernel runs for that long. */
#define MOST_TRIPS (UINT64_C(1) << 62)

/* What `id` adds to `phi`, or NO_VALUE if it is not that phi plus something that stays the same. */
static term step_to(const struct course *c, value_id phi, value_id id)
{
    struct walker *w = c->walker;
    term step = term_constant(w->terms, kernel_value(w->kernel, phi)->bits, 0);
    for (unsigned depth = 0; id != phi; depth++) {
        const struct value *value = kernel_value(w->kernel, id);
        if (depth == 8 * DEEPEST || (value->kind != VALUE_ADD && value->kind != VALUE_SUB))
            return NO_VALUE;
        bool swaps = value->kind == VALUE_ADD && changes_in(w->kernel, value->args[1], c->loop);
        if (changes_in(w->kernel, value->args[!swaps], c->loop))
            return NO_VALUE;
        step = term_binary(w->terms, value->kind, step, w->of_value[value->args[!swaps]]);
        id = value->args[swaps];
    }
    return step;
}

static value_id next_of(const struct course *c, value_id phi)
{
    const struct kernel *kernel = c->walker->kernel;
    struct ids inputs = value_inputs(&kernel->values, phi);
    value_id next = NO_VALUE;
    for (uint32_t i = 0; i < inputs.count; i++) {
        if (!loop_contains(c->loop, kernel->cfg.predecessors[c->loop->header].items[i]))
            continue;
        if (next && next != inputs.items[i])
            return NO_VALUE;
        next = inputs.items[i];
    }
    return next;
}

static bool is_test(const struct course *c, block_id block)
{
    const struct kernel *kernel = c->walker->kernel;
    const struct ids *successors = &kernel->cfg.successors[block];
    if (!c->walker->relevance.has_branch[block] || block_loop(kernel, block) != c->loop || successors->count != 2 ||
        loop_contains(c->loop, successors->items[0]) == loop_contains(c->loop, successors->items[1]))
        return false;
    vec_each (from, &kernel->cfg.predecessors[c->loop->header])
        if (loop_contains(c->loop, *from) && !dominates(&kernel->dominators, block, *from))
            return false;
    return true;
}

struct course find_course(struct walker *w, const struct loop *loop, const struct strand *entering)
{
    struct course c = {w, loop, entering, w->kernel->blocks[loop->header].phis};
    c.next = arena_array(w->arena, value_id, c.phis.count);
    c.steps = arena_array(w->arena, term, c.phis.count);
    for (uint32_t i = 0; i < c.phis.count; i++) {
        c.next[i] = entering->phis[i] ? next_of(&c, c.phis.first + i) : NO_VALUE;
        c.steps[i] = c.next[i] ? step_to(&c, c.phis.first + i, c.next[i]) : NO_VALUE;
    }
    for (block_id block = loop->last; block >= loop->header && c.tests.count < MOST_TESTS; block--)
        if (is_test(&c, block))
            vec_push(w->arena, &c.tests, block);
    return c;
}

term *counters_at(const struct course *c, term trip)
{
    struct terms *terms = c->walker->terms;
    term *phis = arena_array(c->walker->arena, term, c->phis.count);
    for (uint32_t i = 0; i < c->phis.count; i++) {
        if (!c->steps[i])
            continue;
        term gain =
            term_binary(terms, VALUE_MUL, term_resize(terms, trip, term_at(terms, c->steps[i])->bits), c->steps[i]);
        phis[i] = term_binary(terms, VALUE_ADD, c->entering->phis[i], gain);
    }
    return phis;
}

/*
 * A value within a trip, or NO_VALUE if the phis that are given do not decide it.
 * NOLINTNEXTLINE(misc-no-recursion): DEEPEST bounds it */
static term foresee(const struct course *c, value_id id, const term *phis, const term *next, unsigned depth)
{
    struct walker *w = c->walker;
    const struct value *value = kernel_value(w->kernel, id);
    if (!changes_in(w->kernel, id, c->loop))
        return w->of_value[id];
    for (uint32_t i = 0; next && i < c->phis.count; i++)
        if (c->next[i] == id && next[i])
            return next[i];
    if (id - c->phis.first < c->phis.count)
        return phis[id - c->phis.first];
    if (!value_is_operation(value) || depth == DEEPEST || is_spent(w))
        return NO_VALUE;
    term args[3] = {0};
    for (unsigned i = 0; i < 3 && value->args[i]; i++) {
        args[i] = foresee(c, value->args[i], phis, next, depth + 1);
        if (!args[i])
            return NO_VALUE;
    }
    return apply(w, id, args);
}

static term stays(const struct course *c, block_id test, const term *phis, const term *next)
{
    struct walker *w = c->walker;
    term selector = foresee(c, w->kernel->blocks[test].selector, phis, next, 0);
    if (!selector)
        return NO_VALUE;
    term first = chooses(w, selector, 0);
    return loop_contains(c->loop, w->kernel->cfg.successors[test].items[0]) ? first : term_not(w->terms, first);
}

term goes_round(const struct course *c, const term *phis, const term *next)
{
    term all = TRUE_VALUE;
    vec_each (test, &c->tests) {
        term one = stays(c, *test, phis, next);
        all = one ? term_and(c->walker->terms, all, one) : all;
    }
    return all;
}

static bool is_last(const struct course *c, uint64_t trip)
{
    struct terms *terms = c->walker->terms;
    term again = goes_round(c, counters_at(c, term_constant(terms, 64, trip)), NULL);
    return term_and(terms, c->entering->path->possible, term_possible(terms, again)) == FALSE_VALUE;
}

/* How far apart the two sides of a test's comparison can be on the first trip, or 0. */
static uint64_t widest_gap(const struct course *c, block_id test)
{
    const struct walker *w = c->walker;
    bool negated;
    value_id tested = value_split_not(&w->kernel->values, w->kernel->blocks[test].selector, &negated);
    const struct value *comparison = kernel_value(w->kernel, tested);
    if (comparison->kind < VALUE_EQ || comparison->kind > VALUE_LT_S)
        return 0;
    term a = foresee(c, comparison->args[0], c->entering->phis, NULL, 0);
    term b = foresee(c, comparison->args[1], c->entering->phis, NULL, 0);
    if (!a || !b)
        return 0;
    struct bounds x = term_traits(w->terms, a)->bounds, y = term_traits(w->terms, b)->bounds;
    return (x.high > y.high ? x.high : y.high) - (x.low < y.low ? x.low : y.low);
}

uint64_t last_trip(const struct course *c)
{
    const struct terms *terms = c->walker->terms;
    vec_each (test, &c->tests) {
        uint64_t gap = widest_gap(c, *test);
        for (uint32_t i = 0; gap && i < c->phis.count; i++) {
            const struct value *step = term_at(terms, c->steps[i]);
            if (step->kind != VALUE_CONSTANT || !step->number)
                continue;
            uint64_t size = step->number & sign_bit(step->bits) ? -step->number & bit_mask(step->bits) : step->number;
            for (uint64_t trip = gap / size; trip < MOST_TRIPS && trip <= gap / size + 1; trip++)
                if (is_last(c, trip))
                    return trip;
        }
    }
    return MOST_TRIPS;
}

uint32_t fixed_trips(const struct course *c, uint32_t most)
{
    struct terms *terms = c->walker->terms;
    const term *phis = c->entering->phis;
    term staying = c->entering->path->possible;
    for (uint32_t trips = 1; trips <= most; trips++) {
        bool is_fixed = false;
        vec_each (test, &c->tests) {
            term one = stays(c, *test, phis, NULL);
            if (one && term_traits(terms, one)->is_concrete) {
                is_fixed = true;
                staying = term_and(terms, staying, one);
            }
        }
        if (staying == FALSE_VALUE || !is_fixed)
            return is_fixed ? trips : 0;
        term *next = arena_array(c->walker->arena, term, c->phis.count);
        for (uint32_t i = 0; i < c->phis.count; i++)
            if (c->next[i] && phis[i] && term_traits(terms, phis[i])->is_concrete)
                next[i] = foresee(c, c->next[i], phis, NULL, 0);
        phis = next;
    }
    return 0;
}

bool always_waits(const struct walker *w, const struct loop *loop)
{
    bool *is_open = arena_array(w->arena, bool, loop->last - loop->header + 1);
    is_open[0] = true;
    for (block_id block = loop->header; block <= loop->last; block++) {
        struct op_span ops = block_ops(w->kernel, block);
        bool passes = is_open[block - loop->header];
        vec_each (op, &ops)
            passes = passes && !is_plain_barrier(op);
        vec_each (successor, &w->kernel->cfg.successors[block]) {
            if (passes && *successor == loop->header)
                return false;
            if (passes && loop_contains(loop, *successor))
                is_open[*successor - loop->header] = true;
        }
    }
    return true;
}
