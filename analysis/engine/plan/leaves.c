#include "analysis/engine/plan/leaves.h"

#include "analysis/engine/plan/columns.h"

static uint32_t value_or(const struct assignment *assignment, uint8_t input, uint32_t otherwise)
{
    return input == NO_INPUT ? otherwise : (uint32_t)assignment->values[input];
}

struct cta place_cta(const struct subject *subject, struct shape shape, const struct assignment *assignment,
                     uint32_t number, uint32_t count)
{
    uint32_t index[3], extent[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t given = subject->launch->grid.x ? component_of(subject->launch->grid, axis) : 0;
        if (volume(shape.cluster) > 1) {
            index[axis] = component_of(coordinates(shape.cluster, number), axis);
            extent[axis] = component_of(shape.cluster, axis);
        } else if (count > 1 && axis == assignment->axis) {
            extent[axis] = assignment->far_cta ? assignment->far_cta + 1 : count;
            index[axis] = number + 1 == count ? extent[axis] - 1 : number;
        } else if (count > 1 && axis == 1 && assignment->is_mirrored) {
            index[axis] = number == 0;
            extent[axis] = 2;
        } else {
            index[axis] = value_or(assignment, subject->inputs.cta_index[axis], 0) % (given ? given : UINT32_MAX);
            extent[axis] = value_or(assignment, subject->inputs.grid_size[axis], 1);
        }
        extent[axis] = given ? given : extent[axis] > index[axis] ? extent[axis] : index[axis] + 1;
    }
    if (assignment->is_square)
        extent[0] = extent[1] = extent[0] > extent[1] ? extent[0] : extent[1];
    return (struct cta){subject,
                        shape,
                        assignment,
                        {index[0], index[1], index[2]},
                        {extent[0], extent[1], extent[2]},
                        volume(shape.cluster) > 1 ? number : 0};
}

static uint64_t special_number(const struct cta *cta, const struct value *value, uint32_t thread)
{
    const struct launch *launch = cta->subject->launch;
    struct shape shape = cta->shape;
    uint32_t axis = value->special.component < 3 ? value->special.component : 0;
    uint32_t own = UINT32_C(1) << thread % WARP_SIZE, cluster = component_of(shape.cluster, axis);
    switch ((enum special)value->special.which) {
    case SPECIAL_TID: return component_of(coordinates(shape.cta, thread), value->special.component);
    case SPECIAL_NTID: return component_of(shape.cta, axis);
    case SPECIAL_CTAID: return component_of(cta->index, axis);
    case SPECIAL_NCTAID: return component_of(cta->grid, axis);
    case SPECIAL_CLUSTERID: return component_of(cta->index, axis) / cluster;
    case SPECIAL_NCLUSTERID: return (component_of(cta->grid, axis) + cluster - 1) / cluster;
    case SPECIAL_CLUSTER_CTAID: return component_of(coordinates(shape.cluster, cta->rank), axis);
    case SPECIAL_CLUSTER_NCTAID: return cluster;
    case SPECIAL_CLUSTER_CTARANK: return cta->rank;
    case SPECIAL_CLUSTER_NCTARANK: return volume(shape.cluster);
    case SPECIAL_LANEID: return thread % WARP_SIZE;
    /* It counts the warps of the multiprocessor, where other blocks hold the first places. Every GPU has 32. */
    case SPECIAL_WARPID: return thread / WARP_SIZE + (MAX_BLOCK_THREADS - volume(shape.cta)) / WARP_SIZE;
    case SPECIAL_LANEMASK_EQ: return own;
    case SPECIAL_LANEMASK_LE: return own | (own - 1);
    case SPECIAL_LANEMASK_LT: return own - 1;
    case SPECIAL_LANEMASK_GE: return ~(own - 1);
    case SPECIAL_LANEMASK_GT: return ~(own | (own - 1));
    case SPECIAL_DYNAMIC_SMEM_SIZE: return launch->has_dynamic_shared ? launch->dynamic_shared : MAX_SHARED_BYTES;
    /* The driver passes the two halves of the address of a grid's barrier in registers. */
    case SPECIAL_OTHER_BLOCK: return 1U << 12;
    default: return 1;
    }
}

static uint64_t input_number(const struct cta *cta, value_id id)
{
    enum { UNLISTED_INPUT = 64, DISTINCT_NUMBERS = 15 };
    const struct subject *subject = cta->subject;
    uint8_t index = subject->inputs.of_value[id];
    if (index == NO_INPUT && is_pointer_root(&subject->layout, id))
        return global_address(subject->kernel, id);
    if (index == NO_INPUT && subject->floats[id] == EXACT_OPERAND)
        return float_bits(1 + (double)(1 + id % DISTINCT_NUMBERS) / FLOAT_UNIT,
                          kernel_value(subject->kernel, id)->bits);
    if (index == NO_INPUT)
        return (uint64_t)UNLISTED_INPUT * (1 + id % DISTINCT_NUMBERS);
    const struct input *input = &subject->inputs.items[index];
    int64_t number = cta->assignment->values[index];
    if (input->kind == INPUT_FLOAT && !input->is_given)
        return float_bits((double)number / FLOAT_UNIT, kernel_value(subject->kernel, id)->bits);
    return input->kind == INPUT_POINTER && number ? global_address(subject->kernel, index) : (uint64_t)number;
}

uint64_t leaf_number(const struct cta *cta, value_id id, uint32_t thread)
{
    const struct value *value = kernel_value(cta->subject->kernel, id);
    const struct region *region =
        leaf_differs_in_cta(cta->subject, id) ? NULL : region_of_root(&cta->subject->layout, id);
    if (region)
        return region->base | (region->space == SPACE_SHARED ? cta->rank << RANK_SHIFT : 0);
    switch (value->kind) {
    case VALUE_CONSTANT: return value->number;
    case VALUE_UNDEFINED: return 0;
    case VALUE_SPECIAL: return special_number(cta, value, thread) & bit_mask(value->bits);
    case VALUE_ADDRESS: return cta->subject->layout.of_object[value->object] & bit_mask(value->bits);
    default: return input_number(cta, id) & bit_mask(value->bits);
    }
}

void number_threads(const struct cta *cta, value_id id, uint32_t *numbers, uint32_t count)
{
    const struct value *value = kernel_value(cta->subject->kernel, id);
    uint32_t axis = value->special.component;
    if (value->special.which != SPECIAL_TID || axis > 2) {
        for (uint32_t thread = 0; thread < count; thread++)
            numbers[thread] = (uint32_t)special_number(cta, value, thread);
        return;
    }
    /* Counting saves three divisions for each thread. */
    struct dim3 block = cta->shape.cta, index = {0};
    for (uint32_t thread = 0; thread < count; thread++) {
        numbers[thread] = component_of(index, axis);
        if (++index.x == block.x)
            index = index.y + 1 == block.y ? (struct dim3){0, 0, index.z + 1} : (struct dim3){0, index.y + 1, index.z};
    }
}

origin_set leaf_origin(const struct subject *subject, value_id id)
{
    const struct value *value = kernel_value(subject->kernel, id);
    uint8_t index = subject->inputs.of_value[id];
    if (value->kind == VALUE_EXTERNAL)
        return FROM_STAND_IN;
    if (value->kind == VALUE_SPECIAL && value->special.which >= SPECIAL_TIMER)
        return value->special.which == SPECIAL_OTHER_BLOCK ? FROM_DATA | FROM_STAND_IN : FROM_STAND_IN;
    if (value->kind == VALUE_SPECIAL && value->special.which == SPECIAL_DYNAMIC_SMEM_SIZE &&
        subject->launch->has_dynamic_shared)
        return 0;
    if (index != NO_INPUT) {
        const struct input *input = &subject->inputs.items[index];
        return input->kind == INPUT_CTA || input->kind == INPUT_POINTER || input->is_given ? 0 : FROM_INPUT;
    }
    bool is_place = region_of_root(&subject->layout, id) || is_pointer_root(&subject->layout, id);
    return depends_on(subject->facts, id) & DEPENDS_ON_PARAMETER && !is_place ? FROM_INPUT : 0;
}

/* Half are below 1, as fractions are, and the rest are small counts. */
static double modest_float(uint64_t noise)
{
    enum { STEPS = 1024, LARGEST = 16 };
    return (double)(int32_t)(noise % STEPS * (noise & STEPS ? LARGEST : 1)) / STEPS;
}

struct drawing drawing_for(const struct subject *subject, value_id result, uint64_t offset)
{
    const struct kernel *kernel = subject->kernel;
    bool is_pointer = is_pointer_root(&subject->layout, result), is_exact = subject->floats[result] == EXACT_OPERAND;
    bool is_number = !is_pointer && !is_exact && value_op(kernel, result)->mnemonic->types[0].kind != TYPE_FLOAT;
    return (struct drawing){kernel, offset, kernel_value(kernel, result)->bits, is_pointer, is_exact, is_number};
}

ALWAYS_INLINE uint64_t parity_of(uint64_t x)
{
    x ^= x >> 32;
    x ^= x >> 16;
    x ^= x >> 8;
    x ^= x >> 4;
    x ^= x >> 2;
    return (x ^ x >> 1) & 1;
}

void load_dice(struct dice *dice, uint32_t lane, const struct assignment *assignment)
{
    int64_t range = assignment->values[DATA_INPUT];
    dice->seeds[lane] = assignment->seed;
    dice->address_masks[lane] = ~assignment->grain;
    dice->number_masks[lane] = data_mask(assignment);
    dice->sentinels[lane] = range == WITH_MINUS_ONES ? UINT64_MAX : 0;
    dice->sentinel_masks[lane] = range < 0 ? UINT64_MAX : 0;
    dice->has_sentinels |= range < 0;
}

/* A word is a function of its address, so that threads which load it agree on it. */
WIDEST_VECTORS void draw_words(const struct drawing *drawing, const struct dice *dice, uint64_t *restrict words,
                               const uint64_t *restrict addresses)
{
    uint64_t offset = drawing->offset, all = drawing->is_pointer ? UINT64_MAX : bit_mask(drawing->bits);
    uint64_t unbounded = drawing->is_number ? 0 : UINT64_MAX;
    for (size_t i = 0; i < WARP_SIZE; i++)
        words[i] = scramble(((addresses[i] + offset) & dice->address_masks[i]) + dice->seeds[i]) & all &
                   (dice->number_masks[i] | unbounded);
    for (size_t i = 0; i < WARP_SIZE && drawing->is_pointer; i++)
        words[i] = global_address(drawing->kernel, words[i]);
    if (drawing->is_pointer)
        return;
    if (drawing->is_exact)
        for (size_t i = 0; i < WARP_SIZE; i++)
            words[i] = float_bits(modest_float(words[i]), drawing->bits);
    if (!dice->has_sentinels)
        return;
    /* Sentinels go by the parity of the address, so that the two ends of a warp differ. As a float, -1 is a NaN. */
    for (size_t i = 0; i < WARP_SIZE; i++) {
        uint64_t is_odd = 0 - parity_of((addresses[i] + offset) & dice->address_masks[i]);
        words[i] ^= (words[i] ^ (dice->sentinels[i] & all)) & is_odd & dice->sentinel_masks[i];
    }
}
