#include "analysis/engine/run.h"
#include "analysis/engine/execute.h"
#include "analysis/engine/machine/branch.h"
#include "analysis/engine/machine/cells.h"
#include "analysis/engine/machine/clocks.h"
#include "analysis/engine/machine/memory.h"
#include "analysis/engine/machine/outside.h"
#include "analysis/engine/machine/remote.h"
#include "analysis/engine/machine/schedule.h"
#include "analysis/engine/machine/trips.h"
#include "analysis/engine/sync/barriers.h"
#include "analysis/engine/sync/cluster.h"
#include "analysis/engine/sync/collectives.h"
#include "analysis/engine/sync/late_waits.h"
#include "analysis/engine/sync/stalls.h"
#include "analysis/engine/sync/tensor_copies.h"
#include "analysis/engine/sync/tensor_memory.h"
#include "analysis/ir/walk.h"

enum {
    BASE_STEPS = 40000,     /* past these, loops that the host bounds are left once they have gone round twice */
    PASSES_ALLOWED = 6,     /* over the whole program, on top of that */
    HARD_LIMIT_FACTOR = 24, /* and then the run stops */
    MOST_STEPS = 16000000,
    FIRST_TIME = 2, /* time 1 only says that a block has started */
};

/* Whether a block waits for one flag after another. It takes a third block to go past the first. */
static bool looks_back(const struct subject *subject)
{
    vec_each (access, &subject->facts->accesses) {
        const struct loop *loop = block_loop(subject->kernel, access->op->block);
        if (access->space == SPACE_GLOBAL && loop && loop->parent && traits_of(subject, loop)->polls &&
            subject->agenda.waits.polls[op_id(subject->kernel, access->op)] == POLL &&
            depends_on(subject->facts, access->address) & DEPENDS_ON_CTAID &&
            changes_in(subject->kernel, access->address, loop->parent))
            return true;
    }
    return false;
}

static uint32_t ctas_to_run(const struct subject *subject, const struct trial *trial, uint32_t warps_per_cta)
{
    /* More blocks than these show nothing new, and a grid that is run whole must not cost much. */
    enum { MOST_CTAS = 8, MOST_WARPS = 64 };
    if (volume(trial->shape.cluster) > 1 || !trial->assignment.spans_ctas)
        return volume(trial->shape.cluster);
    uint32_t given = component_of(subject->launch->grid, trial->assignment.axis);
    uint32_t usual = !trial->assignment.far_cta && (!given || given > 2) && looks_back(subject) ? 3 : 2;
    return given && !trial->assignment.far_cta && given <= MOST_CTAS && given * warps_per_cta <= MOST_WARPS ? given
                                                                                                            : usual;
}

static void place_threads(struct machine *m, uint32_t thread_total)
{
    m->index_in_cta = arena_alloc(m->arena, (size_t)m->warps * WARP_SIZE, sizeof *m->index_in_cta);
    threads_clear(&m->existing, m->warps);
    for (uint32_t w = 0; w < m->warps; w++) {
        uint32_t first = w % m->warps_per_cta * WARP_SIZE;
        m->cta_of_warp[w] = (uint8_t)(w / m->warps_per_cta);
        m->existing.warp[w] = (uint32_t)bit_mask(thread_total - first);
        for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
            m->index_in_cta[(size_t)w * WARP_SIZE + lane] = (uint16_t)(first + lane);
    }
}

static void retire(struct machine *m)
{
    threads_remove(&m->live, &m->running);
    note_waiting(m, &m->running, NULL);
    collectives_after_exit(m);
    barriers_after_exit(m);
    cluster_after_exit(m);
}

static struct range stretch_of(const struct threads *threads)
{
    uint32_t first = threads_first(threads) / WARP_SIZE, end = threads->warps;
    while (!threads->warp[end - 1])
        end--;
    return (struct range){first, end - first};
}

/* Holds back the first thread that comes to an atomic whose result matters, so that another one wins. */
static bool yield_first(struct machine *m, const struct op *op)
{
    if (op->effect != EFFECT_ATOMIC || op_opcode(op) != OP_ATOM || !op->results.count ||
        !has_number(m, op->results.first))
        return false;
    m->outcome.has_contest = true;
    if (!m->trial->yields || m->has_yielded)
        return false;
    struct threads contending;
    threads_copy(&contending, &m->running);
    keep_true(cell_of(m, op->guard), &contending);
    if (!threads_any(&contending))
        return false;
    m->has_yielded = true;
    threads_put(&m->yielding, threads_first(&contending));
    park(m, &m->yielding, op);
    place(m, m->step - 1, &m->running);
    return true;
}

/* Runs `running` until it splits, waits or leaves. */
static void advance(struct machine *m)
{
    const struct program *program = m->program;
    m->reschedule = false;
    m->stretch = stretch_of(&m->running);
    while (m->step < program->steps.count) {
        const struct step *step = &program->steps.items[m->step++];
        if (step->kind == STEP_BRANCH) {
            if (!take_branch(m, step->subject))
                return;
        } else if (step->kind != STEP_OP) {
            compute_step(m, step);
            continue;
        } else if (yield_first(m, &m->kernel->ops.items[step->subject])) {
            return;
        } else {
            execute_op(m, &m->kernel->ops.items[step->subject]);
        }
        if (!m->groups.count)
            expire_cells(m, m->step);
        bool overtaken = m->groups.count && (*vec_last(&m->groups))->step <= m->step;
        if (m->reschedule || overtaken || m->approximation & DERAILED || m->outcome.steps > m->hard_limit) {
            if (threads_any(&m->running))
                place(m, m->step, &m->running);
            return;
        }
    }
    retire(m);
}

/* Every live thread waits. Returns whether some can be made to go on. */
static bool break_stall(struct machine *m)
{
    if (threads_any(&m->yielding)) {
        resume(m, &m->yielding);
        threads_clear(&m->yielding, m->warps);
        return true;
    }
    if (land_awaited_copies(m))
        return true;
    if (threads_any(&m->spinning) && m->idle_wakes++ < IDLE_WAKES) {
        wake_spinners(m);
        return true;
    }
    if (collectives_break_stall(m))
        return true;
    if (threads_any(&m->spinning)) {
        /* An mbarrier is in the block's own hands. Anything else may be written by the host or by another block. */
        if (blame_mbarrier_stall(m))
            return false;
        wake_spinners(m);
        return true;
    }
    return barriers_break_stall(m) || cluster_break_stall(m);
}

static void run_to_end(struct machine *m)
{
    while (m->groups.count && m->outcome.steps <= m->hard_limit && !(m->approximation & DERAILED)) {
        expire_cells(m, (*vec_last(&m->groups))->step);
        if (pick_group(m))
            advance(m);
        else if (!break_stall(m))
            return;
    }
    if (m->groups.count && m->hard_limit && !(m->approximation & DERAILED))
        give_up(m, NULL, "its budget of steps is spent");
}

/* A run that is only about the grid has no barriers, and takes all that one block does to be in order. */
static void order_each_cta(struct machine *m)
{
    uint32_t now = m->now;
    m->now = UINT32_MAX;
    for (uint32_t cta = 0; cta < m->ctas; cta++) {
        struct threads threads = threads_of_cta(m, &m->existing, cta);
        synchronise(m, &threads);
    }
    m->now = now;
}

static void start(struct machine *m)
{
    const struct trial *trial = m->trial;
    m->thread_count = m->warps * WARP_SIZE;
    m->cells = arena_array(m->arena, struct cell, m->program->cell_count);
    for (size_t i = 0; i < COUNT_OF(m->spare); i++)
        m->spare[i] = room_for_column(m->arena, WIDE_LANES, m->warps);
    m->rooms = (struct rooms){m->arena, m->warps};
    m->loops = arena_array(m->arena, struct loop_state, m->kernel->loops.count);
    m->ending = arena_array(m->arena, bool, m->kernel->loops.count);
    m->waiting_at = arena_array(m->arena, const struct op *, m->thread_count);
    m->places = arena_array(m->arena, struct cta, m->ctas);
    for (uint32_t cta = 0; cta < m->ctas; cta++)
        m->places[cta] = place_cta(m->subject, trial->shape, &trial->assignment, cta, m->ctas);
    threads_copy(&m->live, &m->existing);
    threads_clear(&m->parked, m->warps);
    threads_clear(&m->spinning, m->warps);
    threads_clear(&m->yielding, m->warps);
    set_leaves(m);
    place(m, 0, &m->live);
}

struct outcome run_trial(const struct subject *subject, const struct trial *trial, struct arena *scratch)
{
    const struct kernel *kernel = subject->kernel;
    uint32_t thread_total = volume(trial->shape.cta), warps_per_cta = (thread_total + WARP_SIZE - 1) / WARP_SIZE;
    arena_reset(scratch);
    struct machine m = {.subject = subject,
                        .kernel = kernel,
                        .facts = subject->facts,
                        .trial = trial,
                        .program = trial->program,
                        .arena = scratch,
                        .outcome = {.coverage = no_coverage(kernel),
                                    .branch_origins = arena_array(kernel->arena, origin_set, kernel->cfg.count),
                                    .run_by_later_cta = arena_array(kernel->arena, bool, kernel->ops.count),
                                    .threads_per_cta = warps_per_cta * WARP_SIZE,
                                    .is_confirmed = trial->program->slice.purpose == TO_CONFIRM},
                        .ctas = ctas_to_run(subject, trial, warps_per_cta),
                        .warps_per_cta = warps_per_cta,
                        .times_steered = arena_array(scratch, uint8_t, kernel->cfg.count),
                        .now = FIRST_TIME};
    m.outcome.ctas = m.ctas;
    m.warps = m.ctas * warps_per_cta;
    if (m.warps > MAX_WARPS) {
        m.outcome.gave_up = "its cluster has too many threads";
        return m.outcome;
    }
    m.soft_limit = BASE_STEPS + (uint64_t)PASSES_ALLOWED * m.warps * trial->program->steps.count;
    m.hard_limit = m.soft_limit * HARD_LIMIT_FACTOR < MOST_STEPS ? m.soft_limit * HARD_LIMIT_FACTOR : MOST_STEPS;
    place_threads(&m, thread_total);
    start(&m);
    order_start(&m);
    memory_start(&m);

    if (m.program->slice.questions.only_grid && !subject->agenda.reads_flags)
        order_each_cta(&m);
    run_to_end(&m);
    if (!threads_any(&m.live)) {
        check_lifetimes(&m);
        check_late_waits(&m);
        check_setmaxnreg(&m);
        check_tensor_memory_freed(&m);
    }

    m.outcome.approximation = m.approximation;
    return m.outcome;
}
