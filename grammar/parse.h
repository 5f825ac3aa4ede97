/* Reads PTX text into modules, one at a time, so that a long dump never sits in memory as IR all at once. */
#ifndef PTXLINT_GRAMMAR_PARSE_H
#define PTXLINT_GRAMMAR_PARSE_H

#include "grammar/ir.h"
#include "grammar/limits.h"

struct parser;

/* Why the bytes cannot be PTX at all, or NULL. The parser gives the same as a syntax error. */
const char *why_not_text(const char *text, size_t length);

/*
 * The text must outlive the parser, and hold at most MAX_TEXT_BYTES. It is never written to and needs no final NUL.
 * Modules do not point into it.
 */
struct parser *parser_open(const char *text, size_t length);

/* Where a part of a dump ends that goes at least to `offset`: at the next banner of a module, or at the end. */
size_t part_end(const char *text, size_t length, size_t offset);

/* For the part from `start` to `end`. Its modules are numbered from 0, and their offsets are those in the whole text.
 */
struct parser *parser_open_part(const char *text, size_t start, size_t end);

/* The next module with its CFGs and its syntax errors, or NULL after the last. Any thread may use and free it. */
struct module *parser_next(struct parser *parser);

void parser_close(struct parser *parser);
void module_free(struct module *module);

#endif
