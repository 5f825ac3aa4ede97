#include "analysis/engine/machine/trips.h"
#include "analysis/engine/machine/cells.h"
#include "analysis/engine/machine/schedule.h"

enum {
    LONGEST_FIXED_LOOP = 4096, /* in trips. A longer one is probably endless. */
    LONG_LOOP_STEPS = 6000,    /* a loop that the host bounds is left after this much work */
    SHORT_LOOP = 64,           /* in trips: so far, one whose count is known is run as if the code had fixed it */
    LONG_POLL_TRIPS = 8,       /* with no thread getting out */
    VISITS_IN_FULL = 2,
};

/* To cut short one side of a pipeline would end the run. */
static bool is_one_side(const struct machine *m, const struct loop_traits *traits)
{
    return traits->synchronises && !threads_within(&m->live, &m->running);
}

/* Whether the tests for leaving it have gone by what is given alone. */
static bool has_known_count(const struct machine *m, const struct loop *loop)
{
    for (block_id block = loop->header; block <= loop->last; block++)
        vec_each (successor, &m->kernel->cfg.successors[block])
            if (m->outcome.branch_origins[block] && !loop_contains(loop, *successor) &&
                !m->kernel->blocks[*successor].doomed)
                return false;
    return true;
}

static bool runs_too_long(const struct machine *m, const struct loop *loop)
{
    const struct loop_traits *traits = traits_of(m->subject, loop);
    const struct loop_state *state = &m->loops[loop->id];
    uint64_t steps = m->outcome.steps;
    if (traits->polls)
        return state->trips > LONG_POLL_TRIPS &&
               (m->idle_wakes > IDLE_WAKES || (!traits->polls_shared && steps > m->soft_limit));
    if (state->trips < 2)
        return false;
    if (is_one_side(m, traits))
        return traits->steerable ? steps > m->hard_limit / 2 : state->trips > LONGEST_FIXED_LOOP;

    uint32_t enough = traits->is_ring ? m->subject->wanted_trips : 2;
    /* To leave a ring of mbarriers early leaves copies in flight, and nothing after that can be judged. */
    if (m->mbarriers && traits->is_ring && state->trips <= 4 * enough && steps < m->hard_limit / 2)
        return false;
    bool has_shown_its_pattern = state->trips > 2 * enough + 2 || m->approximation & FORCED_BRANCH;
    if (!traits->steerable || (state->trips < SHORT_LOOP && has_known_count(m, loop)))
        return state->trips > LONGEST_FIXED_LOOP || (has_shown_its_pattern && steps > 2 * m->soft_limit);
    if (steps > m->soft_limit && (state->trips >= enough || steps > 4 * m->soft_limit))
        return true;
    return has_shown_its_pattern && steps - state->entered_at > LONG_LOOP_STEPS;
}

static void note_forced_exit(struct machine *m, const struct loop *loop)
{
    const struct loop_traits *traits = traits_of(m->subject, loop);
    m->has_cut_loop |= !traits->polls;
    m->last_forced_exit = traits->synchronises ? m->now : m->last_forced_exit;
    m->approximation |= (traits->writes_shared ? SKIPPED_STORES : 0) | (traits->synchronises ? SKIPPED_ARRIVALS : 0);
    /* Other threads may stay in step with these for longer, or be waiting for what they have not yet done. */
    m->approximation |= traits->polls ? ABANDONED_WAIT : 0;
    if (traits->polls ? traits->polls_shared : is_one_side(m, traits))
        m->approximation |= DERAILED;
}

static bool all_choose(const struct machine *m, block_id block, uint32_t index)
{
    struct threads threads;
    threads_copy(&threads, &m->running);
    keep_outcome(cell_of(m, m->kernel->blocks[block].selector), index != 0, &threads);
    return m->kernel->cfg.successors[block].count == 2 && threads_within(&m->running, &threads);
}

uint32_t forced_exit(struct machine *m, block_id block)
{
    struct way_out way = find_way_out(m->kernel, m->program, block, m->ending);
    if (!way.loop)
        return NO_NODE;
    if (!all_choose(m, block, way.path))
        note_forced_exit(m, way.loop);
    return way.path;
}

/* In a long run, an inner loop that has gone round on earlier visits is only passed through. */
static void enter_loop(struct machine *m, const struct loop *loop)
{
    const struct loop_traits *traits = traits_of(m->subject, loop);
    struct loop_state *state = &m->loops[loop->id];
    uint32_t long_visits = state->long_visits + (state->trips != 0);
    m->ending[loop->id] = long_visits >= VISITS_IN_FULL && m->outcome.steps > m->soft_limit && traits->steerable &&
                          !traits->polls && !traits->synchronises;
    *state =
        (struct loop_state){.long_visits = long_visits, .changes_seen = m->changes, .entered_at = m->outcome.steps};
}

void cross_loops(struct machine *m, block_id from, block_id to, const struct threads *threads)
{
    const struct loop *loop = block_loop(m->kernel, from);
    for (; !loop_contains(loop, to); loop = loop->parent)
        if (traits_of(m->subject, loop)->polls && !m->ending[loop->id])
            m->loops[loop->id].trips = 0;
    if (to == m->kernel->cfg.count)
        return;
    for (const struct loop *entered = block_loop(m->kernel, to); entered != loop; entered = entered->parent)
        enter_loop(m, entered);
    if (to > from || !loop)
        return;

    struct loop_state *state = &m->loops[loop->id];
    uint32_t repeats = ++state->trips - traits_of(m->subject, loop)->tests_at_top;
    if (repeats)
        m->outcome.coverage.repeated[loop->id] = true;
    m->ending[loop->id] = runs_too_long(m, loop);
    if (!m->ending[loop->id] && traits_of(m->subject, loop)->polls && state->changes_seen == m->changes) {
        threads_add(&m->spinning, threads);
        threads_add(&m->parked, threads);
        m->reschedule = true;
    }
    state->changes_seen = m->changes;
}
