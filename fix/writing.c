#include "fix/writing.h"

#include "reports/excerpt.h"
#include "support/file.h"

#include <string.h>

/* At one offset, what ends the statements before it goes from the inside out, and then what starts the next goes in. */
static int32_t rank_of(const struct statement *statement, bool is_after, bool is_brace)
{
    return is_after ? -2 * (int32_t)statement->depth + is_brace : 2 * (int32_t)statement->depth - is_brace;
}

const char *text_of(struct arena *arena, const struct outline *outline, struct stretch part)
{
    return arena_strndup(arena, outline->code.lines->text + part.start, part.end - part.start);
}

void replace_text(struct arena *arena, edit_list *edits, const struct outline *outline, struct stretch old,
                  const char *text)
{
    vec_push(arena, edits, (struct edit){outline->source, old, text});
}

static void insert(struct arena *arena, edit_list *edits, const struct outline *outline, uint32_t offset,
                   const char *text, int32_t rank)
{
    vec_push(arena, edits, (struct edit){outline->source, {offset, offset}, text, rank});
}

static uint32_t start_of_line(const struct outline *outline, uint32_t offset)
{
    return outline->code.lines->starts.items[line_of(outline, offset) - 1];
}

static const char *indentation_at(struct arena *arena, const struct outline *outline, uint32_t offset)
{
    const char *line = outline->code.lines->text + start_of_line(outline, offset);
    return arena_strndup(arena, line, strspn(line, " \t"));
}

static const char *line_end_at(const struct outline *outline, uint32_t offset)
{
    struct span line = line_text(outline->code.lines, line_of(outline, offset));
    return line.start[line.length] == '\r' ? "\r\n" : "\n";
}

static bool starts_its_line(const struct outline *outline, uint32_t offset)
{
    uint32_t start = start_of_line(outline, offset);
    return start + strspn(outline->code.lines->text + start, " \t") == offset;
}

/* Where the next line starts, or 0 if there is code first or a comment runs on into it. */
static uint32_t next_free_line(const struct outline *outline, uint32_t offset)
{
    const struct code *code = &outline->code;
    for (; offset < code->lines->length && !code_is_token(code, offset); offset++)
        if (code->lines->text[offset] == '\n')
            return code->kinds[offset] == BYTE_BLOCK_COMMENT ? 0 : offset + 1;
    return 0;
}

/* A line of its own below the token that ends at `offset`, indented as the one at `model`; or else the same line. */
static void append(struct arena *arena, edit_list *edits, const struct outline *outline, uint32_t offset,
                   uint32_t model, const char *text, int32_t rank)
{
    uint32_t below = next_free_line(outline, offset);
    if (below)
        text = arena_printf(arena, "%s%s%s", indentation_at(arena, outline, model), text, line_end_at(outline, offset));
    insert(arena, edits, outline, below ? below : offset, below ? text : arena_printf(arena, " %s", text), rank);
}

/* Where the last `#if`, `#else` or `#endif` above a statement ends, or 0 if there is none since the token before it. */
static uint32_t past_conditionals(const struct outline *outline, const struct statement *statement)
{
    const struct lines *lines = outline->code.lines;
    for (uint32_t line = line_of(outline, statement->text.start); line > line_of(outline, statement->lead) + 1; line--)
        if (directive_of(line_text(lines, line - 1)) != DIRECTIVE_OTHER)
            return lines->starts.items[line - 1];
    return 0;
}

/* Comments and pragmas above a statement stay with it, so what comes before it goes right below the token before. */
static void prepend(struct arena *arena, edit_list *edits, const struct outline *outline,
                    const struct statement *statement, const char *text)
{
    uint32_t start = statement->text.start, offset = past_conditionals(outline, statement);
    int32_t rank = rank_of(statement, false, false);
    if (offset)
        insert(arena, edits, outline, offset,
               arena_printf(arena, "%s%s%s", indentation_at(arena, outline, start), text, line_end_at(outline, start)),
               rank);
    else if (next_free_line(outline, statement->lead))
        append(arena, edits, outline, statement->lead, start, text, rank);
    else
        insert(arena, edits, outline, start, arena_printf(arena, "%s ", text), rank);
}

/* Whether most of the file's branches and loops have their brace on a line of its own. */
static bool puts_braces_below(const struct outline *outline)
{
    int64_t votes = 0;
    for (const struct statement *at = outline->root->first; at; at = statement_following(at))
        if (at->kind == STATEMENT_BLOCK && at->parent->kind != STATEMENT_PLAIN && at->parent->kind != STATEMENT_BLOCK)
            votes += starts_its_line(outline, at->text.start) ? 1 : -1;
    return votes > 0;
}

static void add_braces(struct arena *arena, edit_list *edits, const struct outline *outline,
                       const struct statement *body)
{
    uint32_t head = body->parent->text.start;
    if (puts_braces_below(outline))
        append(arena, edits, outline, body->lead, head, "{", rank_of(body, false, true));
    else
        insert(arena, edits, outline, body->lead, " {", rank_of(body, false, true));
    append(arena, edits, outline, body->text.end, head, "}", rank_of(body, true, true));
}

/* `for (...) x;` stays on its line. */
static void insert_beside_body(struct arena *arena, edit_list *edits, struct seam seam, const char *text)
{
    const struct statement *body = seam.statement;
    insert(arena, edits, seam.outline, body->text.start, "{ ", rank_of(body, false, true));
    insert(arena, edits, seam.outline, seam.is_after ? body->text.end : body->text.start,
           arena_printf(arena, seam.is_after ? " %s" : "%s ", text), rank_of(body, seam.is_after, false));
    insert(arena, edits, seam.outline, body->text.end, " }", rank_of(body, true, true));
}

void insert_statement(struct arena *arena, edit_list *edits, struct seam seam, const char *text)
{
    const struct outline *outline = seam.outline;
    const struct statement *statement = seam.statement;
    if (statement->parent->kind != STATEMENT_BLOCK && !next_free_line(outline, statement->lead)) {
        insert_beside_body(arena, edits, seam, text);
        return;
    }
    if (statement->parent->kind != STATEMENT_BLOCK)
        add_braces(arena, edits, outline, statement);
    if (!seam.is_after)
        prepend(arena, edits, outline, statement, text);
    else
        append(arena, edits, outline, statement->text.end, statement->text.start, text,
               rank_of(statement, true, false));
}

bool seam_is_usable(struct seam seam)
{
    static const char *const leavers[] = {"return", "break", "continue", "goto"};
    const struct statement *statement = seam.statement, *before = seam.is_after ? statement : statement->previous;
    if (statement->parent->kind == STATEMENT_PLAIN || !body_around(statement))
        return false;
    if (statement->parent->kind != STATEMENT_BLOCK)
        return statement->kind != STATEMENT_BLOCK &&
               !(statement->kind == STATEMENT_IF && statement == statement->parent->last && statement->previous);
    for (size_t i = 0; before && i < COUNT_OF(leavers); i++)
        if (token_is(seam.outline, token_from(seam.outline, before->text.start), leavers[i]))
            return false;
    return true;
}

const char *seam_name(struct arena *arena, struct seam seam)
{
    const struct statement *statement = seam.statement;
    return arena_printf(arena, "%s line %u of %s", seam.is_after ? "after" : "before",
                        line_of(seam.outline, seam.is_after ? statement->text.end - 1 : statement->text.start),
                        path_name(seam.outline->source->path));
}

void remove_statement(struct arena *arena, edit_list *edits, const struct outline *outline,
                      const struct statement *statement)
{
    const char *text = outline->code.lines->text;
    struct stretch gone = statement->text;
    gone.end += (uint32_t)strspn(text + gone.end, " \t");
    if (text[gone.end] == '\r' || text[gone.end] == '\n') {
        while (gone.start && (text[gone.start - 1] == ' ' || text[gone.start - 1] == '\t'))
            gone.start--;
        if (starts_its_line(outline, statement->text.start))
            gone.end = next_free_line(outline, gone.end);
    }
    replace_text(arena, edits, outline, gone, "");
}

void split_branch(struct arena *arena, edit_list *edits, struct seam seam, const char *text)
{
    const struct outline *outline = seam.outline;
    const struct statement *block = seam.statement->parent, *branch = block->parent;
    uint32_t end = seam.statement->text.end;
    const char *head = text_of(arena, outline, (struct stretch){branch->text.start, block->text.start + 1});
    const char *separator = " ";
    if (next_free_line(outline, end))
        separator =
            arena_printf(arena, "%s%s", line_end_at(outline, end), indentation_at(arena, outline, branch->text.start));
    append(arena, edits, outline, end, branch->text.start,
           arena_printf(arena, "}%s%s%s%s", separator, text, separator, head), rank_of(seam.statement, true, true));
}
