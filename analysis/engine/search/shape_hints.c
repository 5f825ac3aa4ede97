#include "analysis/engine/search/shape_hints.h"

#include "analysis/engine/search/guards.h"
#include "analysis/facts/conditions.h"
#include "analysis/facts/linear.h"
#include "analysis/ir/walk.h"
#include "analysis/ledger/checks.h"

#include <math.h>

enum hint {
    HINT_BOUND,      /* tid < 64 */
    HINT_PITCH,      /* tile[tid.y][tid.x], which may be padded or wider than the block */
    HINT_ARRAY_SIZE, /* one element for each thread */
    HINT_SPACING,    /* a[tid], a[tid + 256] */
    HINT_REPEATED_SPACING,
    HINT_PARTY,  /* the count of a barrier */
    HINT_RANK,   /* tid.y * 16 + tid.x */
    HINT_STRIDE, /* for (i = tid; ...; i += 256) */
    HINT_LIMIT,  /* .maxntid */
    HINT_TEST,   /* ntid == 256 */
};

static const uint8_t weights[] = {
    [HINT_BOUND] = 2, [HINT_PITCH] = 5, [HINT_ARRAY_SIZE] = 7, [HINT_SPACING] = 3, [HINT_REPEATED_SPACING] = 6,
    [HINT_PARTY] = 6, [HINT_RANK] = 10, [HINT_STRIDE] = 12,    [HINT_LIMIT] = 20,  [HINT_TEST] = 6};

enum { LONGEST_UNROLLING = 4 };

/* How much a value grows with each component of %tid, as far as it is linear in them. */
struct slope {
    float along[AXIS_TOTAL];
};

struct reader {
    const struct facts *facts;
    const struct kernel *kernel;
    struct shape_hints *hints;
    struct slope *slopes;
    uint16_t cast[AXIS_COUNT][MAX_BLOCK_THREADS + 1]; /* each kind of hint votes once for an extent */
    bool has_barrier;
};

static void vote(struct reader *reader, enum axis axis, float extent, enum hint hint)
{
    if (!(extent >= 1 && extent <= MAX_BLOCK_THREADS) || extent != floorf(extent))
        return;
    uint16_t *cast = &reader->cast[axis][(uint32_t)extent];
    reader->hints->votes[axis][(uint32_t)extent] += *cast >> hint & 1 ? 0 : weights[hint];
    *cast |= (uint16_t)(1U << hint);
}

static bool is_flat(struct slope slope)
{
    return slope.along[AXIS_X] == 0 && slope.along[AXIS_Y] == 0 && slope.along[AXIS_Z] == 0;
}

/* The axis along which the value grows the most, and so the one that fills its range. */
static enum axis steepest(struct slope slope)
{
    enum axis axis = AXIS_X;
    for (enum axis other = AXIS_Y; other < AXIS_TOTAL; other++)
        axis = fabsf(slope.along[other]) > fabsf(slope.along[axis]) ? other : axis;
    return axis;
}

/* The block's threads together cover `span` of a value with this slope. */
static void vote_span(struct reader *reader, struct slope slope, float span, enum hint hint)
{
    enum axis axis = steepest(slope);
    if (!is_flat(slope))
        vote(reader, axis, fabsf(span / slope.along[axis]), hint);
}

static struct slope scaled(struct slope slope, float factor, struct slope added)
{
    for (enum axis axis = AXIS_X; axis < AXIS_TOTAL; axis++)
        added.along[axis] += slope.along[axis] * factor;
    return added;
}

static float constant_of(const struct kernel *kernel, value_id id)
{
    const struct value *value = kernel_value(kernel, id);
    return value->kind == VALUE_CONSTANT ? (float)sign_extend(value->number, value->bits) : 0;
}

static void note_exceeds(struct reader *reader, struct slope slope, float threshold)
{
    enum axis axis = steepest(slope);
    float index = is_flat(slope) ? 0 : threshold / slope.along[axis];
    if (index >= 1 && index < MAX_BLOCK_THREADS && (uint32_t)index > reader->hints->exceeds[axis])
        reader->hints->exceeds[axis] = (uint32_t)index;
}

static bool is_special(const struct kernel *kernel, value_id id, enum special special)
{
    const struct value *value = kernel_value(kernel, id);
    while (value->kind == VALUE_ZEXT || value->kind == VALUE_EXTRACT)
        value = kernel_value(kernel, value->args[0]);
    return value->kind == VALUE_SPECIAL && value->special.which == special && value->special.component < AXIS_TOTAL;
}

static struct slope slope_of(struct reader *reader, const struct value *value)
{
    const struct slope flat = {{0}}, a = reader->slopes[value->args[0]], b = reader->slopes[value->args[1]];
    float number = constant_of(reader->kernel, value->args[1]);
    switch (value->kind) {
    case VALUE_ADD:
    case VALUE_OR: return scaled(b, 1, a);
    case VALUE_SUB:
        /* `127 - tid` mirrors a block of 128. */
        if (b.along[AXIS_X] == 1 && fmodf(constant_of(reader->kernel, value->args[0]), WARP_SIZE) == WARP_SIZE - 1)
            vote(reader, AXIS_X, constant_of(reader->kernel, value->args[0]) + 1, HINT_REPEATED_SPACING);
        return scaled(b, -1, a);
    case VALUE_XOR:
        if (number >= WARP_SIZE * a.along[AXIS_X] && is_special(reader->kernel, value->args[0], SPECIAL_TID))
            note_exceeds(reader, a, number + 1);
        return flat;
    case VALUE_MUL: return scaled(a, number, flat);
    case VALUE_SHL: return number > 0 && number < 32 ? scaled(a, exp2f(number), flat) : flat;
    case VALUE_SHR_U:
    case VALUE_SHR_S: number = number > 0 && number < 16 ? exp2f(number) : 0; /* fall through */
    case VALUE_DIV_U:
    case VALUE_DIV_S:
        if (number <= 0)
            return flat;
        note_exceeds(reader, a, number);
        reader->hints->numbers_warps |= a.along[AXIS_X] > 0 && number == WARP_SIZE * a.along[AXIS_X];
        return scaled(a, 1 / number, flat);
    case VALUE_AND:
        /* A mask's top bit would be idle in a narrower block. */
        if (number > 0 && number < WARP_SIZE * a.along[AXIS_X] && steepest(a) == AXIS_X)
            note_exceeds(reader, a, exp2f(floorf(log2f(number))) + a.along[AXIS_X]);
        return number < 0 || number > UINT16_MAX ? a : flat;
    case VALUE_EXTRACT: return number == 0 ? a : flat;
    case VALUE_ZEXT:
    case VALUE_SEXT:
    case VALUE_TO_GENERIC: return a;
    default: return flat;
    }
}

static void read_pitches(struct reader *reader, struct slope slope)
{
    for (enum axis inner = AXIS_X; inner < AXIS_TOTAL; inner++) {
        for (enum axis outer = AXIS_X; outer < AXIS_TOTAL; outer++) {
            float ratio = slope.along[inner] >= 1 ? slope.along[outer] / slope.along[inner] : 0;
            if (ratio < 2 || outer != inner + 1)
                continue;
            vote(reader, inner, ratio, slope.along[inner] == 1 ? HINT_RANK : HINT_PITCH);
            vote(reader, inner, exp2f(floorf(log2f(ratio))), HINT_PITCH);
            /* An odd pitch may be an even width with a word of padding. */
            if (fmodf(ratio, 2) == 1)
                vote(reader, inner, ratio - 1, HINT_PITCH);
        }
    }
}

static void read_comparison(struct reader *reader, const struct value *value)
{
    const struct kernel *kernel = reader->kernel;
    for (unsigned side = 0; side < 2; side++) {
        int64_t offset;
        value_id base = value_split_offset(&kernel->values, value->args[side], &offset);
        if (kernel_value(kernel, value->args[!side])->kind != VALUE_CONSTANT)
            continue;
        /* The first index on the far side of the test. */
        bool is_past = value->kind != VALUE_EQ && side;
        float bound = constant_of(kernel, value->args[!side]) - (float)offset + (float)is_past;
        if (value->kind == VALUE_EQ && is_special(kernel, base, SPECIAL_NTID) &&
            kernel_value(kernel, base)->kind == VALUE_SPECIAL)
            vote(reader, (enum axis)kernel_value(kernel, base)->special.component, bound, HINT_TEST);
        const struct value *product = kernel_value(kernel, base);
        if (value->kind == VALUE_EQ && product->kind == VALUE_MUL && !depends_on(reader->facts, base) &&
            (is_special(kernel, product->args[0], SPECIAL_NTID) || is_special(kernel, product->args[1], SPECIAL_NTID)))
            vote(reader, AXIS_TOTAL, bound, HINT_LIMIT);
        struct slope slope = reader->slopes[base];
        if (kernel_value(kernel, base)->anchor)
            continue;
        vote_span(reader, slope, value->kind == VALUE_EQ ? bound + slope.along[steepest(slope)] : 2 * bound,
                  HINT_BOUND);
        vote_span(reader, slope, bound, HINT_BOUND);
        /* `tid == 64` takes a thread of that index. */
        note_exceeds(reader, slope, value->kind == VALUE_EQ ? bound + slope.along[steepest(slope)] : bound);
    }
}

static bool is_left_by_thread(const struct reader *reader, const struct loop *loop)
{
    const struct kernel *kernel = reader->kernel;
    if (loop)
        vec_each (block, &kernel->controllers[loop->header])
            if (loop_contains(loop, *block) &&
                depends_on(reader->facts, kernel->blocks[*block].selector) & DEPENDS_ON_LANE)
                return true;
    return false;
}

static void read_loop_variable(struct reader *reader, value_id phi)
{
    struct ids inputs = value_inputs(&reader->kernel->values, phi);
    reader->slopes[phi] = inputs.items[0] < phi ? reader->slopes[inputs.items[0]] : reader->slopes[phi];
    bool threads_share_trips = is_left_by_thread(reader, carrying_loop(reader->kernel, phi));
    vec_each (input, &inputs) {
        int64_t step;
        if (value_split_offset(&reader->kernel->values, *input, &step) != phi)
            continue;
        /* A short step in a loop that all threads make in full is only how far it was unrolled. */
        struct slope slope = reader->slopes[phi];
        if (!threads_share_trips && fabsf((float)step) <= LONGEST_UNROLLING * fabsf(slope.along[steepest(slope)]))
            continue;
        /* The loop may have been unrolled. */
        vote_span(reader, reader->slopes[phi], (float)step, HINT_STRIDE);
        vote_span(reader, reader->slopes[phi], (float)step / 4, HINT_SPACING);
    }
}

static void read_special(struct reader *reader, value_id id)
{
    const struct value *value = kernel_value(reader->kernel, id);
    uint32_t axis = value->special.component;
    enum special which = (enum special)value->special.which;
    if (which == SPECIAL_TID && axis < AXIS_TOTAL) {
        reader->slopes[id].along[axis] = 1;
        reader->hints->reads[axis] = true;
    }
    if ((which == SPECIAL_CLUSTER_CTAID || which == SPECIAL_CLUSTER_NCTAID) && axis < AXIS_TOTAL)
        reader->hints->reads_cluster_axis[axis] = true;
    reader->hints->reads_cluster_size |= which == SPECIAL_CLUSTER_NCTAID || which == SPECIAL_CLUSTER_NCTARANK;
    reader->hints->reads[AXIS_X] |= which >= SPECIAL_LANEID && which <= SPECIAL_LANEMASK_GT;
}

/* A rank multiplies by %ntid, and `tid.x | tid.y` or `tid.x + tid.y == -tid.z` seeks the first thread. */
static void note_use_of_rows(struct reader *reader, const struct value *value)
{
    const struct kernel *kernel = reader->kernel;
    for (unsigned i = 0; i < operations[value->kind].arity; i++) {
        const struct value *arg = kernel_value(kernel, value->args[i]), *other = kernel_value(kernel, value->args[!i]);
        if (arg->kind != VALUE_SPECIAL || arg->special.which != SPECIAL_TID || arg->special.component == AXIS_X)
            continue;
        bool by_extent =
            value->kind == VALUE_MUL && other->kind != VALUE_CONSTANT && !depends_on(reader->facts, value->args[!i]);
        bool to_plane =
            value->kind == VALUE_ADD && other->kind == VALUE_MUL &&
            (is_special(kernel, other->args[0], SPECIAL_TID) || is_special(kernel, other->args[1], SPECIAL_TID));
        bool seeks_first = value->kind == VALUE_OR ||
                           (value->kind == VALUE_ADD && is_special(kernel, value->args[!i], SPECIAL_TID)) ||
                           (value->kind == VALUE_SUB && value_is_constant(&kernel->values, value->args[0], 0));
        reader->hints->only_ranks[arg->special.component % AXIS_TOTAL] &= by_extent || to_plane || seeks_first;
    }
}

static void read_values(struct reader *reader)
{
    const struct kernel *kernel = reader->kernel;
    for (value_id id = 0; id < kernel->values.count; id++) {
        const struct value *value = kernel_value(kernel, id);
        const struct op *op = value_op(kernel, id);
        if (value->kind == VALUE_SPECIAL) {
            read_special(reader, id);
        } else if (value->kind == VALUE_PHI) {
            read_loop_variable(reader, id);
        } else if (op && op_opcode(op) == OP_SHFL && op->mnemonic->mode == MODE_IDX) {
            reader->slopes[id] = reader->slopes[op_operand(op, 1)];
        } else if (value_is_operation(value) && !value_is_opaque(value)) {
            reader->slopes[id] = slope_of(reader, value);
            note_use_of_rows(reader, value);
            if (value->kind == VALUE_ADD && !is_flat(reader->slopes[value->args[1]]))
                read_pitches(reader, reader->slopes[id]);
            if (value->kind >= VALUE_EQ && value->kind <= VALUE_LT_S)
                read_comparison(reader, value);
        }
    }
}

struct run_of_accesses {
    int64_t offset, spacing;
};

static void read_accesses(struct reader *reader)
{
    const struct kernel *kernel = reader->kernel;
    struct map numbers = {0};
    VEC(struct run_of_accesses) runs = {0};
    vec_each (access, &reader->facts->accesses) {
        int64_t offset;
        value_id base = value_split_offset(&kernel->values, access->address, &offset);
        struct slope slope = reader->slopes[base];
        const struct variable *variable = access->root ? root_variable(kernel, access->root) : NULL;
        if (is_flat(slope) || access->space == SPACE_LOCAL ||
            (access->space == SPACE_SHARED && access->kind == ACCESS_READ))
            continue;
        /* A few words that only the first threads touch say nothing about the block. */
        bool is_guarded = op_dependences(&reader->facts->dependences, access->op) & DEPENDS_ON_LANE;
        if (variable && variable->size &&
            !(is_guarded && (float)variable->size < WARP_SIZE * fabsf(slope.along[steepest(slope)])))
            vote_span(reader, slope, (float)variable->size, HINT_ARRAY_SIZE);

        uint32_t *number = map_slot(kernel->arena, &numbers, base);
        if (!*number) {
            vec_push(kernel->arena, &runs, (struct run_of_accesses){offset, 0});
            *number = runs.count;
        }
        struct run_of_accesses *run = &runs.items[*number - 1];
        int64_t spacing = (int64_t)((uint64_t)offset - (uint64_t)run->offset);
        if (fabsf((float)spacing) > fabsf(slope.along[steepest(slope)])) {
            vote_span(reader, slope, (float)spacing, HINT_SPACING);
            if (spacing == run->spacing)
                vote_span(reader, slope, (float)spacing, HINT_REPEATED_SPACING);
        }
        *run = (struct run_of_accesses){offset, spacing};
    }
}

/* The K of an index `ctaid.x * K + tid.x`, or 0. */
static float tile_of(const struct kernel *kernel, const struct access *access)
{
    struct linear form = linear_form(kernel, access->address);
    float of_thread = 0, of_block = 0;
    for (uint32_t i = 0; i < form.count; i++) {
        const struct value *term = kernel_value(kernel, form.terms[i].value);
        bool is_along_x = term->kind == VALUE_SPECIAL && term->special.component == AXIS_X;
        if (is_along_x && term->special.which == SPECIAL_TID)
            of_thread = (float)form.terms[i].factor;
        else if (is_along_x && term->special.which == SPECIAL_CTAID)
            of_block = (float)form.terms[i].factor;
        else if (form.terms[i].value != access->root)
            return 0;
    }
    return of_thread > 0 && !form.constant ? of_block / of_thread : 0;
}

/* A block that stores a tile of an array with no second store, and no loop, has a thread for each element. */
static void read_tiles(struct reader *reader)
{
    const struct access *only = NULL;
    vec_each (access, &reader->facts->accesses) {
        if (access->space != SPACE_GLOBAL || access->kind != ACCESS_WRITE)
            continue;
        if (only && only->root == access->root)
            return;
        if (!only && !(op_dependences(&reader->facts->dependences, access->op) & DEPENDS_ON_LANE) &&
            tile_of(reader->kernel, access) >= WARP_SIZE)
            only = access;
    }
    float tile = only ? tile_of(reader->kernel, only) : 0;
    vote(reader, AXIS_X, tile, HINT_RANK);
    note_exceeds(reader, (struct slope){{1}}, tile);
}

/* The bytes from one block's part of an array to the next, if only constants and the thread choose within it; or 0. */
static int64_t share_of_block(const struct facts *facts, const struct access *access)
{
    const struct kernel *kernel = facts->kernel;
    struct linear form = linear_form(kernel, access->address);
    float share = (float)special_factor(kernel, &form, SPECIAL_CTAID, AXIS_X);
    for (const struct term *term = form.terms; term < form.terms + form.count; term++) {
        const struct value *value = kernel_value(kernel, term->value);
        if (term->value != access->root && depends_on(facts, term->value) & HOST_DECIDED)
            return 0;
        /* A compiler joins with `or` the parts of a sum that share no bit. */
        for (unsigned side = 0; side < 2 && value->kind == VALUE_OR; side++) {
            struct linear part = linear_form(kernel, value->args[side]);
            share += (float)term->factor * (float)special_factor(kernel, &part, SPECIAL_CTAID, AXIS_X);
        }
    }
    return block_loop(kernel, access->op->block) || !(share > 0 && share < (float)INT32_MAX) ? 0 : (int64_t)share;
}

/* Where each thread makes several stores to its block's part of an array, there are as many threads as fill it. */
static void read_shares(struct reader *reader)
{
    const struct access *first = NULL;
    int64_t of_block = 0, of_thread = 0;
    vec_each (access, &reader->facts->accesses) {
        if (access->space != SPACE_GLOBAL || access->kind != ACCESS_WRITE || (first && access->root != first->root))
            continue;
        int64_t share = share_of_block(reader->facts, access);
        if (!share || (first && (share != of_block || access->op->block != first->op->block)))
            return;
        first = first ? first : access;
        of_block = share;
        of_thread += access->size;
    }
    if (first && of_thread > first->size && of_block >= WARP_SIZE * of_thread)
        vote(reader, AXIS_TOTAL, (float)of_block / (float)of_thread, HINT_RANK);
}

static bool signals(const struct op *op)
{
    return op->effect == EFFECT_BARRIER || op->effect == EFFECT_MBARRIER || op->effect == EFFECT_FENCE ||
           order_acquires(op->mnemonic->order) || order_releases(op->mnemonic->order);
}

/* The lowest %tid.x for which a test of it against a constant comes out so, or 0. */
static float first_thread_with(const struct reader *reader, struct condition condition)
{
    const struct kernel *kernel = reader->kernel;
    const struct value *test = kernel_value(kernel, condition.predicate);
    if (test->kind < VALUE_EQ || test->kind > VALUE_LT_S || depends_on(reader->facts, condition.predicate) & STEERABLE)
        return 0;
    bool bound_is_first = kernel_value(kernel, test->args[0])->kind == VALUE_CONSTANT;
    int64_t offset;
    value_id base = value_split_offset(&kernel->values, test->args[bound_is_first], &offset);
    float slope = reader->slopes[base].along[AXIS_X], bound = constant_of(kernel, test->args[!bound_is_first]);
    if (slope <= 0 || slope > 1 || offset || carrying_loop(kernel, kernel_value(kernel, base)->anchor))
        return 0;
    if (test->kind == VALUE_EQ)
        return (condition.holds ? bound : (float)(bound == 0)) / slope;
    return condition.holds == bound_is_first ? (bound + (float)bound_is_first) / slope : 0;
}

/* Code that signals or waits, and that only later warps run, is a role that the block must be large enough to fill. */
static void read_roles(struct reader *reader)
{
    block_id last = NO_NODE;
    vec_each (op, &reader->kernel->ops) {
        if (!signals(op) || op->block == last || !(reader->facts->dependences.of_block[op->block] & DEPENDS_ON_WARP))
            continue;
        last = op->block;
        struct conditions known = conditions_at(reader->kernel, op->block, TRUE_VALUE);
        vec_each (condition, &known) {
            float first = first_thread_with(reader, *condition);
            uint32_t *least = &reader->hints->exceeds[AXIS_TOTAL];
            if (first > 0 && first >= (float)*least && first < MAX_BLOCK_THREADS && fmodf(first, WARP_SIZE) == 0) {
                *least = (uint32_t)first + 1;
                vote(reader, AXIS_TOTAL, first + WARP_SIZE, HINT_BOUND);
            }
        }
    }
}

/* A barrier's party is the whole block, or all of it but a producer warp or warpgroup. */
static void read_parties(struct reader *reader)
{
    const struct kernel *kernel = reader->kernel;
    vec_each (op, &kernel->ops) {
        uint32_t group = op_group(op) == GROUP_WARP        ? WARP_SIZE
                         : op_group(op) == GROUP_WARPGROUP ? WARPGROUP_WARPS * WARP_SIZE
                                                           : 0;
        if (reader->hints->exceeds[AXIS_TOTAL] < group)
            reader->hints->exceeds[AXIS_TOTAL] = group;
        /* Rows are usually warps where warps work as one. */
        if (uses_axis(reader->hints, AXIS_Y) &&
            (op_group(op) == GROUP_WARP ||
             (op_opcode(op) == OP_SHFL && constant_of(kernel, op_operand(op, 2)) == WARP_SIZE / 2.0F)))
            vote(reader, AXIS_X, WARP_SIZE, HINT_STRIDE);
        reader->has_barrier |= op->effect == EFFECT_BARRIER;
        bool counts = op->effect == EFFECT_BARRIER || op_opcode(op) == OP_MBARRIER_INIT;
        float party = counts ? constant_of(kernel, barrier_thread_count(op)) : 0;
        if (party < WARP_SIZE)
            continue;
        if (op->effect == EFFECT_BARRIER && party <= MAX_BLOCK_THREADS &&
            party > (float)reader->hints->exceeds[AXIS_TOTAL])
            reader->hints->exceeds[AXIS_TOTAL] = (uint32_t)party;
        vote(reader, AXIS_TOTAL, party, HINT_PARTY);
        vote(reader, AXIS_TOTAL, party + WARP_SIZE, HINT_BOUND);
        vote(reader, AXIS_TOTAL, party + WARPGROUP_WARPS * WARP_SIZE, HINT_BOUND);
    }
}

static bool speaks_of_several_warps(const struct shape_hints *hints)
{
    bool speaks = hints->exceeds[AXIS_X] > WARP_SIZE || uses_axis(hints, AXIS_Y) || uses_axis(hints, AXIS_Z);
    for (uint32_t extent = WARP_SIZE + 1; extent <= MAX_BLOCK_THREADS; extent++)
        speaks |= hints->votes[AXIS_X][extent] >= weights[HINT_ARRAY_SIZE];
    return speaks;
}

/* A kernel that synchronises warps alone, and never tells one from another, may well be meant for one. */
static void read_one_warp(struct reader *reader)
{
    struct shape_hints *hints = reader->hints;
    if (!reader->kernel->uses[OP_WARP_SYNC] || reader->has_barrier || hints->numbers_warps)
        return;
    if (!speaks_of_several_warps(hints) && !reader->kernel->function->maxntid.x)
        vote(reader, AXIS_X, WARP_SIZE, HINT_STRIDE);
    hints->suits_one_warp = reader->cast[AXIS_X][WARP_SIZE] & 1U << HINT_STRIDE;
}

const struct shape_hints *find_shape_hints(const struct facts *facts)
{
    const struct kernel *kernel = facts->kernel;
    struct reader reader = {facts, kernel, arena_new(kernel->arena, struct shape_hints),
                            arena_array(kernel->arena, struct slope, kernel->values.count)};
    reader.hints->only_ranks[AXIS_Y] = reader.hints->only_ranks[AXIS_Z] = true;
    read_values(&reader);
    read_accesses(&reader);
    read_tiles(&reader);
    read_shares(&reader);
    read_roles(&reader);
    read_parties(&reader);
    read_one_warp(&reader);
    struct dim3 limit = kernel->function->maxntid;
    vote(&reader, AXIS_TOTAL, (float)limit.x * (float)limit.y * (float)limit.z, HINT_LIMIT);
    if (limit.y > 1)
        vote(&reader, AXIS_X, (float)limit.x, HINT_LIMIT);
    return reader.hints;
}
