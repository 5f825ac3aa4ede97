#include "analysis/ledger/globals.h"

#include "analysis/facts/alignment.h"
#include "analysis/facts/indices.h"
#include "analysis/facts/linear.h"
#include "analysis/facts/locations.h"

/* How the kernel uses the global memory behind one pointer. */
enum pointer_use { STORED = 1 << 0, READ = 1 << 1, UPDATED_STRONGLY = 1 << 2 };

struct survey {
    const struct facts *facts;
    const struct kernel *kernel;
    struct agenda *agenda;
    struct map uses; /* by root */
};

static bool is_plain_global(const struct access *access)
{
    return access->space == SPACE_GLOBAL && access->root && access->footprint == FOOTPRINT_PLAIN;
}

static enum pointer_use use_by(const struct survey *survey, const struct access *access)
{
    if (access->order != ORDER_WEAK && access->order != ORDER_VOLATILE)
        return access_writes(access) ? UPDATED_STRONGLY : 0;
    if (access->kind == ACCESS_WRITE)
        return STORED;
    return survey->agenda->waits.polls[op_id(survey->kernel, access->op)] == POLL ? 0 : READ;
}

static bool may_race(const struct survey *survey, const struct access *access)
{
    uint32_t use = is_plain_global(access) ? map_get(&survey->uses, access->root) : 0;
    return use & STORED || (use & READ && use & UPDATED_STRONGLY);
}

/* A store that blocks share may be a fault. A ticket that they share shows which of them work together. */
static void note_axes(struct survey *survey, const struct access *access, axis_set *left_at_one)
{
    axis_set idle = idle_axes(&survey->agenda->grid, access->address);
    if (access->kind == ACCESS_WRITE) {
        survey->agenda->contested_axes |= idle & (axis_set)~survey->agenda->grid.optional;
        *left_at_one |= idle & survey->agenda->grid.optional;
    } else if (access->kind == ACCESS_ATOMIC && access->op->results.count) {
        survey->agenda->contested_axes |= idle;
    }
}

/* Pointers are taken to be aligned, so a constant or a multiple of the thread's index is all that can be wrong. */
static bool may_be_misplaced(struct survey *survey, const struct access *access)
{
    const struct variable *variable = access->root ? root_variable(survey->kernel, access->root) : NULL;
    if (!access->root || access->footprint != FOOTPRINT_PLAIN || (!variable && access->size == 1))
        return false;
    struct linear form = linear_form(survey->kernel, access->address);
    uint64_t strides = (uint64_t)form.constant, strides_of_blocks = 0;
    bool is_by_host = false;
    for (uint32_t i = 0; i < form.count; i++) {
        if (form.terms[i].value == access->root)
            continue;
        is_by_host |= (depends_on(survey->facts, form.terms[i].value) & STEERABLE & ~DEPENDS_ON_CTAID) != 0;
        strides |= (uint64_t)form.terms[i].factor;
        strides_of_blocks |=
            depends_on(survey->facts, form.terms[i].value) & DEPENDS_ON_CTAID ? (uint64_t)form.terms[i].factor : 0;
    }
    if (is_by_host)
        return strides % access->size && !host_decides_alignment(survey->facts, access);
    survey->agenda->cta_axes |= strides_of_blocks % access->size ? survey->agenda->grid.axes : 0;
    bool inside = form.count == 1 && form.constant >= 0 && variable && (uint64_t)form.constant < variable->size;
    return strides % access->size || (variable && variable->size && !inside);
}

/* The access that picks the bytes for another: the load of its pointer, as in `matrices[blockIdx.x][i]`, or itself. */
static const struct access *picker_of(const struct survey *survey, const struct access *access)
{
    const struct access *load = value_read(survey->facts, access->root);
    return load && is_plain_global(load) ? load : access;
}

/* Blocks stay apart behind a pointer if all its accesses pick their bytes by one address, which separates them. */
static void find_meeting_axes(const struct survey *survey)
{
    enum { X_AND_Y = 3 };
    const struct facts *facts = survey->facts;
    struct agenda *agenda = survey->agenda;
    struct map first_pickers = {0}, is_mixed = {0}; /* by root */
    vec_each (access, &facts->accesses) {
        if (!is_plain_global(access))
            continue;
        const struct access *picker = picker_of(survey, access);
        uint32_t *number = map_slot(facts->kernel->arena, &first_pickers, picker->root);
        *number = *number ? *number : access_id(facts, picker) + 1;
        const struct access *first = &facts->accesses.items[*number - 1];
        if (first->address != picker->address || first->size != picker->size || picker->extent)
            *map_slot(facts->kernel->arena, &is_mixed, picker->root) = true;
    }
    vec_each (access, &facts->accesses) {
        uint32_t op = op_id(facts->kernel, access->op);
        if (!agenda->checks[op] || may_be_shared(access))
            continue;
        const struct access *picker = picker_of(survey, access);
        bool is_plain =
            !(agenda->checks[op] & CHECK_PLACE) && is_plain_global(access) && !map_get(&is_mixed, picker->root);
        axis_set apart = is_plain ? separating_axes(facts, &survey->agenda->grid, picker->address, picker->size) : 0;
        agenda->meeting_axes[op] |= agenda->cta_axes & (axis_set)~apart;
        agenda->mirrors_ctas |= access->kind == ACCESS_READ && (agenda->meeting_axes[op] & X_AND_Y) == X_AND_Y &&
                                map_get(&is_mixed, picker->root);
    }
}

/* Blocks that draw their work from a counter have no need of `blockIdx`. */
static bool goes_by_tickets(const struct facts *facts)
{
    bool has_store = false;
    vec_each (access, &facts->accesses) {
        if (access->kind != ACCESS_WRITE || access->space != SPACE_GLOBAL)
            continue;
        if (!is_placed_by_ticket(facts, access))
            return false;
        has_store = true;
    }
    return has_store;
}

void pick_global_accesses(const struct facts *facts, const struct launch *launch, struct agenda *agenda)
{
    struct survey survey = {facts, facts->kernel, agenda};
    agenda->grid = find_grid(facts, launch);
    if (!agenda->grid.axes && !launch->grid.x && goes_by_tickets(facts))
        agenda->grid.axes = 1;
    axis_set left_at_one = 0;
    vec_each (access, &facts->accesses)
        if (is_plain_global(access))
            *map_slot(facts->kernel->arena, &survey.uses, access->root) |= use_by(&survey, access);
    vec_each (access, &facts->accesses) {
        check_set *checks = &agenda->checks[op_id(facts->kernel, access->op)];
        if (access->kind != ACCESS_MBARRIER && !may_be_shared(access) && may_be_misplaced(&survey, access))
            *checks |= CHECK_PLACE;
        if (may_race(&survey, access)) {
            *checks |= CHECK_RACES;
            agenda->cta_axes |= agenda->grid.axes;
        }
        /* The counter of `grid.sync()` is behind no pointer that the host passes. */
        if (is_plain_global(access) || (access->kind == ACCESS_ATOMIC && !may_be_shared(access)))
            note_axes(&survey, access, &left_at_one);
    }
    agenda->cta_axes &= (axis_set)~left_at_one | agenda->contested_axes;
    agenda->contested_axes &= agenda->cta_axes;
    agenda->meeting_axes = arena_array(facts->kernel->arena, axis_set, facts->kernel->ops.count);
    if (agenda->cta_axes)
        find_meeting_axes(&survey);
}
