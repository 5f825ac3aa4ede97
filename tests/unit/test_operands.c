/* Operands, constant expressions and the scopes of registers. */
#include "tests/unit/harness.h"
#include "tests/unit/modules.h"

#include <string.h>

static const char *operands_of(const struct function *function, uint32_t index)
{
    ck_assert_uint_lt(index, function->insns.count);
    return spell_operands(function, function->insns.items[index].operands, function->insns.items[index].operand_count);
}

static const struct {
    const char *statement, *operands;
} OPERANDS[] = {
    {"add.u32 %r1, %r2+4, -1;", "%r1 %r2+4 -1"},
    {"ld.global.u32 %r1, [%rd1+-512];", "%r1 [%rd1-512]"},
    {"ld .shared .u32 %r1, [s+2*4];", "%r1 [&s+8]"},
    {"ld.local.u32 %r1, [16];", "%r1 [16]"},
    {"ld.shared.u32 %r1, s[4];", "%r1 [&s+16]"},
    {"ld.shared.u32 %r1, s[%r2+1];", "%r1 [&s@%r2+4]"},
    {"mov.u32 %r1, s[2];", "%r1 &s+8"},
    {"mov.u64 %rd1, k;", "%rd1 k()"},
    {"mov.u32 %r1, %ntid .y;", "%r1 sreg1.1"},
    {"mov.v4.u32 {%r0, %r1, %r2, _}, %tid;", "{%r0 %r1 %r2 _} {sreg0.0 sreg0.1 sreg0.2 0}"},
    {"elect.sync _|%p1, -1;", "pair{_ %p1} -1"},
    {"setp.lt.and.u32 %p0|%p1, %r1, 4, !%p2;", "pair{%p0 %p1} %r1 4 !%p2"},
    {"vmad.s32.s32.s32 %r0, -%r1.b0, %r2.h1, %r3;", "%r0 !%r1.part %r2.part %r3"},
    {"tex.1d.v2.f32.s32 {%f0, %f1}|%p0, [%rd1, %rd2, {%r1}];", "{%f0 %f1 %p0} [%rd1 %rd2 {%r1}]"},
    {".reg .v2 .b32 v; mov.b64 v, {v.y, v.r};", "{v.x v.y} {v.y v.x}"},
    {".reg .v2 .b32 v<2>; mov.b32 v1.y, v0.x;", "v1.y v0.x"},
    {".local .u32 %m<2>; st.local.u32 [%m1], WARP_SZ;", "[&%m1] 32"},
    {".reg .b32 add, call; add.u32 add, call, 1;", "add call 1"},
    {".reg .b32 %x<2000000000>; mov.u32 %x1999999999, 1;", "%x1999999999 1"},
    {"add.f32 %f0, 1.0, 0d3FF0000000000000;", "%f0 1065353216 1065353216"},
    {"add.f64 %rd0, 0f3F800000, -0.0;", "%rd0 4607182418800017408 -9223372036854775808"},
    {"cvt.f64.f32 %rd0, 0.5 + 0.5;", "%rd0 1065353216"},
    {"mov.b64 %rd0, {0f3F800000, 0};", "%rd0 {1065353216 0}"},
    {"slct.f64.f32 %rd0, 1.0, %rd1, 1.0;", "%rd0 4607182418800017408 %rd1 1065353216"},
};

TEST_EACH(operands_are_resolved, COUNT_OF(OPERANDS))
{
    ck_assert_str_eq(operands_of(parse_last_function(kernel_with(OPERANDS[row].statement)), 0), OPERANDS[row].operands);
}

static const struct {
    const char *text;
    int64_t value;
} EXPRESSIONS[] = {
    {"1 + 2 * 3 - 4", 3},
    {"1 << 4 | 3 & ~1 ^ 6", 20},
    {"-8 / 2", -4},
    {"-8 >> 1", -4},
    {"(.u64)-8 >> 61", 7},
    {"-1 < 0", 1},
    {"-1 < 0U", 0},
    {"~0 > 0", 1},
    {"-1 % 10", 5},
    {"0 ? 1 : 0 ? 2 : 3", 3},
    {"!0 && 2 || 0", 1},
    {"1.5 >= 1.25", 1},
    {"(-9223372036854775807 - 1) / -1", INT64_MIN},
};

TEST_EACH(expressions_are_folded, COUNT_OF(EXPRESSIONS))
{
    const char *statement = arena_printf(&test_arena, "mov.b64 %%rd0, %s;", EXPRESSIONS[row].text);
    ck_assert_int_eq(parse_last_function(kernel_with(statement))->insns.items[0].operands[1].value,
                     EXPRESSIONS[row].value);
}

/* Each instruction names one register, and the digits are their numbers. */
static const struct {
    const char *body, *numbers;
} SCOPES[] = {
    {"op %r7; op %r3; op %r7; op %r07; op %r000000000003;", "01001"},
    {".reg .b32 x; { op x; .reg .pred x; op x; { op x; } } op x;", "0110"},
    {"{ .reg .b32 t; op t; } { .reg .b32 t; op t; }", "01"},
    {"op %r1; op %r5; { .reg .b32 %r<2>; op %r1; op %r5; } op %r1;", "01210"},
    {"{ .reg .b32 %r<2>; op %r5; } op %r5;", "00"},
    {"op %r1; { .reg .b32 %r1; op %r1; op %r2; { .reg .b32 %r<2>; op %r1; } op %r1; } op %r1; op %r2;", "0123102"},
    {".reg .b32 %r; op %r; op %r0;", "01"},
    {".reg .b32 x<1000000>; op x1; { .reg .b32 x<1000000>; op x01; op x1; } op x01;", "0110"},
};

TEST_EACH(registers_are_told_apart_by_scope, COUNT_OF(SCOPES))
{
    const struct function *function = parse_last_function(kernel_with(SCOPES[row].body));
    const char *numbers = "";
    vec_each (insn, &function->insns)
        numbers = arena_printf(&test_arena, "%s%u", numbers, insn->operands[0].reg);
    ck_assert_str_eq(numbers, SCOPES[row].numbers);
}

TEST(register_knows_its_declaration)
{
    const char *text = kernel_with("@!%p2 mov.b64 %rd3, 0;");
    const struct function *function = parse_last_function(text);
    const struct insn *insn = &function->insns.items[0];
    ck_assert_uint_eq(function->registers.count, 2);
    ck_assert(insn->guard == 0 && insn->guard_negated && text[insn->offset] == '@');
    const struct reg *reg = &function->registers.items[1];
    ck_assert(reg->type.kind == TYPE_BITS && reg->type.bits == 64 && !reg->external);
    ck_assert_mem_eq(text + reg->offset, "%rd<4>", 6);
}

TEST(other_special_registers_are_told_apart)
{
    const struct operand *operands =
        parse_last_function(kernel_with("op %smid, %envreg0, %envreg31, %pm7_64;"))->insns.items[0].operands;
    ck_assert(operands[0].special == SPECIAL_OTHER_BLOCK && operands[2].special == SPECIAL_OTHER_BLOCK);
    ck_assert(operands[0].component != operands[1].component && operands[1].component != operands[2].component);
    ck_assert_int_eq(operands[3].special, SPECIAL_TIMER);
}

TEST(listing_takes_undeclared_names_from_outside)
{
    const char *text = "// pasted\nld.shared.u32 %r2, [top]; ld.u32 x, [p+4]; mov.u32 %r3, table; add.u32 p, x, n; }";
    const struct function *function = parse_last_function(text);
    ck_assert(function->is_entry && function->is_listing && function->has_body);
    ck_assert_str_eq(function->name, "listing");
    ck_assert_uint_eq(function->offset, strlen("// pasted\n"));
    ck_assert_str_eq(operands_of(function, 0), "%r2 [&top]");
    ck_assert_str_eq(operands_of(function, 1), "x [p+4]");
    ck_assert_str_eq(operands_of(function, 2), "%r3 &table");
    ck_assert_str_eq(operands_of(function, 3), "p x n");
    ck_assert_int_eq(function->insns.items[0].operands[1].variable->space, SPACE_GENERIC);
    ck_assert_uint_eq(function->registers.count, 5);
    vec_each (reg, &function->registers)
        ck_assert(reg->external && reg->type.kind == TYPE_NONE);
}

TEST(listing_keeps_the_declarations_it_has)
{
    const struct function *function = parse_last_function(".reg .b32 r<2>; .shared .b32 a; mov.u32 r1, a;");
    ck_assert(!function->registers.items[0].external && function->registers.items[0].type.bits == 32);
    ck_assert_int_eq(function->insns.items[0].operands[1].variable->space, SPACE_SHARED);
}

TEST(entry_without_a_header_may_lack_variables)
{
    const struct function *function = parse_last_function(".entry k { .reg .b32 x; ld.shared.u32 x, [tile]; }");
    ck_assert(!function->is_listing);
    ck_assert_str_eq(operands_of(function, 0), "x [&tile]");
}
