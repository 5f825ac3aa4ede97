#include "analysis/engine/machine/schedule.h"

#include <string.h>

WIDEST_VECTORS void note_waiting(struct machine *m, const struct threads *threads, const struct op *op)
{
    const struct op **waiting_at = m->waiting_at;
    spans_each (span, threads)
        for (size_t i = 0; i < span.count; i++)
            waiting_at[span.first + i] = op;
}

void park(struct machine *m, const struct threads *threads, const struct op *op)
{
    threads_add(&m->parked, threads);
    note_waiting(m, threads, op);
    m->reschedule = true;
}

void resume(struct machine *m, const struct threads *threads)
{
    threads_remove(&m->parked, threads);
    m->reschedule = true;
    m->idle_wakes = 0;
}

void wake_spinners(struct machine *m)
{
    threads_remove(&m->parked, &m->spinning);
    threads_clear(&m->spinning, m->warps);
}

void announce_change(struct machine *m)
{
    m->changes++;
    m->idle_wakes = 0;
    wake_spinners(m);
}

void give_up(struct machine *m, const struct op *op, const char *why)
{
    if (!m->outcome.gave_up) {
        m->outcome.gave_up = why;
        m->outcome.gave_up_at = op ? op->site : NULL;
    }
    m->hard_limit = 0;
    m->reschedule = true;
}

void stop_if_shown_enough(struct machine *m)
{
    const struct trial *trial = m->trial;
    if (trial->has_shown_enough && trial->has_shown_enough(trial->context, &m->outcome)) {
        m->outcome.is_cut_short = true;
        m->hard_limit = 0;
    }
}

/* The groups are sorted with the lowest step last. */
void place(struct machine *m, uint32_t step, const struct threads *threads)
{
    uint32_t at = m->groups.count;
    while (at && m->groups.items[at - 1]->step < step)
        at--;
    spend(m, 1 + (m->groups.count - at) / 4);
    if (at && m->groups.items[at - 1]->step == step) {
        threads_add(&m->groups.items[at - 1]->threads, threads);
        return;
    }
    struct thread_group *group =
        m->spare_groups.count ? vec_pop(&m->spare_groups) : arena_alloc(m->arena, 1, sizeof *group);
    group->step = step;
    threads_copy(&group->threads, threads);
    vec_push(m->arena, &m->groups, group);
    memmove(&m->groups.items[at + 1], &m->groups.items[at], (m->groups.count - 1 - at) * sizeof(void *));
    m->groups.items[at] = group;
}

bool pick_group(struct machine *m)
{
    for (uint32_t at = m->groups.count; at-- > 0;) {
        struct thread_group *group = m->groups.items[at];
        spend(m, 1);
        if (threads_within(&group->threads, &m->parked))
            continue;
        m->step = group->step;
        threads_copy(&m->running, &group->threads);
        threads_remove(&m->running, &m->parked);
        threads_keep(&group->threads, &m->parked);
        if (!threads_any(&group->threads)) {
            memmove(&m->groups.items[at], &m->groups.items[at + 1], (--m->groups.count - at) * sizeof(void *));
            vec_push(m->arena, &m->spare_groups, group);
        }
        return true;
    }
    return false;
}

const struct op *take_waiting_at_one_op(const struct machine *m, const struct threads *threads, struct threads *taken)
{
    const struct op *op = m->waiting_at[threads_first(threads)];
    threads_clear(taken, m->warps);
    threads_each (thread, threads)
        if (m->waiting_at[thread] == op)
            threads_put(taken, thread);
    return op;
}
