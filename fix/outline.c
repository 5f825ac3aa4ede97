#include "fix/outline.h"

#include <ctype.h>
#include <string.h>

/* What lies deeper is one flat statement. */
enum { DEEPEST_NESTING = 200 };

struct reader {
    struct arena *arena;
    const struct outline *outline;
    struct stretch token; /* the next */
    uint32_t read;        /* where the one before it ends */
};

struct stretch token_from(const struct outline *outline, uint32_t offset)
{
    const struct code *code = &outline->code;
    uint32_t length = (uint32_t)code->lines->length;
    while (offset < length && !code_is_token(code, offset))
        offset++;
    struct stretch token = {offset, offset + (offset < length)};
    bool is_literal = code->kinds[offset] == BYTE_LITERAL;
    if (is_literal || is_word_character(code->lines->text[offset]))
        while (token.end < length &&
               (is_literal ? code->kinds[token.end] == BYTE_LITERAL : is_word_character(code->lines->text[token.end])))
            token.end++;
    return token;
}

bool token_is(const struct outline *outline, struct stretch token, const char *text)
{
    return token.end - token.start == strlen(text) &&
           memcmp(outline->code.lines->text + token.start, text, strlen(text)) == 0;
}

bool token_is_word(const struct outline *outline, struct stretch token)
{
    char first = outline->code.lines->text[token.start];
    return token.end > token.start && is_word_character(first) && !isdigit((unsigned char)first);
}

static bool is_at(const struct reader *reader, const char *text)
{
    return token_is(reader->outline, reader->token, text);
}

static bool is_at_end(const struct reader *reader)
{
    return reader->token.start == reader->token.end;
}

static void advance(struct reader *reader)
{
    reader->read = reader->token.end;
    reader->token = token_from(reader->outline, reader->read);
}

static bool take(struct reader *reader, const char *text)
{
    bool is_there = is_at(reader, text);
    if (is_there)
        advance(reader);
    return is_there;
}

static struct stretch take_parentheses(struct reader *reader)
{
    struct stretch taken = {reader->token.start, reader->token.start};
    for (int depth = 0; !is_at_end(reader) && (depth || (taken.end == taken.start && is_at(reader, "(")));) {
        depth += is_at(reader, "(") - is_at(reader, ")");
        advance(reader);
        taken.end = reader->read;
    }
    return taken;
}

static bool is_at_control(const struct reader *reader)
{
    return is_at(reader, "if") || is_at(reader, "for") || is_at(reader, "while") || is_at(reader, "do") ||
           is_at(reader, "switch");
}

/* A macro such as `UNROLL` or `_Pragma("unroll")` belongs to the loop after it. */
static void take_prefix(struct reader *reader)
{
    struct reader ahead = *reader;
    if (!token_is_word(ahead.outline, ahead.token) || is_at_control(&ahead) || is_at(&ahead, "else"))
        return;
    advance(&ahead);
    take_parentheses(&ahead);
    if (is_at_control(&ahead))
        *reader = ahead;
}

/* `FOR_EACH(i, n) {`, which in a function can only be a loop. */
static bool take_macro_head(struct reader *reader, const struct statement *parent)
{
    const char *text = reader->outline->code.lines->text;
    const struct statement *body = body_around(parent);
    if (!body || !token_is_word(reader->outline, reader->token) ||
        !memchr(text + body->parent->text.start, ')', body->text.start - body->parent->text.start))
        return false;
    struct reader ahead = *reader;
    advance(&ahead);
    struct stretch arguments = take_parentheses(&ahead);
    if (arguments.start == arguments.end || !is_at(&ahead, "{"))
        return false;
    *reader = ahead;
    return true;
}

static bool take_label(struct reader *reader)
{
    struct reader ahead = *reader;
    bool is_case = is_at(&ahead, "case");
    if (!token_is_word(ahead.outline, ahead.token))
        return false;
    for (advance(&ahead); !is_at_end(&ahead) && !is_at(&ahead, ";");) {
        if (take(&ahead, ":") && !take(&ahead, ":")) {
            *reader = ahead;
            return true;
        }
        if (!is_case)
            break;
        advance(&ahead);
    }
    return false;
}

static void read_statement(struct reader *reader, struct statement *parent);

/* NOLINTBEGIN(misc-no-recursion): bounded by DEEPEST_NESTING */

/* After its braces, a function or a namespace is over, but not a lambda or an initialiser. */
static void read_plain(struct reader *reader, struct statement *statement)
{
    for (int depth = 0; !is_at_end(reader) && !is_at(reader, "}");) {
        if (is_at(reader, "{") && statement->depth < DEEPEST_NESTING) {
            read_statement(reader, statement);
            if (depth <= 0 && (token_is_word(reader->outline, reader->token) || is_at(reader, "{")))
                return;
            continue;
        }
        depth += is_at(reader, "(") - is_at(reader, ")");
        bool ends = depth <= 0 && is_at(reader, ";");
        advance(reader);
        if (ends)
            return;
    }
}

static void read_parts(struct reader *reader, struct statement *statement)
{
    if (take(reader, "{")) {
        statement->kind = STATEMENT_BLOCK;
        while (!is_at_end(reader) && !take(reader, "}"))
            read_statement(reader, statement);
        return;
    }
    take_prefix(reader);
    if (take(reader, "if")) {
        take(reader, "constexpr");
        statement->condition = take_parentheses(reader);
        statement->kind = STATEMENT_IF;
        read_statement(reader, statement);
        if (take(reader, "else"))
            read_statement(reader, statement);
    } else if (take(reader, "do")) {
        statement->kind = STATEMENT_LOOP;
        read_statement(reader, statement);
        take(reader, "while");
        take_parentheses(reader);
        take(reader, ";");
    } else if (is_at_control(reader)) {
        statement->kind = is_at(reader, "switch") ? STATEMENT_SWITCH : STATEMENT_LOOP;
        advance(reader);
        take_parentheses(reader);
        read_statement(reader, statement);
    } else if (take_macro_head(reader, statement->parent)) {
        statement->kind = STATEMENT_LOOP;
        read_statement(reader, statement);
    } else if (!take_label(reader)) {
        read_plain(reader, statement);
    }
}

static void read_statement(struct reader *reader, struct statement *parent)
{
    if (is_at_end(reader) || is_at(reader, "}"))
        return;
    struct statement *statement = arena_new(reader->arena, struct statement);
    *statement = (struct statement){.text.start = reader->token.start,
                                    .lead = reader->read,
                                    .depth = parent->depth + 1,
                                    .parent = parent,
                                    .previous = parent->last};
    *(parent->last ? &parent->last->next : &parent->first) = statement;
    parent->last = statement;
    if (statement->depth <= DEEPEST_NESTING)
        read_parts(reader, statement);
    else
        read_plain(reader, statement);
    statement->text.end = reader->read;
}

/* NOLINTEND(misc-no-recursion) */

struct outline outline_of(struct arena *arena, struct source *source)
{
    struct outline outline = {source, code_scan(arena, &source->lines, DIALECT_C), arena_new(arena, struct statement)};
    *outline.root = (struct statement){STATEMENT_BLOCK, {0, (uint32_t)source->lines.length}};
    struct reader reader = {arena, &outline, token_from(&outline, 0)};
    while (!is_at_end(&reader))
        if (!take(&reader, "}"))
            read_statement(&reader, outline.root);
    return outline;
}

const struct statement *statement_on_line(const struct outline *outline, uint32_t line)
{
    uint32_t offset;
    if (!code_first_token(&outline->code, line, &offset))
        return NULL;
    const struct statement *found = NULL;
    for (const struct statement *at = outline->root->first; at && at->text.start <= offset;) {
        found = offset < at->text.end ? at : found;
        at = offset < at->text.end ? at->first : at->next;
    }
    return found;
}

const struct statement *statement_following(const struct statement *statement)
{
    if (statement->first)
        return statement->first;
    while (statement && !statement->next)
        statement = statement->parent;
    return statement ? statement->next : NULL;
}

const struct statement *body_around(const struct statement *statement)
{
    while (statement->parent && statement->parent->kind != STATEMENT_PLAIN)
        statement = statement->parent;
    return statement->parent ? statement : NULL;
}
