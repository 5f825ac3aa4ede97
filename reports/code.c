#include "reports/code.h"

#include "reports/excerpt.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_STATEMENT = 4096, LONGEST_DELIMITER = 16, LONGEST_CHARACTER = 12 };

/* An `#if` that is still open. Only conditions that are constants are understood. */
struct conditional {
    bool was_disabled; /* before it */
    bool is_decided;   /* one of its branches so far is known to be taken */
};

struct scan {
    struct arena *arena;
    const char *text, *end;
    enum byte_kind *kinds;
    VEC(struct conditional) conditionals;
    uint32_t open_brackets;
    bool is_disabled, in_directive, line_has_token;
};

enum dialect dialect_of(const char *path)
{
    return ends_with(path, ".py") || ends_with(path, ".jl") || ends_with(path, ".mojo") ? DIALECT_PYTHON : DIALECT_C;
}

static bool has_prefix(const char *at, const char *end, const char *prefix)
{
    return (size_t)(end - at) >= strlen(prefix) && memcmp(at, prefix, strlen(prefix)) == 0;
}

static const char *past(const char *at, const char *end, const char *closer, size_t length)
{
    const char *found = memmem(at, (size_t)(end - at), closer, length);
    return found ? found + length : end;
}

static const char *end_of_line(const char *at, const char *end)
{
    const char *found = memchr(at, '\n', (size_t)(end - at));
    return found ? found : end;
}

/* One that is not closed ends with its line. */
static const char *past_string(const char *at, const char *end)
{
    char quote = *at++;
    while (at < end && *at != quote && *at != '\n')
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    return at + (at < end && *at == quote);
}

/* R"tag( ... )tag" */
static const char *past_raw_string(const char *quote, const char *end)
{
    char closer[LONGEST_DELIMITER + 2] = ")";
    size_t length = 1;
    const char *at = quote + 1;
    while (at < end && *at != '(' && length <= LONGEST_DELIMITER)
        closer[length++] = *at++;
    closer[length++] = '"';
    return at < end && *at == '(' ? past(at, end, closer, length) : past_string(quote, end);
}

/* An apostrophe may also part the digits of a number, or stand alone in prose under `#if 0`. */
static bool starts_character(const char *at, const char *end)
{
    return end - at > 2 && (at[2] == '\'' || (at[1] == '\\' && past_string(at, end) - at < LONGEST_CHARACTER));
}

/* Leaves the rest in `line`. */
static struct span take_word(struct span *line)
{
    *line = span_trim(*line);
    struct span word = {line->start, 0};
    while (word.length < line->length && is_word_character(word.start[word.length]))
        word.length++;
    *line = span_trim((struct span){word.start + word.length, line->length - word.length});
    return word;
}

enum directive directive_of(struct span line)
{
    line = span_trim(line);
    if (!line.length || *line.start != '#')
        return DIRECTIVE_OTHER;
    struct span rest = {line.start + 1, line.length - 1}, word = take_word(&rest);
    const char *end = word.start + word.length;
    if (has_prefix(word.start, end, "if"))
        return DIRECTIVE_IF;
    if (has_prefix(word.start, end, "el"))
        return DIRECTIVE_ELSE;
    return span_is(word, "endif") ? DIRECTIVE_ENDIF : DIRECTIVE_OTHER;
}

static bool condition_is(struct span line, const char *number, const char *keyword)
{
    struct span rest = {line.start + 1, line.length - 1};
    take_word(&rest);
    bool is_bracketed = rest.length && *rest.start == '(';
    rest = (struct span){rest.start + is_bracketed, rest.length - is_bracketed};
    struct span word = take_word(&rest);
    if (is_bracketed && rest.length && *rest.start == ')')
        rest = span_trim((struct span){rest.start + 1, rest.length - 1});
    const char *end = rest.start + rest.length;
    return (span_is(word, number) || span_is(word, keyword)) &&
           (!rest.length || has_prefix(rest.start, end, "//") || has_prefix(rest.start, end, "/*"));
}

static void follow_directive(struct scan *scan, struct span line)
{
    enum directive directive = directive_of(line);
    if (directive == DIRECTIVE_IF)
        vec_push(scan->arena, &scan->conditionals, (struct conditional){.was_disabled = scan->is_disabled});
    if (directive == DIRECTIVE_OTHER || !scan->conditionals.count)
        return;
    if (directive == DIRECTIVE_ENDIF) {
        scan->is_disabled = vec_pop(&scan->conditionals).was_disabled;
        return;
    }
    struct conditional *open = vec_last(&scan->conditionals);
    scan->is_disabled = open->was_disabled || open->is_decided || condition_is(line, "0", "false");
    open->is_decided |= condition_is(line, "1", "true");
}

static const char *mark(struct scan *scan, const char *at, const char *end, enum byte_kind kind)
{
    bool is_comment = kind == BYTE_LINE_COMMENT || kind == BYTE_BLOCK_COMMENT;
    scan->line_has_token |= !is_comment && kind != BYTE_SPACE;
    if (scan->is_disabled)
        kind = BYTE_DISABLED;
    else if (scan->in_directive && !is_comment)
        kind = BYTE_DIRECTIVE;
    while (at < end)
        scan->kinds[at++ - scan->text] = kind;
    return end;
}

static bool is_continued(const struct scan *scan, const char *line_end)
{
    line_end -= line_end > scan->text && line_end[-1] == '\r';
    return line_end > scan->text && line_end[-1] == '\\';
}

static void count_bracket(struct scan *scan, char c, const char *openers, const char *closers)
{
    if (c && strchr(openers, c))
        scan->open_brackets++;
    else if (c && strchr(closers, c) && scan->open_brackets)
        scan->open_brackets--;
}

static enum byte_kind kind_in_c(struct scan *scan, char c)
{
    if (isspace((unsigned char)c) || c == '\\')
        return BYTE_SPACE;
    if (scan->in_directive || scan->is_disabled)
        return BYTE_CODE;
    count_bracket(scan, c, "(", ")");
    if (c == '{' || c == '}') /* which also ends the harm that the branches of an `#if` can do to the count */
        scan->open_brackets = 0;
    return (c == '{' || c == '}' || c == ';') && !scan->open_brackets ? BYTE_STATEMENT_END : BYTE_CODE;
}

static const char *scan_c(struct scan *scan, const char *at)
{
    const char *end = scan->end;
    if (*at == '/' && has_prefix(at, end, "//"))
        return mark(scan, at, end_of_line(at, end), BYTE_LINE_COMMENT);
    if (*at == '/' && has_prefix(at, end, "/*"))
        return mark(scan, at, past(at + 2, end, "*/", 2), BYTE_BLOCK_COMMENT);
    if (*at == '"' && at > scan->text && at[-1] == 'R')
        return mark(scan, at, past_raw_string(at, end), BYTE_LITERAL);
    if (*at == '"' || (*at == '\'' && starts_character(at, end)))
        return mark(scan, at, past_string(at, end), BYTE_LITERAL);
    if (*at == '\n' && !is_continued(scan, at))
        scan->in_directive = scan->line_has_token = false;
    if (*at == '#' && !scan->line_has_token) {
        scan->in_directive = true;
        follow_directive(scan, (struct span){at, (size_t)(end_of_line(at, end) - at)});
    }
    return mark(scan, at, at + 1, kind_in_c(scan, *at));
}

static const char *scan_python(struct scan *scan, const char *at)
{
    const char *end = scan->end;
    if (*at == '#')
        return mark(scan, at, end_of_line(at, end), BYTE_LINE_COMMENT);
    if (has_prefix(at, end, "\"\"\"") || has_prefix(at, end, "'''"))
        return mark(scan, at, past(at + 3, end, at, 3), BYTE_LITERAL);
    if (*at == '"' || *at == '\'')
        return mark(scan, at, past_string(at, end), BYTE_LITERAL);
    count_bracket(scan, *at, "([{", ")]}");
    if (!scan->open_brackets && (*at == ';' || (*at == '\n' && !is_continued(scan, at))))
        return mark(scan, at, at + 1, BYTE_STATEMENT_END);
    return mark(scan, at, at + 1, isspace((unsigned char)*at) || *at == '\\' ? BYTE_SPACE : BYTE_CODE);
}

struct code code_scan(struct arena *arena, const struct lines *lines, enum dialect dialect)
{
    struct scan scan = {arena, lines->text, lines->text + lines->length,
                        arena_array(arena, enum byte_kind, lines->length + 1)};
    for (const char *at = scan.text; at < scan.end;)
        at = dialect == DIALECT_C ? scan_c(&scan, at) : scan_python(&scan, at);
    return (struct code){lines, scan.kinds, dialect};
}

bool code_first_token(const struct code *code, uint32_t line, uint32_t *offset)
{
    struct span text = line_text(code->lines, line);
    for (size_t i = 0; i < text.length && i < LONGEST_STATEMENT; i++) {
        *offset = (uint32_t)(text.start + i - code->lines->text);
        if (code_is_token(code, *offset))
            return true;
    }
    return false;
}

static struct stretch statement_around(const struct code *code, uint32_t token)
{
    struct stretch stretch = {token, token + 1};
    while (stretch.start && code->kinds[stretch.start - 1] != BYTE_STATEMENT_END &&
           token - stretch.start < LONGEST_STATEMENT)
        stretch.start--;
    while (!code_is_token(code, stretch.start))
        stretch.start++;
    while (stretch.end < code->lines->length && code->kinds[stretch.end - 1] != BYTE_STATEMENT_END &&
           stretch.end - token < LONGEST_STATEMENT)
        stretch.end++;
    return stretch;
}

struct stretch code_statement(const struct code *code, uint32_t line)
{
    uint32_t token;
    return code_first_token(code, line, &token) ? statement_around(code, token) : (struct stretch){0};
}

struct stretch code_statement_after(const struct code *code, uint32_t offset)
{
    for (uint32_t at = offset; at < code->lines->length && at - offset < LONGEST_STATEMENT; at++)
        if (code_is_token(code, at))
            return statement_around(code, at);
    return (struct stretch){0};
}

struct stretch code_statement_before(const struct code *code, uint32_t offset)
{
    for (uint32_t at = offset; at-- > 0 && offset - at < LONGEST_STATEMENT;)
        if (code_is_token(code, at))
            return statement_around(code, at);
    return (struct stretch){0};
}
