#include "analysis/engine/machine/memory.h"

#include "analysis/engine/machine/cells.h"
#include "analysis/engine/machine/fast_access.h"
#include "analysis/engine/machine/outside.h"
#include "analysis/engine/machine/record.h"
#include "analysis/engine/machine/rows.h"
#include "analysis/engine/machine/traffic.h"
#include "analysis/engine/machine/trips.h"
#include "analysis/facts/merges.h"

struct access_history {
    uint32_t visits;
    bool is_in_later_round;
    uint32_t version, thread_count; /* of its base and its threads, when last it was checked */
};

void memory_start(struct machine *m)
{
    m->memory = arena_new(m->arena, struct memory);
    m->memory->of_region = arena_array(m->arena, struct area *, m->subject->layout.regions.count);
    m->memory->spare_rows = arena_alloc(m->arena, m->thread_count, sizeof(struct row));
    m->memory->history = arena_array(m->arena, struct access_history, m->facts->accesses.count);
}

uint64_t address_at(const struct machine *m, const struct access *access, uint32_t thread)
{
    const struct route *route = route_of(m->subject, access);
    return (number_at(m, route->base, thread) + route->offset) & route->mask;
}

origin_set address_origin(const struct machine *m, const struct access *access)
{
    return cell_of(m, route_of(m->subject, access)->base)->origin | cell_of(m, access->extent)->origin;
}

uint32_t cta_of_address(const struct machine *m, uint64_t address, uint32_t thread)
{
    uint32_t rank = (uint32_t)(address >> RANK_SHIFT & RANK_MASK);
    if (volume(m->trial->shape.cluster) == 1)
        return rank ? NO_NODE : cta_of_thread(m, thread);
    return rank < m->ctas ? rank : NO_NODE;
}

static bool has_wanted_results(const struct machine *m, const struct op *op)
{
    for (uint32_t i = 0; i < op->results.count; i++)
        if (m->program->cell_of[op->results.first + i])
            return true;
    return false;
}

/* Global memory gives samples, over which anything that the run has stored is then laid. */
static void open_results(struct machine *m, const struct visit *visit, const struct threads *threads, bool is_global)
{
    const struct access *access = visit->touch.access;
    if (is_global)
        draw_memory(m, access, threads);
    for (value_id id = access->op->results.first; id < access->op->results.first + access->op->results.count; id++)
        if (m->program->cell_of[id])
            cell_open(m, id, threads, is_global ? cell_of(m, id)->origin : visit->origin);
}

/* Of a global access in one run. Later trips of a loop that the host bounds show no new kind of collision. */
static uint32_t visits_checked(const struct machine *m, const struct access *access)
{
    enum { IN_HOST_LOOP = 4, IN_FIXED_LOOP = 16 };
    const struct loop *loop = block_loop(m->kernel, access->op->block);
    return loop && !traits_of(m->subject, loop)->steerable ? IN_FIXED_LOOP : IN_HOST_LOOP;
}

/* Whether the access's loop lies in one with a barrier that has gone round, so that it has new partners to meet. */
static bool is_in_later_round(const struct machine *m, const struct access *access)
{
    for (const struct loop *loop = block_loop(m->kernel, access->op->block); loop && loop->parent; loop = loop->parent)
        if (m->loops[loop->parent->id].trips && traits_of(m->subject, loop->parent)->synchronises)
            return true;
    return false;
}

/* A read that cannot race, from where it read last time, has nothing new to show. */
static bool is_repeat(struct machine *m, struct visit *visit, const struct threads *threads)
{
    const struct access *access = visit->touch.access;
    struct access_history *history = &m->memory->history[access_id(m->facts, access)];
    uint32_t thread_count = threads_count(threads);
    bool same = history->visits++ && history->version == visit->base->version && history->thread_count == thread_count;
    history->version = visit->base->version;
    history->thread_count = thread_count;
    visit->checks_unwritten &= !same || m->program->slice.questions.follows_undefined;
    if (access->space == SPACE_GLOBAL && !history->is_in_later_round && is_in_later_round(m, access))
        *history = (struct access_history){1, true, history->version, thread_count};
    if (access->space == SPACE_GLOBAL || access->space == SPACE_CONST)
        return history->visits > visits_checked(m, access) && !access_is_strong(access) &&
               !(visit->checks_place && visit->route->variable);
    return same && access->kind == ACCESS_READ && !visit->checks_races && !visit->wants_results;
}

/* Unless blocks wait for something, a run that is only about the grid takes each block to be in order already. */
static bool is_in_order_anyway(const struct machine *m, const struct access *access)
{
    return access->space == SPACE_SHARED && m->program->slice.questions.only_grid && !m->subject->agenda.reads_flags &&
           !m->kernel->uses[OP_MBARRIER_INIT];
}

static struct visit start_visit(struct machine *m, const struct access *access, const struct delivery *delivery)
{
    const struct route *route = route_of(m->subject, access);
    check_set checks = checks_of(m, access->op);
    const bool *compared = m->program->slice.questions.compared;
    bool compares = compared && compared[op_id(m->kernel, access->op)] && access_writes(access);
    return (struct visit){
        .touch = {.access = access,
                  .size = access->size,
                  .issued_at = delivery ? delivery->issued_at : 0,
                  .is_chosen_by_data = compares && stores_choice_of_data(m->facts, access)},
        .delivery = delivery,
        .route = route,
        .base = cell_of(m, route->base),
        .origin = address_origin(m, access),
        .checks_place = checks & CHECK_PLACE,
        .checks_races = checks & CHECK_RACES && !is_in_order_anyway(m, access) &&
                        !((access->kind == ACCESS_READ || access->order == ORDER_VOLATILE) &&
                          m->subject->agenda.waits.polls[op_id(m->kernel, access->op)]),
        .checks_unwritten = !m->program->slice.questions.only_grid && access->kind != ACCESS_WRITE &&
                            !sets_bits(access) && m->kernel->function->is_entry && !m->kernel->function->is_listing,
        .wants_results = has_wanted_results(m, access->op) && access->footprint == FOOTPRINT_PLAIN,
        .compares = compares,
        .is_flag = access_is_strong(access) && (m->subject->agenda.has_flags || m->trial->added_fences),
    };
}

bool run_access(struct machine *m, const struct access *access, const struct threads *threads,
                const struct delivery *delivery)
{
    struct visit visit = start_visit(m, access, delivery);
    /* A store that races with nothing may still hit an mbarrier, which looks it up in the shadow. */
    visit.checks_races |= m->mbarriers && access->kind == ACCESS_WRITE && access->space == SPACE_SHARED &&
                          !m->subject->agenda.waits.polls[op_id(m->kernel, access->op)];
    if (delivery && delivery->size)
        return run_rest_of_copy(m, &visit, threads_first(threads));
    uint64_t first_address = access->space == SPACE_GENERIC ? thread_address(&visit, threads_first(threads)) : 0;
    bool is_global = space_of(access, first_address) == SPACE_GLOBAL;
    bool is_lost = visit.origin & FROM_STAND_IN && !(visit.origin & FROM_DATA);
    record_use(m, visit.base, threads, access->op->site);
    if (access->kind == ACCESS_WRITE && !is_global && access->space != SPACE_LOCAL &&
        visit.origin & (FROM_DATA | FROM_STAND_IN))
        make_murky(m, visit.route->region);
    if (is_lost || access->footprint != FOOTPRINT_PLAIN)
        guess_results(m, access->op, threads);
    if (is_lost) {
        m->approximation |= access_is_strong(access) ? ABANDONED_WAIT : 0;
        return false;
    }
    if (checks_of(m, access->op) & MEASURE)
        measure_traffic(m, access, threads);

    bool is_plain_input = is_global && !access_is_strong(access) && !visit.checks_races;
    bool is_idle = is_repeat(m, &visit, threads) || (is_plain_input && !visit.checks_place);
    if (visit.wants_results && is_global && (is_idle || is_plain_input)) {
        draw_memory(m, access, threads);
        visit.wants_results = false;
    } else if (visit.wants_results) {
        open_results(m, &visit, threads, is_global);
    }
    if (!is_idle) {
        begin_access(m, access, visit.origin, false);
        if (!run_fast_access(m, &visit, threads))
            run_slow_access(m, &visit, threads);
    }
    return !visit.is_lost;
}

uint32_t box_bytes(const struct machine *m, const struct op *op)
{
    int64_t offset;
    const struct value *map =
        kernel_value(m->kernel, value_split_offset(&m->kernel->values, tensor_map_of(op), &offset));
    const struct launch *launch = m->subject->launch;
    for (uint32_t i = 0; i < launch->box_count && map->kind == VALUE_ADDRESS && !mnemonic_has(op->mnemonic, MOD_HALO);
         i++)
        if (launch->boxes[i].index == m->kernel->objects.items[map->object].param_index &&
            launch->boxes[i].offset == offset && launch->boxes[i].bytes <= MAX_SHARED_BYTES)
            return launch->boxes[i].bytes;
    return 0;
}

void deposit(struct machine *m, const struct access *access, uint32_t thread, uint32_t word)
{
    uint32_t place = shared_offset(address_at(m, access, thread));
    const struct region *region = region_at(&m->subject->layout, SPACE_SHARED, place);
    struct area *area = region ? region_area(m, region, cta_of_thread(m, thread)) : NULL;
    if (!area || !area->bytes || place - region->base + sizeof word > area->size)
        return;
    for (uint32_t i = 0; i < sizeof word; i++) {
        area->bytes[place - region->base + i] = (uint8_t)(word >> 8 * i);
        area->origins[(place - region->base + i) >> area->shift] = 0;
    }
}
