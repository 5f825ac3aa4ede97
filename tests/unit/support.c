/* The containers and the text helpers. */
#include "support/demangle.h"
#include "support/lines.h"
#include "support/map.h"
#include "support/text.h"
#include "tests/unit/harness.h"

#include <string.h>

TEST(vector_keeps_its_items_as_it_grows)
{
    VEC(uint32_t) squares = {0};
    for (uint32_t i = 0; i < 1000; i++)
        vec_push(&test_arena, &squares, i * i);
    ck_assert_uint_eq(squares.count, 1000);
    for (uint32_t i = 0; i < 1000; i++)
        ck_assert(squares.items[i] == i * i);
}

TEST(map_keeps_its_keys_as_it_grows)
{
    struct map map = {0};
    for (uint32_t i = 0; i < 1000; i++)
        *map_slot(&test_arena, &map, pair_key(i, 7)) = i + 1;
    for (uint32_t i = 0; i < 1000; i++)
        ck_assert_uint_eq(map_get(&map, pair_key(i, 7)), i + 1);
    ck_assert_uint_eq(map_get(&map, pair_key(7, 8)), 0);
}

TEST(reset_arena_uses_its_pages_again)
{
    void *first = arena_alloc(&test_arena, 100, 1);
    arena_reset(&test_arena);
    ck_assert_ptr_eq(arena_alloc(&test_arena, 100, 1), first);
}

TEST(offsets_become_lines_and_columns)
{
    struct lines lines = lines_index(&test_arena, "ab\n\ncd", 6);
    ck_assert_uint_eq(lines_position(&lines, 2).line, 1);
    ck_assert_uint_eq(lines_position(&lines, 3).line, 2);
    ck_assert_uint_eq(lines_position(&lines, 5).line, 3);
    ck_assert_uint_eq(lines_position(&lines, 5).column, 2);
}

struct spelling {
    const char *given, *expected;
};

static const struct spelling functions[] = {
    {"_Z9transposePfS_i", "transpose(float*, float*, int)"},
    {"f", "f"},
    {"_Znonsense", "_Znonsense"},
    {"_ZN41_GLOBAL__N__8fc78020_9_reduce_cu_e976b65f3sumEPf", "(anonymous namespace)::sum(float*)"},
    {"_ZN39_INTERNAL_8fc78020_9_reduce_cu_e976b65f3sumEPf", "sum(float*)"},
    {"__nv_static_30__8fc78020_9_reduce_cu_e976b65f__Z3sumPf", "sum(float*)"},
    {"__nv_static_99__short", "__nv_static_99__short"},
};

TEST_EACH(function_names_are_demangled, COUNT_OF(functions))
{
    ck_assert_str_eq(demangle(&test_arena, functions[row].given), functions[row].expected);
}

static const struct spelling variables[] = {
    {"_ZZ9transposePfE4tile", "tile"},
    {"_ZZ9transposePfE4tile_0", "tile"},
    {"_ZZ9transposePfE4tile_$_1", "tile"},
    {"_ZN2ns4smemE", "smem"},
    {"_ZN2ns4poolINS_4itemEEE", "pool<ns::item>"},
    {"global_smem", "global_smem"},
};

TEST_EACH(variables_lose_their_scope, COUNT_OF(variables))
{
    ck_assert_str_eq(demangle_variable(&test_arena, variables[row].given), variables[row].expected);
}

TEST(names_too_long_to_demangle_still_lose_their_path)
{
    char parameters[3000] = {0};
    memset(parameters, 'i', sizeof parameters - 1);
    const char *here = arena_printf(&test_arena, "_ZN36_GLOBAL__N__8fc78020_4_a_cu_e976b65f1kE%s", parameters);
    const char *there = arena_printf(&test_arena, "_ZN36_GLOBAL__N__01234567_4_a_cu_89abcdef1kE%s", parameters);
    ck_assert_str_eq(demangle(&test_arena, here), demangle(&test_arena, there));
    ck_assert_str_eq(demangle_variable(&test_arena, arena_printf(&test_arena, "_ZZ1k%sE4tile", parameters)), "tile");
}

TEST(names_that_double_with_each_level_are_cut)
{
    /* T0 is `Two<int, int>`, and each further one is `Two` of the one before, twice. */
    static const char digits[] = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const char *type = "IiiE";
    for (const char *digit = digits; *digit; digit++)
        type = arena_printf(&test_arena, "IS0_%sS%c_E", type, *digit);
    const char *name = arena_printf(&test_arena, "1kI3Two%sEvPi", type);
    const char *kernel = arena_printf(&test_arena, "_Z%s", name);
    ck_assert(starts_with(demangle(&test_arena, kernel), "void k<Two<Two<"));
    ck_assert(ends_with(demangle(&test_arena, kernel), "..."));
    ck_assert_str_eq(demangle_template(&test_arena, kernel), "k");
    const char *pack = arena_printf(&test_arena, "_Z1kIJiEEvDp3TwoIS0_%sT_E", type);
    ck_assert(starts_with(demangle(&test_arena, pack), "void k<int>(Two<Two<"));
    ck_assert_str_eq(demangle_variable(&test_arena, arena_printf(&test_arena, "_ZZ%sE4tile", name)), "tile");
}

TEST(names_lose_their_signature)
{
    const char *name = "_ZN12_GLOBAL__N_12ns6reduceIjLi256EEEvPFviEPT_";
    ck_assert_str_eq(demangle_name(&test_arena, name), "ns::reduce<unsigned int, 256>");
    ck_assert_str_eq(demangle_template(&test_arena, name), "ns::reduce");
}

TEST(long_names_lose_their_innermost_arguments)
{
    const char *name = arena_printf(&test_arena, "_Z1kI6policyI120%0120dEiEvPf", 0);
    memset(strstr(name, "120") + strlen("120"), 'x', 120);
    ck_assert_str_eq(demangle_briefly(&test_arena, name), "void k<policy<...>, int>(float*)");
}

static const struct spelling unprintable[] = {
    {"caf\xc3\xa9 \xf0\x9f\x99\x82", "caf\xc3\xa9 \xf0\x9f\x99\x82"},
    {"a\tb\x1b[0m\n", "a    b\\x1b[0m\\x0a"},
    {"\xc2\x9b", "\\xc2\\x9b"},                   /* a C1 control */
    {"\xc0\xaf", "\\xc0\\xaf"},                   /* overlong */
    {"\xed\xa0\x80", "\\xed\\xa0\\x80"},          /* a surrogate */
    {"\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80"}, /* past U+10FFFF */
    {"\xe2\x82", "\\xe2\\x82"},                   /* cut short */
};

TEST_EACH(only_printable_utf8_reaches_a_terminal, COUNT_OF(unprintable))
{
    ck_assert_str_eq(printable(&test_arena, unprintable[row].given), unprintable[row].expected);
}

TEST(columns_are_counted_in_utf16_units)
{
    const char *text = "a\xc3\xa9\xe2\x82\xac\xf0\x9f\x99\x82";
    ck_assert_uint_eq(utf16_length((struct span){text, strlen(text)}), 5);
}
