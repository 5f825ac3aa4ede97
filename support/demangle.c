/* Demangles with the C++ runtime, after taking out what nvcc adds to names with internal linkage. */
#include "support/demangle.h"

#include "support/text.h"

#include <ctype.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

enum { BRIEF_LENGTH = 110, BRIEF_DEPTH = 3, LONGEST_NAME = 32 << 10 };

static const char ellipsis[] = "...";

/*
 * The form of `__cxa_demangle` that hands over its text in pieces, and takes memory only from the stack.
 * It has no header. NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming) */
int __gcclibcxx_demangle_callback(const char *name, void (*take)(const char *, size_t, void *), void *taker);

/* With -rdc, a static kernel is `__nv_static_N_`, N characters that stand for its file, `_` and its name. */
static const char *skip_static_prefix(const char *name)
{
    static const char prefix[] = "__nv_static_";
    if (!starts_with(name, prefix))
        return name;
    char *rest;
    size_t length = strtoul(name + strlen(prefix), &rest, 10);
    return length < strlen(rest) && length + 2 < strlen(rest) ? rest + length + 2 : name;
}

/* Gives the plain anonymous namespace for each that nvcc names after the file. */
static char *anonymise_namespaces(struct arena *arena, const char *name)
{
    static const char anonymous[] = "12_GLOBAL__N_1";
    char *result = arena_alloc(arena, strlen(name) + 1, 1), *out = result;
    while (*name) {
        if (!isdigit((unsigned char)*name)) {
            *out++ = *name++;
            continue;
        }
        char *word;
        size_t length = strtoul(name, &word, 10);
        bool is_from_file = starts_with(word, "_GLOBAL__N_") || starts_with(word, "_INTERNAL_");
        if (is_from_file && length >= strlen(anonymous) && strnlen(word, length) == length) {
            out = stpcpy(out, starts_with(word, "_GLOBAL") ? anonymous : "9_INTERNAL");
            name = word + length;
        } else {
            out = mempcpy(out, name, (size_t)(word - name));
            name = word;
        }
    }
    *out = '\0';
    return result;
}

static void erase_all(char *text, const char *word)
{
    for (char *at = text; (at = strstr(at, word));)
        memmove(at, at + strlen(word), strlen(at + strlen(word)) + 1);
}

struct spelling {
    char text[LONGEST_NAME + sizeof ellipsis];
    size_t length;
    jmp_buf when_full;
};

static void take_piece(const char *piece, size_t length, void *taker)
{
    struct spelling *spelling = taker;
    size_t room = LONGEST_NAME - spelling->length, taken = length < room ? length : room;
    char *end = mempcpy(spelling->text + spelling->length, piece, taken);
    spelling->length += taken;
    *end = '\0';
    if (taken < length) {
        memcpy(end, ellipsis, sizeof ellipsis);
        longjmp(spelling->when_full, 1);
    }
}

/* Each `using T1 = Two<T0, T0>` adds a few bytes to a name and doubles its spelling, which must therefore be cut. */
static bool spell(struct spelling *spelling, const char *name)
{
    spelling->length = 0;
    *spelling->text = '\0';
    if (setjmp(spelling->when_full))
        return true;
    return __gcclibcxx_demangle_callback(name, take_piece, spelling) == 0;
}

/*
 * The demangler searches all of a pack expansion before it spells any of it. So a name that is too long is found out
 * with stand-ins that take the same places: qualifiers for the expansion of a type, and a plus for an expression's.
 */
static bool overflows_without_packs(struct arena *arena, struct spelling *spelling, const char *name)
{
    if (!strstr(name, "Dp") && !strstr(name, "Xsp"))
        return false;
    char *copy = arena_strdup(arena, name);
    for (char *at = copy; *at; at++) {
        if (starts_with(at, "Dp"))
            at[0] = 'V', at[1] = 'K';
        else if (starts_with(at, "Xsp"))
            at[1] = 'p', at[2] = 's';
    }
    return spell(spelling, copy) && spelling->length == LONGEST_NAME;
}

const char *demangle(struct arena *arena, const char *name)
{
    name = skip_static_prefix(name);
    if (!starts_with(name, "_Z"))
        return name;
    char *portable = anonymise_namespaces(arena, name);
    struct spelling spelling;
    if (!overflows_without_packs(arena, &spelling, portable) && !spell(&spelling, portable))
        return portable;
    erase_all(spelling.text, "_INTERNAL::");
    return arena_strdup(arena, spelling.text);
}

static int nesting_change(char c)
{
    return (c == '<' || c == '(') - (c == '>' || c == ')');
}

const char *demangle_name(struct arena *arena, const char *name)
{
    char *text = arena_strdup(arena, demangle(arena, name));
    erase_all(text, "(anonymous namespace)::");
    const char *start = text;
    int depth = 0;
    for (char *at = text; *at; at++) {
        if (depth == 0 && *at == '(') {
            *at = '\0';
            break;
        }
        if (depth == 0 && *at == ' ')
            start = at + 1;
        depth += nesting_change(*at);
    }
    return start;
}

const char *demangle_template(struct arena *arena, const char *name)
{
    const char *instance = demangle_name(arena, name);
    return arena_strndup(arena, instance, strcspn(instance, "<"));
}

static const char *elide_deeper_than(struct arena *arena, const char *text, int limit)
{
    char *result = arena_alloc(arena, strlen(text) + 1, sizeof "..."), *out = result;
    for (int depth = 0; *text; text++) {
        depth -= *text == '>';
        if (depth <= limit)
            *out++ = *text;
        if (*text == '<' && depth++ == limit)
            out = stpcpy(out, "...");
    }
    *out = '\0';
    return result;
}

const char *demangle_briefly(struct arena *arena, const char *name)
{
    const char *text = demangle(arena, name);
    for (int depth = BRIEF_DEPTH; depth >= 0 && strlen(text) > BRIEF_LENGTH; depth--)
        text = elide_deeper_than(arena, text, depth);
    return strlen(text) > BRIEF_LENGTH ? arena_printf(arena, "%.*s...", BRIEF_LENGTH, text) : text;
}

static const char *last_component(const char *name)
{
    const char *last = name;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        depth += nesting_change(*at);
        if (depth == 0 && starts_with(at, "::"))
            last = at + 2;
    }
    return last;
}

/* The runtime refuses very long names, but a function's own variable is still `E`, a length and a word at the end. */
static const char *trailing_word(const char *mangled)
{
    const char *end = mangled + strlen(mangled);
    for (const char *at = end; at > mangled; at--) {
        if (at[-1] != 'E' || !isdigit((unsigned char)*at))
            continue;
        char *word;
        size_t length = strtoul(at, &word, 10);
        if (length == (size_t)(end - word))
            return word;
    }
    return mangled;
}

const char *demangle_variable(struct arena *arena, const char *name)
{
    name = skip_static_prefix(name);
    if (!starts_with(name, "_Z"))
        return name;
    /* The pieces of a variable that the compiler has split are numbered `_$_0`, `_$_1` and so on. */
    const char *piece = strstr(name, "_$_");
    const char *whole = piece ? arena_strndup(arena, name, (size_t)(piece - name)) : name;
    const char *full = demangle(arena, whole);
    if (ends_with(full, ellipsis))
        return trailing_word(whole);
    return starts_with(full, "_Z") ? trailing_word(full) : last_component(full);
}
