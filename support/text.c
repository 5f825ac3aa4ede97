#include "support/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_WORD = 64, LONGEST_REPLACEMENT = 4 };

bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

bool matches_any(const char *const *globs, size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(globs[i], text, 0) == 0)
            return true;
    return false;
}

bool span_is(struct span span, const char *text)
{
    return span.length == strlen(text) && memcmp(span.start, text, span.length) == 0;
}

bool span_has(struct span span, const char *text)
{
    return memmem(span.start, span.length, text, strlen(text)) != NULL;
}

struct span span_trim(struct span span)
{
    while (span.length && isspace((unsigned char)span.start[span.length - 1]))
        span.length--;
    while (span.length && isspace((unsigned char)*span.start))
        span = (struct span){span.start + 1, span.length - 1};
    return span;
}

struct span span_without_bom(struct span span)
{
    bool has_bom = span.length >= 3 && memcmp(span.start, BYTE_ORDER_MARK, 3) == 0;
    return has_bom ? (struct span){span.start + 3, span.length - 3} : span;
}

string_list split_text(struct arena *arena, const char *text, const char *separators)
{
    string_list pieces = {0};
    while (*(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        vec_push(arena, &pieces, arena_strndup(arena, text, length));
        text += length;
    }
    return pieces;
}

struct character {
    uint32_t code;
    size_t length; /* 0 if the bytes are not UTF-8 */
};

static struct character decode(const char *text)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return (struct character){bytes[0], 1};
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return (struct character){0};
    size_t length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return (struct character){0};
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    bool is_valid = code >= smallest[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
    return (struct character){code, is_valid ? length : 0};
}

const char *valid_utf8(struct arena *arena, const char *text)
{
    char *result = arena_alloc(arena, strlen(text) + 1, LONGEST_REPLACEMENT), *out = result;
    while (*text) {
        size_t length = decode(text).length;
        out = length ? mempcpy(out, text, length) : stpcpy(out, "\xef\xbf\xbd");
        text += length ? length : 1;
    }
    *out = '\0';
    return result;
}

/* C0 and C1, and the marks that reorder the text around them. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

const char *printable(struct arena *arena, const char *text)
{
    char *result = arena_alloc(arena, strlen(text) + 1, LONGEST_REPLACEMENT), *out = result;
    while (*text) {
        struct character character = decode(text);
        if (character.length && !is_control(character.code)) {
            out = mempcpy(out, text, character.length);
            text += character.length;
        } else {
            unsigned char byte = (unsigned char)*text++;
            out += byte == '\t' ? sprintf(out, "    ") : sprintf(out, "\\x%02x", byte);
        }
    }
    *out = '\0';
    return result;
}

size_t character_length(struct span span)
{
    char bytes[sizeof(uint32_t) + 1] = {0};
    memcpy(bytes, span.start, span.length < sizeof(uint32_t) ? span.length : sizeof(uint32_t));
    size_t length = decode(bytes).length;
    return length ? length : 1;
}

uint32_t utf16_length(struct span span)
{
    uint32_t units = 0;
    for (size_t i = 0; i < span.length; units++) {
        size_t length = character_length((struct span){span.start + i, span.length - i});
        units += length == sizeof(uint32_t);
        i += length;
    }
    return units;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Levenshtein's, a row at a time. */
static size_t edit_distance(const char *from, const char *to)
{
    size_t row[LONGEST_WORD + 1], width = strnlen(to, LONGEST_WORD), height = strnlen(from, LONGEST_WORD);
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (size_t i = 0; i < height; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < width; j++) {
            size_t replaced = diagonal + (tolower((unsigned char)from[i]) != to[j]);
            diagonal = row[j + 1];
            row[j + 1] = smaller(replaced, 1 + smaller(row[j], row[j + 1]));
        }
    }
    return row[width];
}

void nearest_offer(struct nearest *nearest, const char *candidate)
{
    /* A word that was only cut short is as good as one letter off. */
    bool is_part = strlen(nearest->word) > 3 && strstr(candidate, nearest->word);
    size_t distance = smaller(edit_distance(nearest->word, candidate), is_part ? 1 : SIZE_MAX);
    if (!nearest->best || distance < nearest->distance) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}

const char *choose_word(struct arena *arena, const char *word, const char *const *names, size_t count, size_t *index)
{
    struct nearest nearest = {.word = word};
    const char *list = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!names[i])
            continue;
        if (strcmp(word, names[i]) == 0) {
            *index = i;
            return NULL;
        }
        nearest_offer(&nearest, names[i]);
        list = list ? arena_printf(arena, "%s, %s", list, names[i]) : names[i];
    }
    return arena_printf(arena, "'%s' is not one of %s; did you mean '%s'?", word, list, nearest.best);
}
