#include "analysis/engine/search/probes.h"

#include "analysis/engine/plan/rooms.h"

#include <string.h>

enum { BASE_STEPS = 2000, STEPS_PER_PROGRAM_STEP = 20, TRIPS_OF_FIXED_LOOP = 2, MEASURED_VISITS = 2 };
enum { PROBE_WARPS = PROBES / WARP_SIZE };

struct slot {
    struct column column, room;
};

struct prober {
    const struct subject *subject;
    const struct kernel *kernel;
    const struct program *program;
    struct arena *arena;
    const uint32_t *block_costs;
    struct cta ctas[ASSIGNMENTS];
    struct dice dice;
    uint32_t threads[PROBES_EACH];
    struct slot *slots; /* by cell */
    struct rooms rooms;
    uint32_t expired;
    uint64_t *spare;
    probe_set live;
    probe_set *waiting; /* by block */
    block_id next;      /* none waits at an earlier one */
    uint32_t *trips;    /* by loop */
    bool *ending;
    uint64_t step_limit;
    struct probe_findings found;
};

static struct slot *slot_of(const struct prober *p, value_id id)
{
    return &p->slots[p->program->cell_of[id]];
}

static struct column overwrite(struct prober *p, struct slot *slot, enum lanes lanes)
{
    p->found.steps += PROBE_WARPS;
    return slot->column = column_in_room(&p->rooms, &slot->room, lanes);
}

static void assign(struct prober *p, struct slot *slot, enum lanes lanes, struct column from, probe_set probes)
{
    struct column before = slot->column;
    p->found.steps++;
    if (!from.lanes && (probes == p->live || (!before.lanes && before.same == from.same))) {
        slot->column = from;
        return;
    }
    struct column numbers = overwrite(p, slot, lanes);
    if (!before.lanes)
        copy_column(numbers, before, PROBE_WARPS);
    uint32_t masks[PROBE_WARPS];
    memcpy(masks, &probes, sizeof masks);
    copy_lanes(numbers, from, masks, PROBE_WARPS);
}

static void set_value(struct prober *p, value_id id, struct column from, probe_set probes)
{
    assign(p, slot_of(p, id), lanes_for(kernel_value(p->kernel, id)->bits), from, probes);
}

static probe_set true_in(struct column column)
{
    probe_set set = 0;
    for (uint32_t w = 0; w < PROBE_WARPS; w++)
        set |= (probe_set)true_lanes(column, w) << w * WARP_SIZE;
    return set;
}

static struct column leaf_column(struct prober *p, value_id id)
{
    if (leaf_is_fixed(p->subject, id))
        return uniform_column(leaf_number(p->ctas, id, 0));
    uint64_t *numbers = p->spare, differing = 0;
    bool differs_in_cta = leaf_differs_in_cta(p->subject, id);
    for (uint32_t i = 0; i < PROBES; i++) {
        uint32_t same_as = differs_in_cta ? i - i % ASSIGNMENTS : i % ASSIGNMENTS;
        numbers[i] =
            same_as < i ? numbers[same_as] : leaf_number(&p->ctas[i % ASSIGNMENTS], id, p->threads[i / ASSIGNMENTS]);
        differing |= numbers[i] ^ numbers[0];
    }
    return differing ? column_in(numbers, WIDE_LANES) : uniform_column(numbers[0]);
}

WIDEST_VECTORS static void subtract(int64_t *restrict gaps, const uint64_t *a, const uint64_t *b, unsigned bits,
                                    uint64_t assignments)
{
    for (uint64_t i = 0; i < ASSIGNMENTS; i++)
        gaps[i] = assignments >> i & 1 ? sign_extend((a[i] - b[i]) & bit_mask(bits), bits) : gaps[i];
}

static void note_gaps(struct prober *p, const struct step *step, probe_set probes)
{
    struct gaps *gaps = p->found.gaps[step->result];
    if (!gaps) {
        gaps = p->found.gaps[step->result] = arena_new(p->arena, struct gaps);
    }
    for (uint32_t w = 0; w < PROBE_WARPS && assignments_among(probes) & ~gaps->assignments; w++) {
        uint32_t fresh = (uint32_t)(probes >> w * WARP_SIZE) & ~gaps->assignments;
        const struct column *in[] = {&p->slots[step->args[1]].column, &p->slots[step->args[0]].column};
        union warp_room spare[2];
        subtract(gaps->of_assignment, column_as(WIDE_LANES, column_from_warp(*in[0], w), 1, &spare[0]).wide,
                 column_as(WIDE_LANES, column_from_warp(*in[1], w), 1, &spare[1]).wide, step->formula.width, fresh);
        gaps->assignments |= fresh;
    }
}

static void compute(struct prober *p, const struct step *step, probe_set probes)
{
    const struct column *in[] = {&p->slots[step->args[0]].column, &p->slots[step->args[1]].column,
                                 &p->slots[step->args[2]].column};
    const struct formula *formula = &step->formula;
    struct slot *result = &p->slots[step->result];
    if (formula->kind >= VALUE_EQ && formula->kind <= VALUE_LT_S)
        note_gaps(p, step, probes);
    p->found.steps++;
    if (in[0]->lanes | in[1]->lanes | in[2]->lanes)
        compute_column(formula, overwrite(p, result, formula->lanes).room, in, (struct range){0, PROBE_WARPS});
    else
        result->column = uniform_column(compute_one(formula, in[0]->same, in[1]->same, in[2]->same));
}

static struct column answer_alone(struct prober *p, const struct op *op, uint32_t index)
{
    value_id offer = op_operand(op, op->effect == EFFECT_BARRIER ? op->operand_count - 1 : 1);
    uint64_t *numbers = p->spare, mask = bit_mask(kernel_value(p->kernel, op->results.first + index)->bits);
    bool is_mask = op_opcode(op) == OP_ACTIVEMASK || op_opcode(op) == OP_MATCH,
         is_ballot = op->mnemonic->mode == MODE_BALLOT;
    copy_column(column_in(numbers, WIDE_LANES), slot_of(p, offer)->column, PROBE_WARPS);
    for (uint32_t i = 0; i < PROBES && index; i++)
        numbers[i] = op_opcode(op) != OP_ELECT || p->threads[i / ASSIGNMENTS] % WARP_SIZE == 0;
    for (uint32_t i = 0; i < PROBES && (is_mask || is_ballot); i++)
        numbers[i] = is_mask || numbers[i] ? UINT32_MAX : 0;
    for (uint32_t i = 0; i < PROBES; i++)
        numbers[i] &= mask;
    return column_in(numbers, WIDE_LANES);
}

static struct column load(struct prober *p, const struct access *access, uint32_t index)
{
    value_id id = access->op->results.first + index;
    if (p->subject->inputs.of_value[id] != NO_INPUT)
        return leaf_column(p, id);
    const struct route *route = route_of(p->subject, access);
    struct column bases = slot_of(p, route->base)->column;
    struct drawing drawing =
        drawing_for(p->subject, id, route->offset + (uint64_t)index * (access->size / access->op->results.count));
    union warp_room spare;
    for (uint32_t w = 0; w < PROBE_WARPS; w++)
        draw_words(&drawing, &p->dice, &p->spare[(size_t)w * WARP_SIZE],
                   column_as(WIDE_LANES, column_from_warp(bases, w), 1, &spare).wide);
    p->found.steps += PROBES / 16;
    return column_in(p->spare, WIDE_LANES);
}

static void run_op(struct prober *p, const struct op *op, probe_set probes)
{
    uint32_t id = op_id(p->kernel, op);
    const struct access *access = op_access(p->subject->facts, op);
    probes &= true_in(slot_of(p, op->guard)->column) | (op->guard == TRUE_VALUE ? probes : 0);
    p->found.ops[id] |= probes;
    p->found.steps += 2;
    for (uint32_t i = 0; i < op->results.count && probes; i++) {
        if (!(p->program->slice.values[op->results.first + i] & NEEDS_NUMBER))
            continue;
        struct column result = uniform_column(op->effect != EFFECT_ATOMIC);
        if (op->effect == EFFECT_COLLECTIVE || op->effect == EFFECT_BARRIER)
            result = answer_alone(p, op, i);
        else if (access && p->program->slice.addressed[id])
            result = load(p, access, i);
        set_value(p, op->results.first + i, result, probes);
    }
}

static uint32_t wanted_back_edges(const struct prober *p, const struct loop *loop)
{
    return traits_of(p->subject, loop)->is_ring ? p->subject->wanted_trips - 1 : 1;
}

static uint32_t trip_limit(const struct prober *p, const struct loop *loop)
{
    return traits_of(p->subject, loop)->steerable ? 2 * wanted_back_edges(p, loop) + 2 : TRIPS_OF_FIXED_LOOP;
}

static void go_round(struct prober *p, const struct loop *loop, probe_set probes)
{
    const struct loop_traits *traits = traits_of(p->subject, loop);
    struct loop_findings *found = &p->found.loops[loop->id];
    uint32_t repeats = ++p->trips[loop->id] - traits->tests_at_top;
    found->visits += repeats == 1;
    found->went_round |= repeats ? probes : 0;
    found->had_enough |= repeats >= wanted_back_edges(p, loop) ? probes : 0;
    /* An inner loop is measured the first time through, and after that only passed. */
    p->ending[loop->id] = traits->polls || found->visits > (traits->is_ring ? 1 : MEASURED_VISITS) ||
                          p->found.steps > (loop->parent || traits->is_ring ? 1 : 2) * p->step_limit ||
                          p->trips[loop->id] >= trip_limit(p, loop);
}

static void follow(struct prober *p, block_id block, uint32_t index, probe_set probes)
{
    const struct path *path = &p->program->paths[block][index];
    if (index < 2)
        p->found.ways[block][index] |= probes;
    if (path->traps) {
        p->found.trapped |= probes;
        p->found.trapping |= p->subject->inputs.feeding[p->kernel->blocks[block].selector];
    }
    if (path->target == p->kernel->cfg.count) {
        p->live &= ~probes;
        return;
    }
    for (uint32_t i = 0; i < path->move_count; i++)
        assign(p, &p->slots[path->moves[i].to], path->moves[i].lanes, p->slots[path->moves[i].from].column, probes);
    const struct loop *common = block_loop(p->kernel, block);
    while (!loop_contains(common, path->target))
        common = common->parent;
    for (const struct loop *loop = block_loop(p->kernel, path->target); loop != common; loop = loop->parent)
        p->trips[loop->id] = p->ending[loop->id] = 0;
    if (common && path->target <= block)
        go_round(p, common, probes);
    p->waiting[path->target] |= probes;
    p->next = path->target < p->next ? path->target : p->next;
}

static probe_set choosing(const struct prober *p, block_id block, uint32_t index)
{
    struct column selector = slot_of(p, p->kernel->blocks[block].selector)->column;
    probe_set set = index ? 0 : ~true_in(selector);
    for (uint32_t w = 0; w < PROBE_WARPS && index; w++)
        set |= (probe_set)~lanes_other_than(selector, w, index) << w * WARP_SIZE;
    return set;
}

static void leave_loop(struct prober *p, block_id block, struct way_out way, probe_set probes)
{
    probe_set unwilling = 0;
    if (path_count(p->kernel, p->program, block) == 2)
        unwilling = probes & (way.path ? choosing(p, block, 0) : ~choosing(p, block, 0));
    if (p->trips[way.loop->id] >= trip_limit(p, way.loop))
        p->found.loops[way.loop->id].overran |= unwilling;
    /* Every loop comes to its end, but not to its `break`. */
    if (block != way.loop->last && path_count(p->kernel, p->program, way.loop->last) > 1)
        p->found.false_breaks[block] |= unwilling;
    follow(p, block, way.path, probes);
}

static void branch(struct prober *p, block_id block, probe_set probes)
{
    const probe_set first_warps = ((probe_set)1 << 2 * ASSIGNMENTS) - 1;
    uint32_t count = path_count(p->kernel, p->program, block);
    struct way_out way = count > 1 ? find_way_out(p->kernel, p->program, block, p->ending) : (struct way_out){0};
    if (way.loop) {
        leave_loop(p, block, way, probes);
        return;
    }
    probe_set rest = probes;
    for (uint32_t index = 0; rest; index++) {
        probe_set going = index + 1 == count ? rest : rest & choosing(p, block, index), staying = probes & ~going;
        p->found.steps += 2 + PROBE_WARPS;
        if (going && staying && index + 1 < count) {
            p->found.split_ctas[block] |= assignments_among(going) & assignments_among(staying);
            p->found.split_warps[block] |=
                assignments_among(going & first_warps) & assignments_among(staying & first_warps);
        }
        if (going)
            follow(p, block, index, going);
        rest &= ~going;
    }
}

static void expire_slots(struct prober *p, uint32_t lowest_step)
{
    const struct expiries *expiries = &p->program->expiries;
    for (; p->expired < expiries->count_at[lowest_step]; p->expired++) {
        struct slot *slot = &p->slots[expiries->cells[p->expired]];
        give_back_room(&p->rooms, &slot->room);
        slot->column = uniform_column(0);
    }
}

WIDEST_VECTORS void add_to_some(int64_t totals[ASSIGNMENTS], uint32_t assignments, int64_t amount)
{
    for (uint64_t i = 0; i < ASSIGNMENTS; i++)
        totals[i] += amount & -(int64_t)((uint64_t)assignments >> i & 1);
}

static void run_block(struct prober *p, block_id block, probe_set probes)
{
    expire_slots(p, p->program->first_step[block]);
    p->found.blocks[block] |= probes;
    if (p->block_costs[block])
        add_to_some(p->found.costs, assignments_among(probes), p->block_costs[block]);
    for (const struct step *step = &p->program->steps.items[p->program->first_step[block]]; step->kind != STEP_BRANCH;
         step++) {
        if (step->kind == STEP_OP)
            run_op(p, &p->kernel->ops.items[step->subject], probes);
        else
            compute(p, step, probes);
    }
    branch(p, block, probes);
}

struct probe_findings run_probes(const struct subject *subject, const struct program *program, struct shape shape,
                                 const struct assignment assignments[ASSIGNMENTS], const uint32_t *block_costs,
                                 struct arena *scratch)
{
    const struct kernel *kernel = subject->kernel;
    uint32_t blocks = kernel->cfg.count, last = volume(shape.cta) - 1;
    arena_reset(scratch);
    struct prober p = {subject,
                       kernel,
                       program,
                       scratch,
                       block_costs,
                       .threads = {0, last < WARP_SIZE ? last : WARP_SIZE - 1, (last + 1) / 2, last},
                       .slots = arena_array(scratch, struct slot, program->cell_count),
                       .rooms = {scratch, PROBE_WARPS},
                       .spare = room_for_column(scratch, WIDE_LANES, PROBE_WARPS),
                       .live = ~(probe_set)0,
                       .waiting = arena_array(scratch, probe_set, blocks),
                       .trips = arena_array(scratch, uint32_t, kernel->loops.count),
                       .ending = arena_array(scratch, bool, kernel->loops.count),
                       .step_limit = BASE_STEPS + (uint64_t)STEPS_PER_PROGRAM_STEP * program->steps.count,
                       .found = {.blocks = arena_array(scratch, probe_set, blocks),
                                 .ops = arena_array(scratch, probe_set, kernel->ops.count),
                                 .ways = arena_zeroed(scratch, blocks, sizeof *p.found.ways),
                                 .false_breaks = arena_array(scratch, probe_set, blocks),
                                 .loops = arena_array(scratch, struct loop_findings, kernel->loops.count),
                                 .gaps = arena_array(scratch, struct gaps *, program->cell_count),
                                 .split_ctas = arena_array(scratch, uint32_t, blocks),
                                 .split_warps = arena_array(scratch, uint32_t, blocks)}};
    for (uint32_t i = 0; i < ASSIGNMENTS; i++) {
        p.ctas[i] = place_cta(subject, shape, &assignments[i], 0, 1 + assignments[i].spans_ctas);
        load_dice(&p.dice, i, &assignments[i]);
    }
    vec_each (id, &program->leaves)
        set_value(&p, *id, leaf_column(&p, *id), p.live);

    for (p.waiting[0] = p.live; p.next < blocks && p.found.steps < 4 * p.step_limit;) {
        block_id block = p.next++;
        probe_set probes = p.waiting[block];
        p.waiting[block] = 0;
        if (probes)
            run_block(&p, block, probes);
    }
    return p.found;
}
