#include "analysis/prove/convergence.h"

#include "analysis/prove/obstacles.h"

enum { BARRIERS = 16, WARPGROUP_SIZE = 128 };

struct checker {
    struct prover *p;
    struct terms *terms;
    const struct meeting *meeting;
    bool *users[BARRIERS]; /* the threads of each barrier, once it has been seen */
    struct map settled;    /* what has been shown: it stays so, as knowns are only added */
};

/* Returns false, for the caller to return. */
static bool fail(const struct checker *c, struct obstacle obstacle)
{
    obstacle.site = c->meeting->site;
    obstacle.op = c->meeting->op;
    add_obstacle(c->p, obstacle);
    return false;
}

static bool give_up(const struct checker *c, const char *reason)
{
    return fail(c, (struct obstacle){PROPERTY_CONVERGENCE, reason});
}

static bool rule_out(struct checker *c, term goal, const char *what, term topic)
{
    struct question question = {IN_ONE_CTA, goal, {c->meeting->knowns, c->meeting->knowns}, topic};
    if (map_get(&c->settled, goal))
        return true;
    enum answer answer = ask(c->p, question);
    *map_slot(c->p->arena, &c->settled, goal) = answer == IMPOSSIBLE;
    return answer == IMPOSSIBLE ||
           fail(c, obstacle_in(c->p, PROPERTY_CONVERGENCE, what, question, answer, &(uint64_t){0}));
}

static term second(const struct checker *c, term id)
{
    return twin(c->p, IN_ONE_CTA, id);
}

static bool is_shared_by(const struct terms *terms, enum sharing sharing, enum sharing group)
{
    return sharing <= (terms->threads <= WARP_SIZE ? SAME_IN_WARP : group);
}

static bool agree_on(const struct checker *c, term id, enum sharing group)
{
    return is_shared_by(c->terms, term_traits(c->terms, id)->sharing, group);
}

/* The second thread comes whenever the first does, if `is_partner`. */
static bool partner_comes(struct checker *c, term is_partner)
{
    const struct meeting *m = c->meeting;
    term absent = term_and(c->terms, is_partner, term_not(c->terms, second(c, m->excused)));
    return rule_out(c, term_and(c->terms, m->guard, absent), "which threads come here", m->excused);
}

/* A barrier that always has the same threads cannot match one group's arrival with another's. */
static bool keeps_users(struct checker *c, uint64_t barrier, const uint64_t *numbers, uint64_t count)
{
    if (barrier >= BARRIERS)
        return false;
    bool is_new = !c->users[barrier], *users = c->users[barrier];
    if (is_new)
        users = c->users[barrier] = arena_array(c->p->arena, bool, c->terms->threads);
    for (uint32_t t = 0; t < c->terms->threads; t++) {
        users[t] |= is_new && numbers[t] == barrier;
        if (users[t] != (numbers[t] == barrier))
            return false;
        count -= users[t];
    }
    return count == 0;
}

static bool has_fixed_users(struct checker *c)
{
    const struct meeting *m = c->meeting;
    bool is_counted = m->kind == MEETING_COUNTED;
    if (!term_traits(c->terms, m->who)->is_concrete || !agree_on(c, m->who, is_counted ? SAME_IN_WARP : SAME_IN_CTA) ||
        (is_counted && (!term_is_constant(c->terms, m->count) || term_at(c->terms, m->count)->number % WARP_SIZE)))
        return false;
    uint64_t key = pair_key(m->who, m->count),
             count = is_counted ? term_at(c->terms, m->count)->number : c->terms->threads;
    if (map_get(&c->settled, key))
        return true;
    const uint64_t *numbers = term_numbers(c->terms, m->who);
    for (uint32_t t = 0; t < c->terms->threads; t++)
        if (t % WARP_SIZE ? numbers[t] != numbers[t - 1]
                          : (!is_counted || numbers[t] != NO_BARRIER) && !keeps_users(c, numbers[t], numbers, count))
            return false;
    *map_slot(c->p->arena, &c->settled, key) = true;
    return true;
}

static bool barrier_converges(struct checker *c)
{
    const struct meeting *m = c->meeting;
    if (!has_fixed_users(c))
        return give_up(c, "this barrier is not always for the same threads, all at one instruction");
    if (m->kind == MEETING_CTA)
        return agree_on(c, m->excused, SAME_IN_CTA) || partner_comes(c, TRUE_VALUE);
    return agree_on(c, m->guard, SAME_IN_CTA) || partner_comes(c, term_equal(c->terms, m->who, second(c, m->who)));
}

static bool mask_converges(struct checker *c)
{
    const struct meeting *m = c->meeting;
    struct terms *terms = c->terms;
    term is_named = term_has_lane(terms, m->who, terms->thread);
    if (m->source) {
        term first = term_with(terms, VALUE_AND, terms->thread, ~(uint64_t)(WARP_SIZE - 1));
        term exists = terms->threads % WARP_SIZE
                          ? term_with(terms, VALUE_LT_U, term_or(terms, first, m->source), terms->threads)
                          : TRUE_VALUE;
        is_named = term_and(terms, is_named, term_and(terms, exists, term_has_lane(terms, m->who, m->source)));
    }
    if (!rule_out(c, term_and(terms, m->guard, term_not(terms, is_named)),
                  m->source ? "whether the mask has this lane and the one that it reads"
                            : "whether the mask has this lane",
                  is_named))
        return false;
    if (agree_on(c, m->who, SAME_IN_WARP) && agree_on(c, m->excused, SAME_IN_WARP))
        return true;
    term is_partner = term_and(terms, in_one_warp(c->p), term_has_lane(terms, m->who, second(c, terms->thread)));
    term differs = term_and(terms, second(c, m->guard), term_not(terms, term_equal(terms, m->who, second(c, m->who))));
    return partner_comes(c, is_partner) &&
           rule_out(c, term_and(terms, m->guard, term_and(terms, is_partner, differs)), "the mask", m->who);
}

static bool group_converges(struct checker *c, uint32_t size)
{
    struct terms *terms = c->terms;
    uint32_t whole = terms->threads - terms->threads % size;
    term is_left_over = term_not(terms, term_with(terms, VALUE_LT_U, terms->thread, whole));
    if (!rule_out(c, term_and(terms, c->meeting->guard, is_left_over), "whether a short group comes here",
                  c->meeting->guard))
        return false;
    if (agree_on(c, c->meeting->guard, size == WARP_SIZE ? SAME_IN_WARP : SAME_IN_CTA))
        return true;
    return partner_comes(
        c, term_with(terms, VALUE_LT_U, term_binary(terms, VALUE_XOR, terms->thread, second(c, terms->thread)), size));
}

static bool branch_converges(struct checker *c)
{
    const struct meeting *m = c->meeting;
    struct terms *terms = c->terms;
    if (agree_on(c, m->who, SAME_IN_WARP))
        return true;
    term both = term_and(terms, in_one_warp(c->p), term_and(terms, m->guard, second(c, m->guard)));
    return rule_out(c, term_and(terms, both, term_not(terms, term_equal(terms, m->who, second(c, m->who)))),
                    "the way that this uniform branch goes", m->who);
}

static bool converges_on_one_trip(struct checker *c)
{
    switch (c->meeting->kind) {
    case MEETING_CTA:
    case MEETING_COUNTED: return barrier_converges(c);
    case MEETING_MASK: return mask_converges(c);
    case MEETING_WARP: return group_converges(c, WARP_SIZE);
    case MEETING_WARPGROUP: return group_converges(c, WARPGROUP_SIZE);
    case MEETING_BRANCH: return branch_converges(c);
    }
    return false;
}

static bool keeps_step(const struct terms *terms, const struct meeting *meeting)
{
    bool is_of_warp = meeting->kind == MEETING_MASK || meeting->kind == MEETING_WARP;
    return is_shared_by(terms, meeting->trips, is_of_warp ? SAME_IN_WARP : SAME_IN_CTA);
}

const struct meeting *find_meeting_out_of_step(const struct prover *p)
{
    vec_each (meeting, &p->trace.meetings)
        if (!keeps_step(&p->terms, meeting))
            return meeting;
    return NULL;
}

bool prove_convergence(struct prover *p)
{
    struct checker c = {.p = p, .terms = &p->terms};
    bool holds = true;
    vec_each (meeting, &p->trace.meetings) {
        c.meeting = meeting;
        if (!has_work_left(p))
            return give_up(&c, TOO_LARGE);
        p->proof->has_leavers |= meeting->excused && meeting->excused != meeting->guard;
        if (!converges_on_one_trip(&c))
            holds = false;
        else if (!keeps_step(c.terms, meeting))
            holds = give_up(&c, OUT_OF_STEP);
        if (!holds && !has_room_for_obstacle(p, PROPERTY_CONVERGENCE))
            break;
    }
    return holds;
}
