/* The engine's verdict on random kernels, against a reference that lists what each thread does to each byte. */
#include "analysis/lint.h"
#include "tests/unit/harness.h"
#include "tests/unit/modules.h"
#include "tests/unit/random.h"

enum { BATCHES = 8, KERNELS_IN_BATCH = 150, MAX_STEPS = 8, MAX_TRIPS = 3, ELEMENTS = 128, MAX_WIDTH = 16 };
enum { SHARED_BYTES = ELEMENTS * MAX_WIDTH };

enum action { READ, WRITE, ATOMIC, SYNC_WARP, SYNC_BLOCK };
enum shuffle { PLAIN, XOR, ROTATE, DIVIDE, MODULO, SWIZZLE, TRANSPOSE, BY_TRIP, SHUFFLE_COUNT };
enum guard { ALWAYS, BELOW, FROM, ONLY, MULTIPLE, GUARD_COUNT };

struct step {
    enum action action;
    enum shuffle shuffle;
    enum guard guard;
    uint32_t factor, bound; /* of the shuffle and the guard; never 0 */
    uint32_t width, pitch;  /* in bytes, of the access and of an element */
    uint32_t offset;        /* in the element */
};

/* Its steps are the body of a loop. */
struct recipe {
    struct dim3 block;
    uint32_t trips, count;
    struct step steps[MAX_STEPS];
};

static uint32_t threads_of(const struct recipe *recipe)
{
    return recipe->block.x * recipe->block.y;
}

/* Steps often share their element, or nearly every kernel would race. */
static struct step random_step(struct random *random, const struct step *previous, uint32_t pitch)
{
    static const enum action actions[] = {READ, READ, READ, WRITE, WRITE, ATOMIC, SYNC_WARP, SYNC_BLOCK, SYNC_BLOCK};
    struct step step = {.action = actions[random_below(random, COUNT_OF(actions))], .pitch = pitch};
    step.shuffle = (enum shuffle)random_below(random, SHUFFLE_COUNT);
    step.factor = 1 + random_below(random, random_below(random, 2) ? 4 : 40);
    if (previous && random_below(random, 2)) {
        step.shuffle = previous->shuffle;
        step.factor = previous->factor;
    }
    step.guard = random_below(random, 2) ? ALWAYS : (enum guard)random_below(random, GUARD_COUNT);
    step.bound = 1 + random_below(random, 48);
    step.width = step.action == ATOMIC ? 4 : 1U << random_below(random, 5);
    if (step.width > step.pitch)
        step.pitch = step.width;
    step.offset = step.width * random_below(random, step.pitch / step.width);
    return step;
}

static struct recipe random_recipe(struct random *random)
{
    static const struct dim3 blocks[] = {{32, 1, 1}, {64, 1, 1}, {96, 1, 1}, {128, 1, 1}, {8, 8, 1}, {24, 4, 1}};
    struct recipe recipe = {.block = blocks[random_below(random, COUNT_OF(blocks))]};
    recipe.trips = 1 + random_below(random, MAX_TRIPS);
    recipe.count = 2 + random_below(random, MAX_STEPS - 1);
    uint32_t pitch = 1U << random_below(random, 5);
    for (uint32_t i = 0; i < recipe.count; i++)
        recipe.steps[i] = random_step(random, i ? &recipe.steps[i - 1] : NULL, pitch);
    return recipe;
}

/* Each of these two pairs says the same in C and in PTX, where %t is the thread and %k the trip. */

static uint32_t element_of(const struct step *step, uint32_t t, uint32_t k)
{
    switch (step->shuffle) {
    case XOR: return t ^ step->factor;
    case ROTATE: return t + step->factor;
    case DIVIDE: return t / step->factor;
    case MODULO: return t % step->factor;
    case SWIZZLE: return t ^ t >> 3;
    case TRANSPOSE: return t % step->factor * 8 + t / step->factor;
    case BY_TRIP: return t + k * step->factor;
    default: return t;
    }
}

static const char *const element_code[SHUFFLE_COUNT] = {
    [PLAIN] = "mov.u32 %i, %t;",
    [XOR] = "xor.b32 %i, %t, %factor;",
    [ROTATE] = "add.u32 %i, %t, %factor;",
    [DIVIDE] = "div.u32 %i, %t, %factor;",
    [MODULO] = "rem.u32 %i, %t, %factor;",
    [SWIZZLE] = "shr.u32 %i, %t, 3; xor.b32 %i, %i, %t;",
    [TRANSPOSE] = "rem.u32 %i, %t, %factor; div.u32 %j, %t, %factor; mad.lo.u32 %i, %i, 8, %j;",
    [BY_TRIP] = "mad.lo.u32 %i, %k, %factor, %t;",
};

static bool takes_part(const struct step *step, uint32_t t)
{
    switch (step->guard) {
    case BELOW: return t < step->bound;
    case FROM: return t >= step->bound;
    case ONLY: return t == step->bound;
    case MULTIPLE: return t % step->bound == 0;
    default: return true;
    }
}

static const char *const guard_code[GUARD_COUNT] = {
    [ALWAYS] = "setp.eq.u32 %p, 0, 0;",
    [BELOW] = "setp.lt.u32 %p, %t, %bound;",
    [FROM] = "setp.ge.u32 %p, %t, %bound;",
    [ONLY] = "setp.eq.u32 %p, %t, %bound;",
    [MULTIPLE] = "rem.u32 %j, %t, %bound; setp.eq.u32 %p, %j, 0;",
};

/* What is read goes into %v, which is stored in the end. What is written differs by thread, step and trip. */
static const char *access_code(const struct step *step)
{
    static const char *const types[MAX_WIDTH + 1] = {
        [1] = "u8", [2] = "u16", [4] = "u32", [8] = "v2.u32", [16] = "v4.u32"};
    const char *data = step->width == 16 ? "{%a, %b, %c, %d}" : step->width == 8 ? "{%a, %b}" : "%a";
    if (step->action == ATOMIC)
        return "red.shared.add.u32 [%i], %a;";
    if (step->action == WRITE)
        return arena_printf(&test_arena, "st.shared.%s [%%i], %s;", types[step->width], data);
    return arena_printf(&test_arena, "ld.shared.%s %s, [%%i]; xor.b32 %%v, %%v, %%a;", types[step->width], data);
}

static const char *step_code(const struct step *step, uint32_t index)
{
    if (step->action >= SYNC_WARP)
        return step->action == SYNC_WARP ? "bar.warp.sync -1;" : "bar.sync 0;";
    return arena_printf(&test_arena,
                        "mov.u32 %%factor, %u; mov.u32 %%bound, %u; %s @!%%p bra SKIP%u;\n"
                        "%s rem.u32 %%i, %%i, %d; mov.u32 %%j, s; mad.lo.u32 %%i, %%i, %u, %%j; add.u32 %%i, %%i, %u;\n"
                        "mad.lo.u32 %%a, %%k, 37, %%t; add.u32 %%a, %%a, %u;\n"
                        "mov.u32 %%b, %%a; mov.u32 %%c, %%a; mov.u32 %%d, %%a;\n"
                        "%s\nSKIP%u:",
                        step->factor, step->bound, guard_code[step->guard], index, element_code[step->shuffle],
                        ELEMENTS, step->pitch, step->offset, 11 * index, access_code(step), index);
}

static const char *kernel_code(const struct recipe *recipe)
{
    const char *body = "";
    for (uint32_t i = 0; i < recipe->count; i++)
        body = arena_printf(&test_arena, "%s%s\n", body, step_code(&recipe->steps[i], i));
    return arena_printf(&test_arena,
                        PTX_HEADER ".entry k(.param .u64 out) .reqntid %u, %u {\n"
                                   ".reg .b32 %%t, %%k, %%i, %%j, %%v, %%a, %%b, %%c, %%d, %%factor, %%bound;\n"
                                   ".reg .pred %%p; .reg .b64 %%out; .shared .align 16 .b8 s[%d];\n"
                                   "mov.u32 %%i, %%tid.x; mov.u32 %%j, %%tid.y; mad.lo.u32 %%t, %%j, %u, %%i;\n"
                                   "mov.u32 %%k, 0; mov.u32 %%v, 0;\n"
                                   "TRIP:\n%s"
                                   "add.u32 %%k, %%k, 1; setp.lt.u32 %%p, %%k, %u; @%%p bra TRIP;\n"
                                   "ld.param.u64 %%out, [out]; red.global.xor.b32 [%%out], %%v;\n}",
                        recipe->block.x, recipe->block.y, SHARED_BYTES, recipe->block.x, body, recipe->trips);
}

struct touch {
    enum action action;
    uint32_t thread;
    uint32_t block_syncs, warp_syncs; /* passed before it */
};

typedef VEC(struct touch) history;

static history *histories_of(const struct recipe *recipe)
{
    history *bytes = arena_array(&test_arena, history, SHARED_BYTES);
    for (uint32_t t = 0; t < threads_of(recipe); t++) {
        struct touch touch = {.thread = t};
        for (uint32_t at = 0; at < recipe->trips * recipe->count; at++) {
            const struct step *step = &recipe->steps[at % recipe->count];
            touch.action = step->action;
            touch.block_syncs += step->action == SYNC_BLOCK;
            touch.warp_syncs += step->action == SYNC_WARP;
            if (step->action >= SYNC_WARP || !takes_part(step, t))
                continue;
            uint32_t start = element_of(step, t, at / recipe->count) % ELEMENTS * step->pitch + step->offset;
            for (uint32_t byte = start; byte < start + step->width; byte++)
                vec_push(&test_arena, &bytes[byte], touch);
        }
    }
    return bytes;
}

static bool is_race(const struct touch *a, const struct touch *b)
{
    bool commute = a->action == b->action && a->action != WRITE;
    bool in_one_warp = a->thread / WARP_SIZE == b->thread / WARP_SIZE;
    bool are_ordered = a->block_syncs != b->block_syncs || (in_one_warp && a->warp_syncs != b->warp_syncs);
    return a->thread != b->thread && !commute && !are_ordered;
}

static bool has_race(const history *bytes)
{
    for (uint32_t byte = 0; byte < SHARED_BYTES; byte++)
        vec_each (a, &bytes[byte])
            vec_each (b, &bytes[byte])
                if (is_race(a, b))
                    return true;
    return false;
}

static bool is_true_witness(const struct witness *witness, const history *bytes)
{
    uint32_t first = witness->threads[0].x + witness->block.x * witness->threads[0].y;
    uint32_t second = witness->threads[1].x + witness->block.x * witness->threads[1].y;
    if (witness->thread_count != 2 || witness->offset < 0 || witness->offset >= SHARED_BYTES)
        return false;
    vec_each (a, &bytes[witness->offset])
        vec_each (b, &bytes[witness->offset])
            if (a->thread == first && b->thread == second && is_race(a, b))
                return true;
    return false;
}

static struct lint_result races_found_in(const char *code)
{
    static const char *const ids[] = {"shared-race", "warp-race", "shared-rewrite", "same-value-write"};
    struct lint_options options = {0};
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        options.rules |= rule_bit(rule_named(ids[i]));
    const struct module *module = parse_valid(code);
    return lint_function(&test_arena, module, *vec_last(&module->functions), &options);
}

TEST_EACH(a_race_is_reported_exactly_when_there_is_one_and_its_witness_is_true, BATCHES)
{
    uint32_t racy = 0;
    for (int seed = row * KERNELS_IN_BATCH; seed < (row + 1) * KERNELS_IN_BATCH; seed++) {
        struct random random = random_seeded(seed);
        struct recipe recipe = random_recipe(&random);
        const history *bytes = histories_of(&recipe);
        const char *code = kernel_code(&recipe);
        struct lint_result verdict = races_found_in(code);

        bool races = has_race(bytes);
        ck_assert_msg(races == (verdict.diagnostics.count > 0), "seed %d: %s in\n%s", seed,
                      races ? "a missed race" : "a false alarm", code);
        vec_each (diagnostic, &verdict.diagnostics)
            ck_assert_msg(is_true_witness(diagnostic->witness, bytes), "seed %d: it is untrue that %s in\n%s", seed,
                          diagnostic->witness->story, code);
        racy += races;
        arena_reset(&test_arena);
    }
    /* Neither answer may be rare, or the test would show little. */
    ck_assert_uint_gt(racy, KERNELS_IN_BATCH / 4);
    ck_assert_uint_lt(racy, KERNELS_IN_BATCH * 3 / 4);
}
