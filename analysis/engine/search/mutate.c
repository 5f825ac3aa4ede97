/* Makes the next generation of samples from the best of the last. */
#include "analysis/engine/search/climb.h"

static uint32_t random_below(struct climb *climb, size_t bound)
{
    return (uint32_t)(scramble(++climb->random) % bound);
}

static input_set random_member(struct climb *climb, input_set set)
{
    for (uint32_t skipped = random_below(climb, (size_t)__builtin_popcountll(set)); skipped; skipped--)
        set &= set - 1;
    return set & (0 - set);
}

static int64_t random_number(struct climb *climb, input_set inputs)
{
    /* One less than a power of two leaves a remainder for every unrolled loop, and splits a warp at a bound. */
    static const int32_t ladder[] = {0,   1,   2,    3,    4,    5,    7,    8,    11,    15,
                                     16,  31,  32,   47,   63,   64,   127,  128,  255,   256,
                                     511, 512, 1023, 1024, 2047, 2048, 8191, 8192, 32768, 1 << 17};
    for (unsigned tries = 0; tries < 3 && climb->hint_count && random_below(climb, 5) < 2; tries++) {
        const struct hint *hint = &climb->hints[random_below(climb, climb->hint_count)];
        if (hint->inputs & inputs && hint->number > INT32_MIN && hint->number < INT32_MAX)
            return hint->number + (random_below(climb, 3) == 0);
    }
    int64_t thread_total = volume(climb->shape.cta);
    const int64_t of_block[] = {thread_total, 3 * thread_total, thread_total + 17, climb->shape.cta.x};
    /* Strides in the golden ratio leave no long stretch of the ladder untried, as chance would. */
    enum { RUNGS = COUNT_OF(ladder) + COUNT_OF(of_block), STRIDE = 21 };
    uint32_t choice = climb->rung = (climb->rung + STRIDE) % RUNGS;
    int64_t number = choice < COUNT_OF(ladder) ? ladder[choice] : of_block[choice - COUNT_OF(ladder)];
    return inputs & climb->in_whole_warps && number > WARP_SIZE ? number / WARP_SIZE * WARP_SIZE : number;
}

static int64_t random_value(struct climb *climb, const struct input *input, int64_t number)
{
    static const int64_t data_ranges[] = {1, 2, 16, 256, 1 << 16, 0, WITH_ZEROS, WITH_MINUS_ONES};
    switch (input->kind) {
    case INPUT_DATA: return data_ranges[random_below(climb, COUNT_OF(data_ranges))];
    case INPUT_FLOAT:
        return random_below(climb, 2) ? random_below(climb, FLOAT_UNIT + 1)
                                      : FLOAT_UNIT * (int64_t)random_below(climb, 300);
    case INPUT_POINTER: return random_below(climb, 2);
    case INPUT_CTA: return random_below(climb, 4);
    case INPUT_GRID: return 1 + random_below(climb, 4);
    default:
        if (number < 0 && input->shapes_shared)
            return 0;
        /* A host gives the blocks of a cluster equal shares of the work. */
        return input->is_flag && number > 3 ? random_below(climb, 2) : number - number % volume(climb->shape.cluster);
    }
}

/* Gives one input of an obstacle a new value. Its other numbers may get the same, or 0, as offsets usually are. */
static void mutate(struct climb *climb, struct assignment *assignment)
{
    input_set inputs = climb->obstacles[random_below(climb, climb->obstacle_count)];
    enum { ALONE, ALIKE, OTHERS_ZERO, MANNERS = 6 } manner = random_below(climb, MANNERS);
    input_set chosen = random_member(climb, inputs);
    bool takes_number = manner == ALIKE || climb->subject->inputs.items[__builtin_ctzll(chosen)].kind == INPUT_NUMBER;
    int64_t number = takes_number ? random_number(climb, manner == ALIKE ? inputs : chosen) : 0;
    for (; inputs; inputs &= inputs - 1) {
        uint32_t index = (uint32_t)__builtin_ctzll(inputs);
        const struct input *input = &climb->subject->inputs.items[index];
        if (input_bit(index) == chosen || (manner == ALIKE && input->kind == INPUT_NUMBER))
            assignment->values[index] = random_value(climb, input, number);
        else if (manner == OTHERS_ZERO && (input->kind == INPUT_NUMBER || input->kind == INPUT_POINTER))
            assignment->values[index] = 0;
    }
}

/* Round defaults divide one another, so code for remainders takes many small numbers at once. */
static void start_afresh(struct climb *climb, struct assignment *assignment)
{
    input_set inputs = climb->obstacles[random_below(climb, climb->obstacle_count)];
    for (; inputs; inputs &= inputs - 1) {
        uint32_t index = (uint32_t)__builtin_ctzll(inputs);
        const struct input *input = &climb->subject->inputs.items[index];
        int64_t small = 1 + random_below(climb, random_below(climb, 2) ? WARP_SIZE / 2 : volume(climb->shape.cta));
        if (input->kind == INPUT_GRID)
            assignment->values[index] = 3 + random_below(climb, 5);
        else if (input->kind == INPUT_NUMBER || input->kind == INPUT_CTA)
            assignment->values[index] = random_value(climb, input, small);
    }
}

/* Moves an input to either side of where a comparison turns. It may be scaled up or down on its way there. */
static void close_gap(struct climb *climb, struct assignment *assignment, uint32_t turn)
{
    /* Each is first tried as it stands, which solves a plain equation. */
    bool is_exact = turn < climb->shortfall_count;
    const struct shortfall *shortfall =
        &climb->shortfalls[is_exact ? turn : random_below(climb, climb->shortfall_count)];
    uint32_t index = (uint32_t)__builtin_ctzll(random_member(climb, shortfall->inputs));
    const struct input *input = &climb->subject->inputs.items[index];
    const int64_t scales[] = {1, 1, 1, -1, 2, 4, 16, WARP_SIZE, volume(climb->shape.cta)};
    int64_t nudge = is_exact ? 0 : (int64_t)random_below(climb, 3) - 1;
    int64_t number = assignment->values[index] +
                     (shortfall->distance + nudge) * scales[is_exact ? 0 : random_below(climb, COUNT_OF(scales))];
    int64_t least = input->kind == INPUT_GRID ? 1 : input->kind == INPUT_NUMBER && !input->shapes_shared ? -1 : 0;
    if (number >= least && number < INT32_MAX / 4 && input->kind != INPUT_POINTER &&
        !(input->is_flag && number > UINT8_MAX))
        assignment->values[index] = input->kind == INPUT_NUMBER ? random_value(climb, input, number) : number;
}

/* Adds to `merged` the changes that `better` made to `parent`, where `merged` has made none. */
static void merge_changes(const struct climb *climb, const struct assignment *parent, const struct assignment *better,
                          struct assignment *merged)
{
    for (uint32_t input = 0; input < climb->subject->inputs.count; input++)
        if (merged->values[input] == parent->values[input])
            merged->values[input] = better->values[input];
}

void next_generation(struct climb *climb, struct assignment *assignments, const int64_t *points, uint32_t best)
{
    struct assignment merged = assignments[best];
    for (uint32_t i = 1; i < ASSIGNMENTS; i++)
        if (points[i] > points[0])
            merge_changes(climb, &assignments[0], &assignments[i], &merged);
    assignments[0] = assignments[best];
    assignments[1] = merged;
    for (uint32_t i = 2; i < ASSIGNMENTS; i++) {
        assignments[i] = assignments[i % 4 == 0];
        if (climb->shortfall_count && i % 4 == 2) {
            start_afresh(climb, &assignments[i]);
            continue;
        }
        if (climb->shortfall_count && i % 2) {
            close_gap(climb, &assignments[i], i % 4 == 3 ? i / 4 : UINT32_MAX);
            if (i % 4 == 3)
                continue;
        }
        for (uint32_t changes = (i % 2 == 0 || !climb->shortfall_count) + (random_below(climb, 3) == 0);
             changes && climb->obstacle_count; changes--)
            mutate(climb, &assignments[i]);
    }
}
