/* Commands and dependency lists, cut into words. */
#ifndef PTXLINT_DRIVER_INPUTS_WORDS_H
#define PTXLINT_DRIVER_INPUTS_WORDS_H

#include "support/text.h"

/* Quotes and backslashes count as in a shell. Nothing is expanded. */
string_list shell_words(struct arena *arena, const char *text);

/* The word that a shell reads as `text`. */
const char *shell_quoted(struct arena *arena, const char *text);

/* The value of an option, as nvcc cuts it at commas. A backslash escapes; quotes hold an item together, and stay. */
string_list nvcc_items(struct arena *arena, const char *value);

/* The value that nvcc reads as the one item `text`. */
const char *nvcc_escaped(struct arena *arena, const char *text);

const char *join_with(struct arena *arena, const string_list *words, const char *separator);

/* The prerequisites of a rule that `gcc -MD` wrote. Its target has no colon in it. */
string_list make_prerequisites(struct arena *arena, const char *rule);

void append_words(struct arena *arena, string_list *list, const string_list *more);
bool has_word(const string_list *list, const char *word);

#endif
