#include "driver/inputs/directives.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *skip_word(const char *at)
{
    while (is_word_character(*at))
        at++;
    return at;
}

/* Blanks, spliced lines and comments. */
static const char *skip_space(const char *at)
{
    for (;;) {
        const char *end = NULL;
        if (*at == ' ' || *at == '\t')
            at++;
        else if (starts_with(at, "\\\n") || starts_with(at, "\\\r\n"))
            at = strchr(at, '\n') + 1;
        else if (starts_with(at, "/*") && (end = strstr(at + 2, "*/")))
            at = end + 2;
        else
            return at;
    }
}

static bool ends_in(struct span word, const char *text)
{
    size_t length = strlen(text);
    return word.length >= length && memcmp(word.start + word.length - length, text, length) == 0;
}

/* Takes <name> or "name", and goes on after it. */
static bool take_name(struct arena *arena, struct directives *found, const char **at)
{
    const char *start = *at;
    if (*start != '"' && *start != '<')
        return false;
    size_t length = strcspn(start + 1, *start == '"' ? "\"\n" : ">\n");
    vec_push(arena, &found->includes, (struct include){arena_strndup(arena, start + 1, length), *start == '"'});
    *at = start + 1 + length + (start[1 + length] != '\0');
    return true;
}

/* `at` follows __CUDA_ARCH__. True for a comparison with a plain number. */
static bool take_comparison(struct arena *arena, struct arch_tests *tests, const char *at)
{
    const char *relation = at + strspn(at, " \t)");
    size_t length = strspn(relation, "<>=!");
    const char *digits = relation + length + strspn(relation + length, " \t(");
    struct span sign = {relation, length};
    bool cuts_below = span_is(sign, ">=") || span_is(sign, "<"), cuts_above = span_is(sign, ">") || span_is(sign, "<=");
    bool is_equality = span_is(sign, "==") || span_is(sign, "!=");
    const char *after = skip_word(digits);
    after += strspn(after, " \t)");
    bool ends_there = !*after || strchr("\r\n&|?;,{", *after) || starts_with(after, "//") || starts_with(after, "/*");
    if (!(cuts_below || cuts_above || is_equality) || !isdigit((unsigned char)*digits) || !ends_there)
        return false;
    uint32_t number = (uint32_t)strtoul(digits, NULL, 0);
    if (!cuts_above)
        vec_push(arena, &tests->cuts, number);
    if (!cuts_below)
        vec_push(arena, &tests->cuts, number + 1);
    return true;
}

static bool tests_for_macro(struct span word)
{
    return span_is(word, "defined") || span_is(word, "ifdef") || span_is(word, "ifndef");
}

/* Besides __CUDA_ARCH__ there are the toolkit's names for it, such as CUB_PTX_ARCH and NV_PROVIDES_SM_80. */
static void take_arch_word(struct arena *arena, struct arch_tests *tests, struct span word, struct span before)
{
    if (span_is(word, "__CUDA_ARCH__")) {
        tests->is_opaque |= !tests_for_macro(before) && !take_comparison(arena, tests, word.start + word.length);
    } else if (starts_with(word.start, "NV_PROVIDES_SM") || starts_with(word.start, "NV_IS_EXACTLY_SM") ||
               ends_in(word, "_PTX_ARCH") || span_is(word, "NV_TARGET_MINIMUM_SM_INTEGER")) {
        tests->is_opaque = true;
    } else if (starts_with(word.start, "NV_HAS_FEATURE_SM") ||
               (starts_with(word.start, "__CUDA_ARCH_") && !span_is(word, "__CUDA_ARCH_LIST__"))) {
        tests->is_opaque = tests->wants_suffix = true;
    }
}

/* Returns where to go on. Libraries wrap __has_include in macros such as _CCCL_HAS_INCLUDE. */
static const char *take_word(struct arena *arena, struct directives *found, struct span word, struct span before)
{
    const char *end = word.start + word.length;
    if (span_is(before, "#") &&
        (span_is(word, "include") || span_is(word, "include_next") || span_is(word, "import"))) {
        end = skip_space(end);
        found->has_computed_include |= !take_name(arena, found, &end);
    } else if (ends_in(word, "has_include") || span_is(word, "__has_include_next") || ends_in(word, "HAS_INCLUDE")) {
        if (*skip_space(end) == '(' && !span_is(before, "define")) {
            end = skip_space(skip_space(end) + 1);
            found->has_computed_probe |= !take_name(arena, found, &end);
        }
    } else if (*word.start == '_' || *word.start == 'N' || *word.start == 'C') {
        bool is_macro = span_is(before, "define") || span_is(before, "undef") || tests_for_macro(before);
        found->has_kernel |= span_is(word, "__global__") && !is_macro;
        found->has_device_code |= span_is(word, "__global__") || span_is(word, "__device__");
        take_arch_word(arena, &found->arch_tests, word, before);
    }
    return end;
}

/* A raw string may hold anything. Any other literal ends with its line at the latest. */
static const char *skip_literal(struct arena *arena, const char *at, struct span before)
{
    enum { LONGEST_DELIMITER = 16 };
    if (*at == '"' && before.start + before.length == at &&
        (span_is(before, "R") || span_is(before, "u8R") || span_is(before, "LR"))) {
        size_t length = strcspn(at + 1, "(\n");
        const char *end =
            length <= LONGEST_DELIMITER ? strstr(at, arena_printf(arena, ")%.*s\"", (int)length, at + 1)) : NULL;
        return end ? end + length + 2 : at + strlen(at);
    }
    char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += 1 + (*at == '\\' && at[1]);
    return at + (*at == quote);
}

struct directives find_directives(struct arena *arena, const char *text)
{
    struct directives found = {0};
    struct span before = {text, 0};
    for (const char *at = text; *at;) {
        if (is_word_character(*at)) {
            struct span word = {at, (size_t)(skip_word(at) - at)};
            at = take_word(arena, &found, word, before);
            at += *at == '\'' && isdigit((unsigned char)*word.start); /* as in 1'000 */
            before = word;
        } else if (*at == '/' && at[1] == '/') {
            at = strchrnul(at, '\n');
        } else if (*at == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else if (*at == '"' || *at == '\'') {
            at = skip_literal(arena, at, before);
        } else if (*at == '<') {
            size_t length = strspn(at, "<");
            bool is_launch = length == strlen("<<<") && !span_is(before, "operator");
            found.has_kernel |= is_launch;
            found.has_device_code |= is_launch;
            at += length;
        } else {
            before = *at == '#' ? (struct span){at, 1} : before;
            at++;
        }
    }
    return found;
}

void add_arch_tests(struct arena *arena, struct arch_tests *tests, const struct arch_tests *more)
{
    vec_each (cut, &more->cuts)
        vec_push(arena, &tests->cuts, *cut);
    tests->is_opaque |= more->is_opaque;
    tests->wants_suffix |= more->wants_suffix;
}
