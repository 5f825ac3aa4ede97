#include "analysis/prove/races.h"

#include "analysis/prove/obstacles.h"
#include "analysis/prove/spread.h"

#include <stdlib.h>
#include <string.h>

enum { COST_OF_A_PAIR = 200, COST_OF_A_GAP = 30, MOST_GAPS = 1 << 16, LONGEST_GAP = 1 << 24, FEW_GAPS = 4 };

struct distance_list {
    struct distances *items;
    uint32_t count, capacity;
};

/* The first thread makes an access of `a`, and the second one of `b`, which is not earlier in the trace. */
struct pair {
    struct prover *p;
    enum property property;
    const struct family *a, *b;
    enum pairing pairing;
    struct distance_list *gaps; /* the distances between the bases at which two members overlap */
};

static bool is_strong(const struct access *access, enum pairing pairing)
{
    if (access->kind == ACCESS_MBARRIER)
        return op_opcode(access->op) != OP_MBARRIER_INIT && op_opcode(access->op) != OP_MBARRIER_INVAL;
    return access->order >= ORDER_RELAXED && (pairing == IN_ONE_CTA || access->scope >= SCOPE_GPU);
}

/* Strong accesses of one size are aligned, so they overlap wholly or not at all. */
static bool can_conflict(const struct access *a, const struct access *b, enum pairing pairing)
{
    if (a->kind == ACCESS_READ && b->kind == ACCESS_READ)
        return false;
    return !is_strong(a, pairing) || !is_strong(b, pairing) || a->size != b->size ||
           (a->kind == ACCESS_MBARRIER) != (b->kind == ACCESS_MBARRIER);
}

static int compare_gaps(const void *left, const void *right)
{
    const struct distances *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

static void merge_gaps(struct distance_list *gaps)
{
    if (gaps->count > 1)
        qsort(gaps->items, gaps->count, sizeof *gaps->items, compare_gaps);
    uint32_t kept = 0;
    vec_each (gap, gaps) {
        struct distances *last = &gaps->items[kept ? kept - 1 : 0];
        uint64_t past = (uint64_t)gap->first - (uint64_t)last->first;
        if (!kept || past > last->count || past > LONGEST_GAP)
            gaps->items[kept++] = *gap;
        else if (past + gap->count > last->count)
            last->count = (uint32_t)past + gap->count;
    }
    gaps->count = kept;
}

static struct distances overlap(const struct member *x, const struct member *y)
{
    return (struct distances){(int64_t)((uint64_t)y->offset - (uint64_t)x->offset - (x->access->size - 1)),
                              x->access->size + y->access->size - 1};
}

static bool list_gaps(const struct pair *pair)
{
    const struct family *a = pair->a, *b = pair->b;
    uint64_t count = (uint64_t)a->members.count * b->members.count;
    if (count > MOST_GAPS)
        return false;
    pair->p->terms.work += COST_OF_A_PAIR + COST_OF_A_GAP * count;
    pair->gaps->count = 0;
    vec_each (x, &a->members)
        vec_each (y, &b->members)
            vec_push(pair->p->arena, pair->gaps, overlap(x, y));
    merge_gaps(pair->gaps);
    return true;
}

static bool is_full(const struct terms *terms, term mask)
{
    return value_is_constant(&terms->values, mask, UINT32_MAX);
}

/* An access by a warp is known to be over only when all its lanes have met. */
static bool can_order(const struct pair *pair, const struct ordering *ordering)
{
    bool by_warp = is_by_warp(pair->a->access) || is_by_warp(pair->b->access);
    return ordering->kind != MEETING_MASK || !by_warp || is_full(&pair->p->terms, ordering->who);
}

/* The lanes of one warp share out a store of a tile among them, though they give one address. */
static bool is_one_tile(const struct pair *pair)
{
    return pair->a == pair->b && pair->a->access->footprint == FOOTPRINT_TILE;
}

static bool counts_self(const struct pair *pair)
{
    return pair->a != pair->b && (is_by_warp(pair->a->access) || is_by_warp(pair->b->access));
}

/* For each second thread, the lanes that it has surely met since the first access. NULL if there are none. */
static const uint32_t *lanes_met(const struct pair *pair, uint32_t met[MAX_BLOCK_THREADS])
{
    struct terms *terms = &pair->p->terms;
    bool is_whole = is_one_tile(pair), has_any = false;
    for (uint32_t i = pair->a->orderings; i < pair->b->orderings && !is_whole; i++) {
        const struct ordering *ordering = &pair->p->trace.orderings.items[i];
        terms->work += 1 + pair->b->path->depth;
        if (ordering->kind != MEETING_MASK || ordering->condition != TRUE_VALUE || !can_order(pair, ordering))
            continue;
        bool second_comes = path_is_within(pair->b->path, ordering->path);
        is_whole = is_full(terms, ordering->who) && (second_comes || path_is_within(pair->a->path, ordering->path));
        if (is_whole || !second_comes || !term_traits(terms, ordering->who)->is_concrete)
            continue;
        const uint64_t *masks = term_numbers(terms, ordering->who);
        for (uint32_t t = 0; t < terms->threads; t++)
            met[t] = (has_any ? met[t] : 0) | (uint32_t)masks[t];
        terms->work += terms->threads;
        has_any = true;
    }
    if (is_whole)
        memset(met, UINT8_MAX, terms->threads * sizeof *met);
    return is_whole || has_any ? met : NULL;
}

/* Leaves only the gaps that the threads' own numbers do not rule out. */
static void sift_gaps(const struct pair *pair)
{
    uint32_t met[MAX_BLOCK_THREADS], kept = 0;
    struct distance_list *gaps = pair->gaps;
    struct spread spread = find_spread(pair->p, pair->a, pair->b);
    spread.counts_self = counts_self(pair);
    spread.parted = lanes_met(pair, met);
    uint64_t reach = (uint64_t)vec_last(gaps)->first - (uint64_t)gaps->items[0].first;
    struct distances all = {gaps->items[0].first, (uint32_t)reach + vec_last(gaps)->count};
    if (gaps->count > FEW_GAPS && reach < LONGEST_GAP && !may_be_in_gap(pair->p, &spread, all))
        gaps->count = 0;
    vec_each (gap, gaps)
        if (!has_work_left(pair->p) || may_be_in_gap(pair->p, &spread, *gap))
            gaps->items[kept++] = *gap;
    gaps->count = kept;
}

static term second(const struct pair *pair, term id)
{
    return twin(pair->p, pair->pairing, id);
}

/* If the second thread passes an ordering, the first has come to it too, or left the kernel. */
static term are_ordered(const struct pair *pair)
{
    struct terms *terms = &pair->p->terms;
    term any = FALSE_VALUE;
    for (uint32_t i = pair->a->orderings; i < pair->b->orderings && has_work_left(pair->p); i++) {
        const struct ordering *ordering = &pair->p->trace.orderings.items[i];
        term joins = TRUE_VALUE, who = second(pair, ordering->who);
        if (ordering->kind == MEETING_COUNTED)
            joins = term_equal(terms, ordering->who, who);
        else if (ordering->kind == MEETING_MASK)
            joins = term_and(terms, in_one_warp(pair->p), term_has_lane(terms, who, terms->thread));
        term passes = second(pair, term_and(terms, ordering->path->guard, ordering->condition));
        if (can_order(pair, ordering))
            any = term_or(terms, any, term_and(terms, passes, joins));
    }
    return any;
}

static term are_rivals(const struct pair *pair)
{
    struct terms *terms = &pair->p->terms;
    term same = TRUE_VALUE;
    if (pair->pairing == IN_TWO_CTAS) {
        for (unsigned axis = 0; axis < 3; axis++)
            same = term_and(terms, same,
                            term_equal(terms, pair->p->trace.cta[axis], second(pair, pair->p->trace.cta[axis])));
        return term_not(terms, same);
    }
    same = is_one_tile(pair)   ? in_one_warp(pair->p)
           : counts_self(pair) ? FALSE_VALUE
                               : term_equal(terms, terms->thread, second(pair, terms->thread));
    return term_not(terms, term_or(terms, same, are_ordered(pair)));
}

static struct question pose_race(const struct pair *pair)
{
    struct terms *terms = &pair->p->terms;
    const struct family *a = pair->a, *b = pair->b;
    term distance = term_difference(terms, a->base, second(pair, b->base)), meet = FALSE_VALUE;
    vec_each (gap, pair->gaps) {
        term past_first = term_with(terms, VALUE_SUB, distance, (uint64_t)gap->first);
        meet = term_or(terms, meet, term_with(terms, VALUE_LT_U, past_first, gap->count));
    }
    term first_comes = term_and(terms, a->path->guard, a->condition);
    term second_comes = second(pair, term_and(terms, b->path->guard, b->condition));
    term goal = term_and(terms, term_and(terms, first_comes, second_comes), term_and(terms, meet, are_rivals(pair)));
    return (struct question){pair->pairing, goal, {a->knowns, b->knowns}, distance};
}

/* Names the members that overlap when the bases are so far apart. */
static void name_accesses(const struct pair *pair, struct obstacle *obstacle, uint64_t distance)
{
    const struct family *a = pair->a, *b = pair->b;
    uint64_t all = bit_mask(term_at(&pair->p->terms, a->base)->bits);
    obstacle->earlier = a->access->op;
    obstacle->op = b->access->op;
    for (uint64_t i = (uint64_t)a->members.count * b->members.count; i <= MOST_GAPS && i-- > 0;) {
        const struct member *x = &a->members.items[i / b->members.count], *y = &b->members.items[i % b->members.count];
        struct distances gap = overlap(x, y);
        if (((distance - (uint64_t)gap.first) & all) < gap.count) {
            obstacle->earlier = x->access->op;
            obstacle->op = y->access->op;
        }
    }
    obstacle->site = obstacle->op->site;
}

static void explain(const struct pair *pair, struct question question, enum answer answer)
{
    uint64_t distance = pair->gaps->count ? (uint64_t)pair->gaps->items[0].first : 0;
    struct obstacle obstacle =
        obstacle_in(pair->p, pair->property, "whether these accesses meet", question, answer, &distance);
    name_accesses(pair, &obstacle, distance);
    add_obstacle(pair->p, obstacle);
}

static bool is_apart(const struct pair *pair)
{
    struct prover *p = pair->p;
    if (!can_conflict(pair->a->access, pair->b->access, pair->pairing))
        return true;
    bool is_listed = list_gaps(pair);
    if (is_listed && pair->pairing == IN_ONE_CTA)
        sift_gaps(pair);
    if (is_listed && !pair->gaps->count)
        return true;
    if (!has_room_for_obstacle(p, pair->property))
        return false;
    struct question question = {.goal = TRUE_VALUE};
    enum answer answer = UNDECIDED;
    if (is_listed && p->request->is_thorough) {
        question = pose_race(pair);
        answer = ask(p, question);
    }
    if (answer != IMPOSSIBLE)
        explain(pair, question, answer);
    return answer == IMPOSSIBLE;
}

static void unclear(const struct prover *p, const struct family *family, bool *cleared)
{
    vec_each (member, &family->members)
        cleared[op_id(p->facts->kernel, member->access->op)] = false;
}

/* Takes the family `first` with itself and each later one. */
static bool is_apart_from_later(struct pair *pair, uint32_t first, bool *cleared)
{
    struct prover *p = pair->p;
    const struct family *a = pair->a = &p->trace.families.items[first];
    bool is_in_one = pair->pairing == IN_ONE_CTA, holds = true;
    for (uint32_t i = first; i < p->trace.families.count && (!is_in_one || i <= a->last_rival); i++) {
        const struct family *b = pair->b = &p->trace.families.items[i];
        p->terms.work += 2;
        if (!(a->roots & b->roots) || (is_in_one ? b->first_rival > first : b->is_repeat))
            continue;
        if (!has_work_left(p))
            return false;
        if (!is_apart(pair)) {
            unclear(p, a, cleared);
            unclear(p, b, cleared);
            holds = false;
        }
    }
    return holds;
}

bool prove_races(struct prover *p, enum property property, bool *cleared)
{
    struct dim3 grid = p->request->launch->grid;
    bool spans_ctas = property == PROPERTY_GLOBAL_RACES && (grid.x != 1 || grid.y != 1 || grid.z != 1), holds = true;
    struct distance_list gaps = {0};
    memset(cleared, true, p->facts->kernel->ops.count);
    for (uint32_t i = 0; i < p->trace.families.count && has_work_left(p); i++) {
        const struct family *family = &p->trace.families.items[i];
        if (family->is_repeat)
            continue;
        holds &= is_apart_from_later(&(struct pair){p, property, .pairing = IN_ONE_CTA, .gaps = &gaps}, i, cleared);
        if (spans_ctas)
            holds &=
                is_apart_from_later(&(struct pair){p, property, .pairing = IN_TWO_CTAS, .gaps = &gaps}, i, cleared);
    }
    if (has_work_left(p))
        return holds;
    memset(cleared, false, p->facts->kernel->ops.count);
    add_obstacle(p, (struct obstacle){property, TOO_LARGE});
    return false;
}
