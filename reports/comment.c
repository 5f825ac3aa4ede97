#include "reports/comment.h"

#include "reports/catalogue.h"
#include "reports/excerpt.h"

#include <string.h>

enum { LONGEST_STATEMENT = 16 /* lines */ };

static const char marker[] = "ptxlint:";

bool may_have_comments(struct span text)
{
    return span_has(text, marker);
}

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

/* Where the comment that leads straight up to `word` opens: with `//`, with its C form, or with Python's `#`. */
static const char *find_opener(struct span line, const char *word)
{
    const char *opener = word;
    while (opener > line.start && is_one_of(opener[-1], " \t"))
        opener--;
    const char *end = opener;
    while (opener > line.start && is_one_of(opener[-1], "/*#"))
        opener--;
    /* In code that is commented out, or that `nvcc -src-in-ptx` quotes, the comment is only text. */
    const char *first = span_trim(line).start;
    bool is_quoted = first < opener && first[0] == '/' && first[1] == '/';
    return opener < end && !is_quoted ? opener : NULL;
}

/* Within a block comment it must open the comment, or follow the star of one of its lines. Else it is commented out. */
static bool is_live(const struct code *code, struct span line, const char *opener, const char *word)
{
    uint32_t offset = (uint32_t)(opener - code->lines->text);
    enum byte_kind kind = code->kinds[word - code->lines->text];
    if (kind == BYTE_LITERAL) /* CuPy's kernels are CUDA in Python's strings */
        return code->dialect == DIALECT_PYTHON && starts_with(opener, "//");
    if (kind != BYTE_BLOCK_COMMENT)
        return kind == BYTE_LINE_COMMENT;
    if (*opener == '*')
        return opener == span_trim(line).start && !memchr(opener, '/', (size_t)(word - opener));
    bool opens = !offset || code->kinds[offset - 1] != BYTE_BLOCK_COMMENT;
    return opens && !memchr(opener + 1, '/', (size_t)(word - opener - 1));
}

/* Whether the branch of an `#if` that holds the line ends before any code comes. Which branch was taken is unknown. */
static bool is_cut_off(const struct lines *lines, uint32_t line)
{
    int depth = 0;
    for (uint32_t below = line + 1; below - line < LONGEST_STATEMENT; below++) {
        struct span text = line_code(lines, below);
        if (text.length && *text.start != '#')
            break;
        enum directive directive = directive_of(text);
        if (depth == 0 && (directive == DIRECTIVE_ELSE || directive == DIRECTIVE_ENDIF))
            return true;
        depth += (directive == DIRECTIVE_IF) - (directive == DIRECTIVE_ENDIF);
    }
    return false;
}

static void read_rule_list(struct arena *arena, struct comment *comment)
{
    const char *list = comment->body + strlen("ignore");
    list += strspn(list, " \t");
    const char *end = strchr(list, ']');
    string_list patterns = {0};
    if (*list == '[' && end)
        patterns = split_text(arena, arena_strndup(arena, list + 1, (size_t)(end - list - 1)), ", \t");
    if (!patterns.count)
        comment->problem = "it names no rule, as 'ignore[shared-race]' does";
    vec_each (pattern, &patterns) {
        rule_set named = rules_matching(*pattern);
        comment->rules |= named;
        if (!named)
            comment->problem = unknown_rule_message(arena, *pattern);
    }
}

static const char *read_body(struct arena *arena, struct span rest)
{
    const char *closer = memmem(rest.start, rest.length, "*/", 2);
    rest = span_trim(closer ? (struct span){rest.start, (size_t)(closer - rest.start)} : rest);
    return arena_strndup(arena, rest.start, rest.length);
}

static bool is_launch(const char *body)
{
    const char *after_word = body + strcspn(body, "= \t[");
    return after_word[strspn(after_word, " \t")] == '=';
}

static void read_ignore(struct arena *arena, struct comment *comment)
{
    if (starts_with(comment->body, "ignore"))
        read_rule_list(arena, comment);
    else
        comment->problem = "it is neither 'ignore[RULE]' nor a launch such as 'block=256'";
}

static bool ends_statement(struct span code)
{
    return code.length && is_one_of(code.start[code.length - 1], ";{}");
}

static bool goes_on_below(struct span code)
{
    return code.length && !ends_statement(code) && *code.start != '#' && code.start[code.length - 1] != ':';
}

/* A statement over several lines has a `.loc` for each, and the comment is about them all. */
static void govern_statement(const struct lines *lines, struct comment *comment, bool is_python, bool follows_code)
{
    uint32_t line = comment->position.line;
    comment->first_line = line;
    comment->last_line = line + !follows_code;
    if (is_python)
        return;
    while (follows_code && line - comment->first_line < LONGEST_STATEMENT &&
           goes_on_below(line_code(lines, comment->first_line - 1)))
        comment->first_line--;
    while (comment->last_line - line < LONGEST_STATEMENT && !ends_statement(line_code(lines, comment->last_line)))
        comment->last_line++;
}

/* A kernel ends at its closing brace. If another launch comment comes before its body, the two share the kernel. */
static void govern_kernel(const struct code *code, struct comment *comment, const struct comment *next)
{
    const struct lines *lines = code->lines;
    comment->first_line = comment->position.line;
    const char *at = lines->text + lines->starts.items[comment->first_line - 1];
    const char *end = lines->text + (next ? lines->starts.items[next->position.line - 1] : lines->length);
    bool is_in_string = code->kinds[comment->offset] == BYTE_LITERAL;
    int depth = 0;
    for (; at < end; at++) {
        uint32_t offset = (uint32_t)(at - lines->text);
        if ((code->kinds[offset] == BYTE_LITERAL) != is_in_string || !code_is_token(code, offset))
            continue;
        depth += (*at == '{') - (*at == '}');
        if (depth <= 0 && is_one_of(*at, ";}"))
            break;
    }
    bool is_shared = next && at == end && depth == 0;
    comment->last_line = is_shared ? next->last_line : lines_position(lines, (uint32_t)(at - lines->text)).line;
}

/* The next `def` ends before the first statement that is indented no further. Another comment before it shares it. */
static void govern_function(const struct code *code, struct comment *comment, const struct comment *next)
{
    const struct lines *lines = code->lines;
    uint32_t end = next ? next->position.line : lines->starts.count + 1, def_column = 0, token;
    comment->first_line = comment->last_line = comment->position.line;
    for (uint32_t line = comment->first_line; line < end; line++) {
        if (!code_first_token(code, line, &token))
            continue;
        uint32_t column = lines_position(lines, token).column;
        if (!def_column && starts_with(lines->text + token, "def "))
            def_column = column;
        else if (column <= def_column && code->kinds[lines->starts.items[line - 1] - 1] == BYTE_STATEMENT_END)
            break;
        comment->last_line = line;
    }
    if (!def_column && next)
        comment->last_line = next->last_line;
}

static void govern_kernels(const struct code *code, comment_list *comments)
{
    const struct comment *next = NULL;
    for (uint32_t i = comments->count; i-- > 0;) {
        bool is_python = code->lines->text[comments->items[i].offset] == '#';
        (is_python ? govern_function : govern_kernel)(code, &comments->items[i], next);
        next = &comments->items[i];
    }
}

/* Whether the statement that a comment stands above is the head of a kernel. Python's is a decorator or a `def`. */
static bool is_above_kernel(const struct lines *lines, const struct comment *comment, bool is_python)
{
    for (uint32_t line = comment->position.line + 1; line - comment->position.line <= LONGEST_STATEMENT; line++) {
        struct span code = line_code(lines, line);
        if (is_python && code.length && *code.start != '#')
            return *code.start == '@' || starts_with(code.start, "def ");
        if (!is_python && (span_has(code, "__global__") || span_has(code, ".entry")))
            return true;
        if (!is_python && line >= comment->last_line)
            break;
    }
    return false;
}

static void add_comment(struct arena *arena, struct comments *comments, const struct lines *lines, struct span line,
                        const char *opener, const char *body)
{
    struct comment comment = {.offset = (uint32_t)(opener - lines->text)};
    comment.position = lines_position(lines, comment.offset);
    comment.body = read_body(arena, (struct span){body, (size_t)(line.start + line.length - body)});
    bool is_python = *opener == '#';
    bool follows_code = span_trim((struct span){line.start, (size_t)(opener - line.start)}).length;
    if (!is_python && !follows_code && is_cut_off(lines, comment.position.line)) {
        comment.problem = "its branch of the #if ends before the code that it is about";
    } else if (is_launch(comment.body)) {
        vec_push(arena, &comments->launches, comment);
        return;
    } else {
        read_ignore(arena, &comment);
    }
    govern_statement(lines, &comment, is_python, follows_code);
    bool is_for_kernel = !follows_code && comment.rules && is_above_kernel(lines, &comment, is_python);
    comment_list *list = is_for_kernel ? &comments->kernel_ignores : &comments->ignores;
    vec_push(arena, list, comment);
}

struct comments find_comments(struct arena *arena, const struct lines *lines, enum dialect dialect)
{
    struct comments comments = {0};
    if (!may_have_comments((struct span){lines->text, lines->length}))
        return comments;
    struct arena scratch = {0};
    struct code code = code_scan(&scratch, lines, dialect);
    const char *end = lines->text + lines->length;
    for (const char *at = lines->text; (at = memmem(at, (size_t)(end - at), marker, strlen(marker)));) {
        struct span line = line_text(lines, lines_position(lines, (uint32_t)(at - lines->text)).line);
        const char *opener = find_opener(line, at);
        if (opener && is_live(&code, line, opener, at))
            add_comment(arena, &comments, lines, line, opener, at + strlen(marker));
        at = line.start + line.length;
    }
    govern_kernels(&code, &comments.launches);
    govern_kernels(&code, &comments.kernel_ignores);
    arena_free(&scratch);
    return comments;
}

comment_list comments_governing(const comment_list *comments, uint32_t line)
{
    uint32_t first = 0, end = comments->count;
    while (first < end) {
        uint32_t middle = first + (end - first) / 2;
        if (comments->items[middle].last_line < line)
            first = middle + 1;
        else
            end = middle;
    }
    while (end < comments->count && comments->items[end].first_line <= line)
        end++;
    return first < end ? (comment_list){comments->items + first, end - first} : (comment_list){0};
}
