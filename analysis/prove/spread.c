#include "analysis/prove/spread.h"

#include <stdlib.h>

enum { MOST_ATOMS = 24, MOST_STEPS = 64, COST_OF_A_SPOT = 4, COST_OF_SORTING = 40 };

#define LAP (UINT64_C(1) << 32)

struct atom {
    term id;
    uint32_t factor;
    bool is_second; /* it is the second thread's own */
};

struct sum {
    struct terms *terms;
    term own[2];
    uint32_t constant, steps, count;
    struct atom atoms[MOST_ATOMS];
    bool is_lost;
};

static void add_atom(struct sum *sum, term id, uint32_t factor, bool is_second)
{
    is_second &= term_traits(sum->terms, id)->sharing > SAME_IN_CTA;
    for (struct atom *atom = sum->atoms; atom < sum->atoms + sum->count; atom++) {
        if (atom->id == id && atom->is_second == is_second) {
            atom->factor += factor;
            return;
        }
    }
    sum->is_lost |= sum->count == MOST_ATOMS;
    if (!sum->is_lost)
        sum->atoms[sum->count++] = (struct atom){id, factor, is_second};
}

static bool is_sum(const struct terms *terms, const struct value *value)
{
    uint64_t common = term_traits(terms, value->args[0])->bounds.ones & term_traits(terms, value->args[1])->bounds.ones;
    return value->kind == VALUE_ADD || ((value->kind == VALUE_OR || value->kind == VALUE_XOR) && !common);
}

/* Whether the operation cannot wrap, or does so only past 32 bits. */
static bool is_exact(const struct value *value)
{
    return value->bits >= 32;
}

/*
 * Adds `factor` times the term to the first thread's address, or to the second's.
 * NOLINTNEXTLINE(misc-no-recursion): MOST_STEPS bounds it */
static void add_term(struct sum *sum, term id, uint32_t factor, bool is_second)
{
    struct terms *terms = sum->terms;
    const struct value value = *term_at(terms, id);
    bool can_open = value_is_operation(&value) && is_exact(&value) && sum->steps++ < MOST_STEPS;
    bool by_constant = can_open && term_is_constant(terms, value.args[1]);
    uint64_t number = by_constant ? term_at(terms, value.args[1])->number : 0;
    uint32_t signed_factor = is_second ? -factor : factor;
    if (value.kind == VALUE_CONSTANT) {
        sum->constant += signed_factor * (uint32_t)value.number;
    } else if (term_traits(terms, id)->is_concrete && !(by_constant && value.kind == VALUE_ADD)) {
        term part = term_with(terms, VALUE_MUL, term_resize(terms, id, 32), factor);
        sum->own[is_second] = term_binary(terms, VALUE_ADD, sum->own[is_second], part);
    } else if (can_open && (value.kind == VALUE_SUB || is_sum(terms, &value))) {
        add_term(sum, value.args[0], factor, is_second);
        add_term(sum, value.args[1], value.kind == VALUE_SUB ? -factor : factor, is_second);
    } else if (by_constant && (value.kind == VALUE_MUL || (value.kind == VALUE_SHL && number < 32))) {
        add_term(sum, value.args[0], value.kind == VALUE_MUL ? factor * (uint32_t)number : factor << number, is_second);
    } else if (can_open && (value.kind == VALUE_ZEXT || (value.kind == VALUE_EXTRACT && !number) ||
                            (value.kind == VALUE_SEXT && is_exact(term_at(terms, value.args[0]))))) {
        add_term(sum, value.args[0], factor, is_second);
    } else {
        add_atom(sum, id, signed_factor, is_second);
    }
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    for (uint64_t rest; b; a = b, b = rest)
        rest = a % b;
    return a;
}

static void add_rest(struct spread *spread, struct bounds bounds, uint32_t factor)
{
    bool is_negative = factor >> 31;
    uint64_t size = is_negative ? -factor : factor, unit = bounds.ones & -bounds.ones;
    if (!size || !unit || unit >= LAP)
        return;
    uint64_t low = bounds.low & -unit, high = bounds.high & -unit;
    spread->least += factor * (uint32_t)(is_negative ? high : low);
    spread->span += high - low < LAP && (high - low) * size < LAP ? (high - low) * size : LAP;
    spread->stride = common_divisor(spread->stride, size * unit);
}

struct spread find_spread(struct prover *p, const struct family *a, const struct family *b)
{
    struct terms *terms = &p->terms;
    term zero = term_constant(terms, 32, 0);
    struct sum sum = {.terms = terms, .own = {zero, zero}};
    struct spread spread = {0};
    for (unsigned side = 0; side < 2; side++) {
        const struct family *family = side ? b : a;
        sum.steps = 0;
        add_term(&sum, family->base, 1, side);
        spread.own[side] = sum.own[side];
        spread.possible[side] = term_and(terms, family->path->possible, term_possible(terms, family->condition));
        terms->work += 20 * (uint64_t)sum.steps;
    }
    spread.least = sum.constant;
    for (const struct atom *atom = sum.atoms; atom < sum.atoms + sum.count; atom++)
        add_rest(&spread, term_traits(terms, atom->id)->bounds, atom->factor);
    if (sum.is_lost)
        add_rest(&spread, any_number(32), 1);
    return spread;
}

struct spot {
    uint32_t place, thread;
};

struct spot_list {
    uint32_t count;
    struct spot items[];
};

static int compare_spots(const void *left, const void *right)
{
    const struct spot *a = left, *b = right;
    return (a->place > b->place) - (a->place < b->place);
}

/* The threads that can make an access, in the order of their own parts modulo `ring`, which is a power of 2. */
static const struct spot_list *spots_of(struct prover *p, term own, term possible, uint64_t ring)
{
    enum { TERM_BITS = 28 };
    uint64_t key = ((uint64_t)__builtin_ctzll(ring) << TERM_BITS | own) << TERM_BITS | possible;
    if (map_get(&p->sorted, key))
        return p->spot_lists.items[map_get(&p->sorted, key) - 1];
    const uint64_t *numbers = term_numbers(&p->terms, own), *comes = term_numbers(&p->terms, possible);
    struct spot_list *list = arena_zeroed(p->arena, 1, sizeof *list + p->terms.threads * sizeof *list->items);
    bool is_sorted = true;
    for (uint32_t t = 0; t < p->terms.threads; t++) {
        struct spot spot = {(uint32_t)(numbers[t] & (ring - 1)), t};
        is_sorted &= !comes[t] || !list->count || list->items[list->count - 1].place <= spot.place;
        if (comes[t])
            list->items[list->count++] = spot;
    }
    if (!is_sorted)
        qsort(list->items, list->count, sizeof *list->items, compare_spots);
    p->terms.work += (uint64_t)(is_sorted ? COST_OF_A_SPOT : COST_OF_SORTING) * p->terms.threads;
    vec_push(p->arena, &p->spot_lists, list);
    *map_slot(p->arena, &p->sorted, key) = p->spot_lists.count;
    return list;
}

static bool are_rivals(const struct spread *spread, uint32_t first, uint32_t second)
{
    if (spread->parted && (first ^ second) < WARP_SIZE && spread->parted[second] >> first % WARP_SIZE & 1)
        return false;
    return first != second || spread->counts_self;
}

/* Whether the rest can bring a distance between own parts into the gap. */
static bool can_reach(const struct spread *spread, uint32_t distance, struct distances gap)
{
    uint64_t to_last = (uint32_t)((uint32_t)gap.first + gap.count - 1 - distance - spread->least);
    if (to_last < gap.count || spread->span + gap.count >= LAP)
        return true;
    uint64_t needed = to_last - gap.count + 1;
    return needed <= spread->span && to_last % spread->stride < gap.count;
}

bool may_be_in_gap(struct prover *p, const struct spread *spread, struct distances gap)
{
    /* On a ring the rest is a single point. If it has no stride to speak of, it widens the gap instead. */
    uint64_t ring = spread->stride & -spread->stride, width = gap.count;
    uint32_t shift = spread->least - (uint32_t)gap.first - (gap.count - 1);
    if (!ring || ring > LAP || (spread->span < LAP / 2 && spread->span / ring < 8) || ring <= gap.count) {
        ring = LAP;
        width += spread->span;
    }

    /* For each first thread, the second's own part must lie within `width` from the first's plus `shift`. */
    const struct spot_list *a = spots_of(p, spread->own[0], spread->possible[0], ring);
    const struct spot_list *b = spots_of(p, spread->own[1], spread->possible[1], ring);
    const uint64_t *first = term_numbers(&p->terms, spread->own[0]), *second = term_numbers(&p->terms, spread->own[1]);
    uint32_t from = 0, before = 0;
    p->terms.work += (uint64_t)COST_OF_A_SPOT * (a->count + b->count) / 2;
    for (const struct spot *spot = a->items; spot < a->items + a->count; spot++) {
        uint32_t start = (uint32_t)((spot->place + shift) & (ring - 1));
        for (from = start < before ? 0 : from; from < b->count && b->items[from].place < start;)
            from++;
        before = start;
        for (uint32_t i = from; i < from + b->count; i++, p->terms.work++) {
            struct spot other = b->items[i < b->count ? i : i - b->count];
            if (((other.place - start) & (ring - 1)) >= width)
                break;
            if (are_rivals(spread, spot->thread, other.thread) &&
                can_reach(spread, (uint32_t)(first[spot->thread] - second[other.thread]), gap))
                return true;
        }
    }
    return false;
}
