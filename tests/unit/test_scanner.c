/* Tokens, numbers, and what the scanner passes over. */
#include "grammar/parser.h"
#include "tests/unit/harness.h"
#include "tests/unit/modules.h"

/* The tokens with a space after each. A number is shown as `#`, and anything wrong as `?`. */
static const char *scan_bytes(const char *text, size_t length)
{
    struct scanner scanner;
    union meaning meaning;
    const char *tokens = "";
    scanner_open(&scanner, text, (text_offset)length);
    for (int token; (token = ptx_lex(&meaning, scanner.flex)) != TOKEN_END;) {
        struct word word = {text + scanner.start, scanner.end - scanner.start, 0};
        while (word.length > 1 && (unsigned char)word.text[word.length - 1] <= ' ')
            word.length--;
        if (token == TOKEN_NUMBER || token == TOKEN_BAD || token == TOKEN_STRAY)
            word = (struct word){token == TOKEN_NUMBER ? "#" : "?", 1, 0};
        tokens = arena_printf(&test_arena, "%s%.*s ", tokens, (int)word.length, word.text);
    }
    scanner_close(&scanner);
    return tokens;
}

static const struct {
    const char *text, *tokens;
} TOKENS[] = {
    {"L:ld.shared::cta.u32 %r4,[%r3+-4];", "L : ld.shared::cta.u32 %r4 , [ %r3 + - # ] ; "},
    {".reg.b32 x<2>;", ".reg .b32 x < # > ; "},
    {"tex .2d .05 .4x256b", "tex .2d # .4x256b "},
    {"7 % 3 7 %3", "# % # # %3 "},
    {"_ _1 $a a$ $", "_ _1 $a a$ ? "},
    {"0xE+1 1e+1", "# + # # "},
    {"@!p @ ! p", "@ ! p @ ! p "},
    {"a<<b>=c&&d", "a << b >= c && d "},
    {"ld.const[2].b32 x", "ld.const[2].b32 x "},
    {"a // b\r\nc /* d **/ e /***/ f", "a c e f "},
    {"a /* never closed", "a ? "},
    {"\"a\\\"b\" \"open\nx", "\"a\\\"b\" ? x "},
    {"# 5 \"f\"\n#line 6\n@@DWARF .byte 1\na", "a "},
    {"#define N 1\na", "? a "},
    {"\xef\xbb\xbfx\xc2\xa0y // \xe9\n\xe9", "x y ? "},
    {"member a.a:b.o:\n\nFatbin ptx code:\r\n====\r\narch = sm_90\ncompressed\nx = \n\n.version", ".version "},
    {"Fatbin elf code:\n==\n\n\tcode for sm_80\n\t.target\tsm_80\n /*0000*/ @P0 BRA `(.L_x) ;\n\t....\n\n"
     "Fatbin ptx code:\n==\n.version\nFatbin elf code:\n.section .strtab\n0x00 \"\n.version",
     ".version .version "},
    {"```ptx\r\na\n  ```\r\n~~~ asm\nb\n````", "a b "},
    {"a,\n~~~b; ` ``", "a , ~ ~ ~ b ; ? ? ? "},
    {"member: Fatbin x;", "member : Fatbin x ; "},
    {".metadata_section { .metadata 4 { \"}\", .b32 0 } } a", "a "},
    {".nv_intermediate_source_section { .code_block { .source_begin } \" /* .source_end } } a", "a "},
    {".metadata_section { {", "? "},
};

TEST_EACH(text_is_cut_into_tokens, COUNT_OF(TOKENS))
{
    ck_assert_str_eq(scan_bytes(TOKENS[row].text, strlen(TOKENS[row].text)), TOKENS[row].tokens);
}

TEST(nul_is_white_space)
{
    static const char TEXT[] = "a\0b /* \0 */ c.d\0\0";
    ck_assert_str_eq(scan_bytes(TEXT, sizeof TEXT), "a b c.d ");
}

TEST(tokens_longer_than_the_buffer_keep_their_place)
{
    const char *filler = repeated("x", 100000);
    const char *text = arena_printf(&test_arena, "/*%s*/ %s;", filler, filler);
    struct scanner scanner;
    union meaning meaning;
    scanner_open(&scanner, text, (text_offset)strlen(text));
    ck_assert_int_eq(ptx_lex(&meaning, scanner.flex), TOKEN_NAME);
    ck_assert_uint_eq(meaning.word.offset, 100005);
    ck_assert_uint_eq(meaning.word.length, 100000);
    scanner_unread(&scanner);
    ck_assert_int_eq(ptx_lex(&meaning, scanner.flex), TOKEN_NAME);
    ck_assert_int_eq(ptx_lex(&meaning, scanner.flex), ';');
    ck_assert_uint_eq(scanner.start, 200005);
    scanner_close(&scanner);
}

static const struct {
    const char *text;
    uint64_t bits;
    enum constant_kind kind;
} NUMBERS[] = {
    {"0", 0, CONSTANT_SIGNED},
    {"017", 15, CONSTANT_SIGNED},
    {"0b101", 5, CONSTANT_SIGNED},
    {"0xfFU", 255, CONSTANT_UNSIGNED},
    {"18446744073709551615", UINT64_MAX, CONSTANT_UNSIGNED},
    {"0F3f800000", 0x3f800000, CONSTANT_SINGLE},
    {"0d3FF0000000000000", 0x3ff0000000000000, CONSTANT_DOUBLE},
    {".5", 0x3fe0000000000000, CONSTANT_DOUBLE},
    {"20e-1", 0x4000000000000000, CONSTANT_DOUBLE},
};

TEST_EACH(numbers_are_read, COUNT_OF(NUMBERS))
{
    struct constant value;
    ck_assert_ptr_null(constant_read(&value, NUMBERS[row].text, strlen(NUMBERS[row].text)));
    ck_assert_uint_eq(value.bits, NUMBERS[row].bits);
    ck_assert_int_eq(value.kind, NUMBERS[row].kind);
}

TEST(malformed_numbers_are_refused)
{
    static const char TEXT[] = "08 0x 0b2 0f3F80 1e 12ab";
    ck_assert_str_eq(scan_bytes(TEXT, strlen(TEXT)), "? ? ? ? ? ? ");
}
