/* Small jobs on strings, above all making bytes from a user's file fit to be shown. */
#ifndef PTXLINT_SUPPORT_TEXT_H
#define PTXLINT_SUPPORT_TEXT_H

#include "support/vec.h"

#include <stdbool.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef VEC(const char *) string_list;

/* Part of a longer text. */
struct span {
    const char *start;
    size_t length;
};

static inline bool is_word_character(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
bool matches_any(const char *const *globs, size_t count, const char *text);
bool span_is(struct span span, const char *text);
bool span_has(struct span span, const char *text);
struct span span_trim(struct span span);
struct span span_without_bom(struct span span);

/* The non-empty pieces of `text` between any of the `separators`. */
string_list split_text(struct arena *arena, const char *text, const char *separators);

/* With U+FFFD for each byte that is not UTF-8. */
const char *valid_utf8(struct arena *arena, const char *text);

/* Safe for a terminal, and one line: a tab becomes spaces, and other controls and stray bytes become `\xNN`. */
const char *printable(struct arena *arena, const char *text);

/* The bytes of the first character. One that is not UTF-8 is taken for a single byte, as in Latin-1. */
size_t character_length(struct span span);

/* How many UTF-16 code units the UTF-8 in `span` takes, which is how editors count columns. */
uint32_t utf16_length(struct span span);

/* Finds the candidate that `word` is most likely a misspelling of. Set `word`, then offer each candidate. */
struct nearest {
    const char *word;
    const char *best;
    size_t distance;
};

void nearest_offer(struct nearest *nearest, const char *candidate);

/* Finds `word` among `count` names, passing over those that are NULL. Returns what is wrong with it, or NULL. */
const char *choose_word(struct arena *arena, const char *word, const char *const *names, size_t count, size_t *index);

#endif
