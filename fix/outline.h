/* The statements of a C++ file as a tree, from its brackets and keywords alone. Macros are not expanded. */
#ifndef PTXLINT_FIX_OUTLINE_H
#define PTXLINT_FIX_OUTLINE_H

#include "reports/source.h"

enum statement_kind {
    STATEMENT_PLAIN, /* or a declaration. Its children are the bodies of its functions, lambdas and initialisers. */
    STATEMENT_BLOCK,
    STATEMENT_IF, /* its children are its one or two arms */
    STATEMENT_LOOP,
    STATEMENT_SWITCH,
};

struct statement {
    enum statement_kind kind;
    struct stretch text;
    struct stretch condition; /* of an `if`, with its parentheses */
    uint32_t lead;            /* where the token before it ends */
    uint32_t depth;
    struct statement *parent, *previous, *next, *first, *last;
};

struct outline {
    struct source *source;
    struct code code;
    struct statement *root;
};

struct outline outline_of(struct arena *arena, struct source *source);

/* The innermost statement that has the first token of the line, or NULL. */
const struct statement *statement_on_line(const struct outline *outline, uint32_t line);

/* The next in the order of the text, parents before their children. NULL after the last. */
const struct statement *statement_following(const struct statement *statement);

/* The body of the function or lambda that the statement is in, or is. NULL outside any braces. */
const struct statement *body_around(const struct statement *statement);

/* A word, a literal or a single other byte: the first that starts at or after `offset`. Empty at the end. */
struct stretch token_from(const struct outline *outline, uint32_t offset);

bool token_is(const struct outline *outline, struct stretch token, const char *text);
bool token_is_word(const struct outline *outline, struct stretch token);

#define tokens_each(token, outline, part)                                                                              \
    for (struct stretch token = token_from(outline, (part).start); (token).start < (part).end;                         \
         (token) = token_from(outline, (token).end))

static inline uint32_t line_of(const struct outline *outline, uint32_t offset)
{
    return lines_position(outline->code.lines, offset).line;
}

#endif
