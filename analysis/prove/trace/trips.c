#include "analysis/prove/trace/trips.h"

#include "analysis/prove/trace/course.h"
#include "analysis/prove/trace/flow.h"

enum { MOST_UNROLLED = 64, UNROLLED_SIZE = 3000, HARD_UNROLLED_SIZE = 20000, MOST_WIDENINGS = 1 };

/* Returns the threads that go round, or NULL. */
static struct strand *walk_trip(struct walker *w, const struct loop *loop, struct strand strand)
{
    walk_blocks(w, arena_copy(w->arena, &strand, 1, sizeof strand), loop->header, loop->last);
    return gather(w, loop->header);
}

/* Returns the threads that are still in the loop after that. */
static struct strand *unroll(struct walker *w, const struct course *course, struct strand *strand)
{
    uint64_t copies = w->copies, size = w->relevance.size[course->loop->id];
    uint64_t most = (w->request->is_thorough ? HARD_UNROLLED_SIZE : UNROLLED_SIZE) / (copies * (size + 1));
    uint32_t trips = fixed_trips(course, most < MOST_UNROLLED ? (uint32_t)most : MOST_UNROLLED);
    w->copies *= trips;
    for (uint32_t trip = 0; trip < trips && strand; trip++)
        strand = walk_trip(w, course->loop, *strand);
    w->copies = copies;
    return strand;
}

static enum sharing phi_sharing(const struct course *course, uint32_t index)
{
    const struct walker *w = course->walker;
    enum sharing first = term_traits(w->terms, course->entering->phis[index])->sharing;
    return narrower(narrower(first, w->trips), w->of_phi[course->phis.first + index].sharing);
}

static uint64_t phi_ones(const struct course *course, uint32_t index)
{
    const struct walker *w = course->walker;
    term first = course->entering->phis[index];
    uint64_t supposed = w->request->is_thorough ? w->of_phi[course->phis.first + index].ones : UINT64_MAX;
    return (term_traits(w->terms, first)->bounds.ones | supposed) & bit_mask(term_at(w->terms, first)->bits);
}

/* Knowns about a loop tell of every symbol made since `first`. */
static void add_loop_known(struct walker *w, const struct path *path, term holds, term first)
{
    add_known(w, term_implies(w->terms, path->guard, holds), first, w->terms->values.count);
}

/* The phis at the start of any trip. If that is the trip `known`, they are those that `strand` brings. */
static term *any_state(const struct course *course, term trip, term known, const struct strand *strand, term first)
{
    struct walker *w = course->walker;
    struct terms *terms = w->terms;
    term *phis = counters_at(course, trip), as_brought = TRUE_VALUE;
    for (uint32_t i = 0; i < course->phis.count; i++) {
        if (phis[i] || !strand->phis[i])
            continue;
        uint64_t ones = phi_ones(course, i);
        phis[i] = new_unknown(w, term_at(terms, strand->phis[i])->bits, phi_sharing(course, i),
                              (struct bounds){0, ones, ones});
        as_brought = term_and(terms, as_brought, term_equal(terms, phis[i], strand->phis[i]));
    }
    if (w->request->is_thorough) {
        term came_round = goes_round(course, counters_at(course, term_with(terms, VALUE_SUB, trip, 1)), phis);
        add_loop_known(w, strand->path, term_select(terms, term_equal(terms, trip, known), as_brought, came_round),
                       first);
    }
    return phis;
}

/* What was supposed at the start of an arbitrary trip must hold at the start of the next. */
static void check_suppositions(const struct course *course, const struct strand *back)
{
    struct walker *w = course->walker;
    enum sharing agree = term_traits(w->terms, path_beyond(w->terms, back->path, course->entering->path))->sharing;
    if (agree > w->trips) {
        w->trips_of_loop[course->loop->id] = agree;
        w->has_weakened = true;
    }
    for (uint32_t i = 0; i < course->phis.count; i++) {
        if (course->steps[i] || !back->phis[i])
            continue;
        struct supposition *supposed = &w->of_phi[course->phis.first + i];
        const struct term_traits *next = term_traits(w->terms, back->phis[i]);
        if (next->sharing > phi_sharing(course, i)) {
            supposed->sharing = next->sharing;
            w->has_weakened = true;
        }
        if (next->bounds.ones & ~phi_ones(course, i)) {
            supposed->ones |= next->bounds.ones;
            supposed->ones |= supposed->widenings >= MOST_WIDENINGS ? -supposed->ones : 0;
            supposed->ones |= supposed->widenings++ > MOST_WIDENINGS ? UINT64_MAX : 0;
            w->has_weakened = true;
        }
    }
}

/* The threads that go on after the loop are on none of these strands. */
static void drop_strands(struct walker *w, const struct strand *strands, term first)
{
    for (; strands; strands = strands->next) {
        add_loop_known(w, strands->path, FALSE_VALUE, first);
        path_drop(w->terms, strands->path);
    }
}

static term new_trip(struct walker *w, uint64_t last)
{
    term trip = new_unknown(w, 64, SAME_IN_CTA, between(0, last));
    add_input(w, trip, NO_VALUE);
    return trip;
}

/* If every trip has a barrier, only the very next one can race with this. */
static void walk_later_trip(const struct course *course, struct strand later, term trip, bool waits, term first)
{
    struct walker *w = course->walker;
    if (!waits) {
        term other = new_trip(w, term_traits(w->terms, trip)->bounds.high);
        add_loop_known(w, later.path, term_binary(w->terms, VALUE_LT_U, trip, other), first);
        later.phis = any_state(course, other, term_with(w->terms, VALUE_ADD, trip, 1), &later, first);
    }
    w->is_repeat = true;
    drop_strands(w, walk_trip(w, course->loop, later), first);
    drop_strands(w, w->halted, first);
    w->halted = NULL;
    w->is_repeat = false;
}

static void summarise(struct walker *w, const struct course *course)
{
    struct terms *terms = w->terms;
    const struct loop *loop = course->loop;
    struct strand strand = *course->entering;
    bool waits = always_waits(w, loop);
    if (waits && w->is_repeat) {
        walk_trip(w, loop, strand);
        return;
    }

    enum sharing around = w->trips;
    enum sharing at_first = term_traits(terms, goes_round(course, strand.phis, NULL))->sharing;
    w->trips = narrower(narrower(SAME_IN_CTA, around), narrower(at_first, w->trips_of_loop[loop->id]));
    term first = terms->values.count, trip = new_trip(w, last_trip(course));
    strand.phis = any_state(course, trip, term_constant(terms, 64, 0), &strand, first);
    if (waits)
        vec_push(w->arena, &w->trace.orderings,
                 (struct ordering){MEETING_CTA, strand.path, term_not(terms, term_with(terms, VALUE_EQ, trip, 0))});

    /* No access of the loop may join a family from before it. */
    uint32_t families = w->trace.families.count;
    w->latest_families = (struct map){0};
    const struct strand *back = walk_trip(w, loop, strand);
    if (back)
        check_suppositions(course, back);

    /* Threads that are each on a trip of their own have met in every pair of trips already. */
    uint32_t latest = w->exposed.count ? *vec_last(&w->exposed) + 1 : 0;
    if (back && !w->is_repeat && w->trips != OWN_TO_THREAD && latest > families && latest > back->first_rival)
        walk_later_trip(course, *back, trip, waits, first);
    else
        drop_strands(w, back, first);
    w->trips = around;
}

void walk_loop(struct walker *w, const struct loop *loop, struct strand *entering)
{
    const struct ids *outliving = &w->relevance.outliving[loop->id];
    w->entry[loop->id] = entering->path;
    w->on_leaving[loop->id] = arena_array(w->arena, term, outliving->count);
    w->terms->work += 4 * (uint64_t)(loop->last - loop->header);

    struct course course = find_course(w, loop, entering);
    course.entering = unroll(w, &course, entering);
    if (course.entering)
        summarise(w, &course);
    for (uint32_t i = 0; i < outliving->count; i++)
        w->of_value[outliving->items[i]] = w->on_leaving[loop->id][i];
}
