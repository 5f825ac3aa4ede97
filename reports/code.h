/* Tells code from comments, literals and directives in a source text, and finds its statements, with no parsing. */
#ifndef PTXLINT_REPORTS_CODE_H
#define PTXLINT_REPORTS_CODE_H

#include "support/lines.h"
#include "support/text.h"

enum dialect { DIALECT_C, DIALECT_PYTHON };

enum __attribute__((packed)) byte_kind {
    BYTE_SPACE,
    BYTE_CODE,
    BYTE_STATEMENT_END, /* a brace, a `;` outside parentheses, or the end of a logical line of Python */
    BYTE_LITERAL,
    BYTE_LINE_COMMENT,
    BYTE_BLOCK_COMMENT,
    BYTE_DIRECTIVE,
    BYTE_DISABLED, /* under `#if 0` */
};

struct code {
    const struct lines *lines;
    const enum byte_kind *kinds; /* one for each byte */
    enum dialect dialect;
};

/* Offsets in the text. */
struct stretch {
    uint32_t start, end;
};

enum directive { DIRECTIVE_OTHER, DIRECTIVE_IF, DIRECTIVE_ELSE, DIRECTIVE_ENDIF };

enum dialect dialect_of(const char *path);
struct code code_scan(struct arena *arena, const struct lines *lines, enum dialect dialect);

/* What a line is to conditional compilation. `#elif` counts as `#else`. */
enum directive directive_of(struct span line);

/* False if the line has none. */
bool code_first_token(const struct code *code, uint32_t line, uint32_t *offset);

/* The first statement on a line, however it is wrapped. An `if` or a loop with no braces is part of it. */
struct stretch code_statement(const struct code *code, uint32_t line);

/* The statement after `offset` or before it, which is the end or the start of another. Empty if there is none. */
struct stretch code_statement_after(const struct code *code, uint32_t offset);
struct stretch code_statement_before(const struct code *code, uint32_t offset);

/* Whether the compiler reads the byte as part of a token. */
static inline bool code_is_token(const struct code *code, uint32_t offset)
{
    enum byte_kind kind = code->kinds[offset];
    return kind == BYTE_CODE || kind == BYTE_LITERAL ||
           (kind == BYTE_STATEMENT_END && code->lines->text[offset] != '\n');
}

#endif
