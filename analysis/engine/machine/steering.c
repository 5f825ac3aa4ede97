#include "analysis/engine/machine/steering.h"
#include "analysis/engine/machine/cells.h"

enum {
    MAX_STEERING_DEPTH = 4, /* of a predicate's expression */
    STEERS_PER_BRANCH = 2,
};

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded */
static void steer_predicate(const struct machine *m, value_id id, bool outcome, struct threads *threads, unsigned depth)
{
    bool negated;
    id = value_split_not(&m->kernel->values, id, &negated);
    outcome ^= negated;
    const struct value *value = kernel_value(m->kernel, id);
    if (!is_steerable(m->subject, id)) {
        keep_outcome(cell_of(m, id), outcome, threads);
    } else if ((value->kind == VALUE_AND || value->kind == VALUE_OR) && depth < MAX_STEERING_DEPTH) {
        struct threads by_second;
        threads_copy(&by_second, threads);
        steer_predicate(m, value->args[0], outcome, threads, depth + 1);
        steer_predicate(m, value->args[1], outcome, &by_second, depth + 1);
        if ((value->kind == VALUE_AND) == outcome)
            threads_keep(threads, &by_second);
        else
            threads_add(threads, &by_second);
    } else if (value->kind == VALUE_EQ && outcome && cell_varies(cell_of(m, id)) && !m->trial->assignment.spans_ctas) {
        /* An equality that differs between threads usually picks one of them. */
        uint32_t first = threads_first(threads);
        threads_clear(threads, m->warps);
        if (first != NO_THREAD)
            threads_put(threads, first);
    }
}

void keep_steerable(const struct machine *m, value_id predicate, bool outcome, struct threads *threads)
{
    steer_predicate(m, predicate, outcome, threads, 0);
}

/* Words in memory can be anything, so the whole block going one way on them is a step that some data would take. */
void note_steering(struct machine *m, value_id condition, const struct threads *threads)
{
    const struct inputs *inputs = &m->subject->inputs;
    input_set feeding = inputs->feeding[condition];
    bool is_whole = threads_within(&m->live, threads) || !(depends_on(m->facts, condition) & IN_CTA);
    bool is_on_data =
        is_whole && feeding == input_bit(DATA_INPUT) && !(depends_on(m->facts, condition) & DEPENDS_ON_LANE);
    bool is_plain = is_on_data || (feeding && !(depends_on(m->facts, condition) & IN_CTA));
    m->approximation |= FORCED_BRANCH;
    m->outcome.forced_inputs |= feeding;
    m->outcome.steered_inputs |= !is_plain ? UINT64_MAX : is_on_data ? 0 : feeding;
    m->forced_words |= inputs->words[condition];
    m->last_false_step = is_on_data ? m->last_false_step : m->now;
    m->last_forced = condition;
}

void note_test(struct machine *m, value_id condition)
{
    const struct inputs *inputs = &m->subject->inputs;
    if (m->outcome.steered_inputs == UINT64_MAX || m->outcome.steered_inputs & inputs->feeding[condition] ||
        (m->forced_words & inputs->words[condition] && condition != m->last_forced))
        m->last_false_step = m->now;
}

uint32_t steered_path(struct machine *m, block_id block, struct threads *threads)
{
    value_id selector = m->kernel->blocks[block].selector;
    uint32_t count = m->kernel->cfg.successors[block].count;
    uint32_t wanted = m->trial->wanted_paths[block] & ~m->outcome.coverage.paths[block];
    if (!wanted || m->times_steered[block] >= STEERS_PER_BRANCH || !is_steerable(m->subject, selector))
        return NO_NODE;
    threads_each (thread, &m->running) {
        uint64_t chosen = number_at(m, selector, thread);
        if (wanted & path_bit(chosen < count ? (uint32_t)chosen : count - 1))
            return NO_NODE;
    }

    uint32_t index = (uint32_t)__builtin_ctz(wanted);
    threads_copy(threads, &m->running);
    if (kernel_value(m->kernel, selector)->bits == 1)
        keep_steerable(m, selector, index != 0, threads);
    if (!threads_any(threads))
        return NO_NODE;
    m->times_steered[block]++;
    if (m->subject->agenda.bypasses[block] & path_bit(index))
        m->last_bypass = m->now;
    note_steering(m, selector, threads);
    return index;
}
