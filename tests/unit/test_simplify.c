/* The rewrites of simplify.c: that they keep the meaning, and reach the normal form. */
#include "analysis/ir/simplify.h"
#include "tests/unit/harness.h"
#include "tests/unit/kernels.h"
#include "tests/unit/random.h"

enum { PARAMETERS = 3, SAMPLES = 6, EXPRESSIONS = 300, RECENT = 8 };

/* A value, with what it should be for each sample of the parameters, worked out with no rewriting. */
struct expression {
    value_id id;
    unsigned bits;
    uint64_t numbers[SAMPLES];
};

struct generator {
    struct random random;
    struct values values;
    uint64_t samples[SAMPLES][PARAMETERS];
    VEC(struct expression) made;
};

static const unsigned widths[] = {1, 8, 16, 32, 32, 64};

static value_id parameter(struct values *values, uint32_t index, unsigned bits)
{
    return value_intern(values, (struct value){.kind = VALUE_PARAM, .bits = (uint8_t)bits, .param = {index, 0}});
}

static struct expression leaf(struct generator *g, unsigned bits)
{
    uint32_t index = random_below(&g->random, 2 * (size_t)PARAMETERS);
    uint64_t constant = random_operand(&g->random);
    struct expression made = {index < PARAMETERS ? parameter(&g->values, index, bits)
                                                 : value_constant(&g->values, bits, constant),
                              bits,
                              {0}};
    for (unsigned i = 0; i < SAMPLES; i++)
        made.numbers[i] = (index < PARAMETERS ? g->samples[i][index] : constant) & bit_mask(bits);
    return made;
}

/* Usually a recent one, so that rewrites meet their own results. */
static struct expression operand(struct generator *g, unsigned bits)
{
    for (unsigned tries = 0; tries < 4 && g->made.count >= RECENT; tries++) {
        struct expression recent = g->made.items[g->made.count - 1 - random_below(&g->random, RECENT)];
        if (recent.bits == bits)
            return recent;
    }
    return leaf(g, bits);
}

static struct expression meaning(value_id id, unsigned bits, enum value_kind kind, struct expression a,
                                 struct expression b, struct expression c)
{
    struct expression made = {id, bits, {0}};
    for (unsigned i = 0; i < SAMPLES; i++)
        made.numbers[i] = arith(kind, a.bits, 0, a.numbers[i], b.numbers[i], c.numbers[i]) & bit_mask(bits);
    return made;
}

static struct expression constant(struct generator *g, unsigned bits, uint64_t number)
{
    struct expression made = {value_constant(&g->values, bits, number), bits, {0}};
    for (unsigned i = 0; i < SAMPLES; i++)
        made.numbers[i] = number & bit_mask(bits);
    return made;
}

static struct expression binary(struct generator *g, struct expression a)
{
    enum value_kind kind = VALUE_ADD + random_below(&g->random, VALUE_LT_S - VALUE_ADD + 1);
    if (random_below(&g->random, 3) == 0)
        kind = VALUE_ADD + random_below(&g->random, VALUE_MUL - VALUE_ADD + 1);
    struct expression b = operand(g, kind >= VALUE_SHL && kind <= VALUE_SHR_S ? 32 : a.bits);
    return meaning(make_binary(&g->values, kind, a.id, b.id), kind >= VALUE_EQ ? 1 : a.bits, kind, a, b, b);
}

static struct expression reshape(struct generator *g, struct expression a)
{
    unsigned bits = widths[random_below(&g->random, COUNT_OF(widths))];
    bool is_signed = random_below(&g->random, 2);
    if (bits >= a.bits)
        return meaning(make_resize(&g->values, a.id, bits, is_signed), bits, is_signed ? VALUE_SEXT : VALUE_ZEXT, a, a,
                       a);
    unsigned lowest = bits * random_below(&g->random, a.bits / bits);
    return meaning(make_extract(&g->values, a.id, lowest, bits), bits, VALUE_EXTRACT, a, constant(g, 32, lowest), a);
}

static struct expression next_expression(struct generator *g)
{
    struct expression a = operand(g, widths[random_below(&g->random, COUNT_OF(widths))]), b = operand(g, a.bits);
    switch (random_below(&g->random, 8)) {
    case 0: return meaning(make_not(&g->values, a.id), a.bits, VALUE_XOR, a, constant(g, a.bits, UINT64_MAX), a);
    case 1:
        if (a.bits > 1 && a.bits < 64)
            return meaning(make_concat(&g->values, a.id, b.id), 2 * a.bits, VALUE_CONCAT, a, b, b);
        return reshape(g, a);
    case 2: {
        struct expression condition = operand(g, 1);
        return meaning(make_select(&g->values, condition.id, a.id, b.id), a.bits, VALUE_SELECT, condition, a, b);
    }
    case 3:
    case 4: return reshape(g, a);
    default: return binary(g, a);
    }
}

TEST_EACH(rewrites_keep_the_meaning, 60)
{
    struct generator g = {.random = random_seeded(row)};
    values_init(&g.values, &test_arena, 16);
    for (unsigned i = 0; i < SAMPLES; i++)
        for (unsigned j = 0; j < PARAMETERS; j++)
            g.samples[i][j] = random_operand(&g.random);
    while (g.made.count < EXPRESSIONS) {
        struct expression made = next_expression(&g);
        const struct value *value = value_at(&g.values, made.id);
        for (unsigned i = 0; i < SAMPLES; i++)
            if (value->bits != made.bits || evaluate_value(&g.values, made.id, g.samples[i]) != made.numbers[i])
                ck_abort_msg("expression %u, of kind %d, has changed its meaning", g.made.count, value->kind);
        vec_push(&test_arena, &g.made, made);
    }
}

/* Each leaves the same value in %r2 and %r3. */
static const char *const spellings[] = {
    "add.s32 %r2, %r0, %r1; add.u32 %r3, %r1, %r0;",
    "add.s32 %r4, %r0, 3; add.s32 %r2, %r4, %r1; add.s32 %r5, %r1, %r0; sub.s32 %r3, %r5, -3;",
    "mul.lo.s32 %r2, %r1, 8; shl.b32 %r3, %r1, 3;",
    "add.s32 %r4, %r1, 1; shl.b32 %r2, %r4, 2; mad.lo.s32 %r3, %r1, 4, 4;",
    "add.s32 %r4, %r1, 9; sub.s32 %r2, %r4, %r1; mov.u32 %r3, 9;",
    "not.b32 %r4, %r1; not.b32 %r2, %r4; mov.b32 %r3, %r1;",
    "cvt.s64.s32 %rd2, %r1; cvt.u32.u64 %r2, %rd2; mov.b32 %r3, %r1;",
    "mov.b64 %rd2, {%r0, %r1}; mov.b64 {%r4, %r2}, %rd2; mov.b32 %r3, %r1;",
    "mov.b32 {%h0, %h1}, %r1; mov.b32 %r2, {%h0, %h1}; mov.b32 %r3, %r1;",
    "setp.lt.s32 %p0, %r0, %r1; selp.b32 %r2, 5, 6, %p0; setp.le.s32 %p1, %r1, %r0; selp.b32 %r3, 6, 5, %p1;",
    ("setp.eq.s32 %p0, %r0, 0; selp.b16 %h0, 1, 0, %p0; cvt.u32.u16 %r4, %h0; setp.ne.s32 %p1, %r4, 0;"
     "selp.b32 %r2, %r0, %r1, %p0; selp.b32 %r3, %r0, %r1, %p1;"),
};

TEST_EACH(two_spellings_are_one_value, COUNT_OF(spellings))
{
    const struct kernel *kernel =
        build_kernel("", arena_printf(&test_arena, "%s%s", spellings[row], PROBE("%r2") PROBE("%r3")));
    ck_assert_uint_eq(probed(kernel, 0), probed(kernel, 1));
}

TEST(an_offset_is_not_moved_across_an_extension)
{
    const struct kernel *kernel = build_kernel("", "add.u32 %r2, %r0, 1; cvt.u64.u32 %rd2, %r2;" PROBE("%rd2"));
    ck_assert_uint_eq(evaluate_value(&kernel->values, probed(kernel, 0), (uint64_t[]){0, 0, UINT32_MAX}), 0);
}
