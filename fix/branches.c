/*
 * A barrier that only some threads reach, moved out of its branch. The checks that follow show that no race comes of
 * it, but not that the code computes what it did. So a branch is split or dropped only where that is plain to see.
 */
#include "fix/proposals.h"

#include "reports/excerpt.h"

#include <string.h>

static bool is_any_of(const struct outline *outline, struct stretch token, const char *bytes)
{
    return token.end == token.start + 1 && strchr(bytes, outline->code.lines->text[token.start]);
}

static bool are_same_token(const struct outline *outline, struct stretch a, struct stretch b)
{
    const char *text = outline->code.lines->text;
    return a.end - a.start == b.end - b.start && memcmp(text + a.start, text + b.start, a.end - a.start) == 0;
}

static bool mentions(const struct outline *outline, struct stretch part, struct stretch name)
{
    tokens_each (token, outline, part)
        if (are_same_token(outline, token, name))
            return true;
    return false;
}

/* `=`, `+=`, `<<=`, `++` and their like. */
static bool starts_assignment(const char *at)
{
    at += (at[0] == '<' || at[0] == '>') && at[1] == at[0];
    bool is_shift = (at[0] == '<' || at[0] == '>') && at[-1] == at[0];
    if (at[0] == '=')
        return at[1] != '=' && !strchr("=!<>", at[-1]);
    return (is_shift || strchr("+-*/%&|^", at[0])) && (at[1] == '=' || (at[1] == at[0] && strchr("+-", at[0])));
}

/* By an assignment, through its address, or as the argument of a call that may take a reference. */
static bool may_change(const struct outline *outline, struct stretch part, struct stretch name)
{
    const char *text = outline->code.lines->text;
    struct stretch before = {0}, earlier = {0};
    tokens_each (token, outline, part) {
        struct stretch after = token_from(outline, token.end);
        while (are_same_token(outline, token, name) && token_is(outline, after, "."))
            after = token_from(outline, token_from(outline, after.end).end);
        bool is_stepped = is_any_of(outline, before, "+-") && text[before.start - 1] == text[before.start];
        bool is_addressed = token_is(outline, before, "&") && is_any_of(outline, earlier, "(,=");
        bool is_passed = is_any_of(outline, before, "(,") && is_any_of(outline, after, ",)");
        if (are_same_token(outline, token, name) &&
            (is_stepped || is_addressed || is_passed || starts_assignment(text + after.start)))
            return true;
        earlier = before;
        before = token;
    }
    return false;
}

static bool is_constant(const struct outline *outline, struct stretch name)
{
    static const char *const names[] = {"threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (token_is(outline, name, names[i]))
            return true;
    return false;
}

/* Where the function first mentions a name, it declares it. A name in capitals from outside is a constant. */
static bool is_private_value(struct arena *arena, const struct outline *outline, const struct statement *branch,
                             struct stretch name)
{
    const struct statement *body = body_around(branch);
    struct stretch before = {0}, function = {body->parent->text.start, branch->text.start};
    tokens_each (token, outline, function) {
        if (are_same_token(outline, token, name)) {
            struct stretch declaration = code_statement_before(&outline->code, token.end);
            const char *words = text_of(arena, outline, (struct stretch){declaration.start, token.start});
            return (token_is_word(outline, before) || is_any_of(outline, before, ",>")) &&
                   !strstr(words, "__shared__") && !strstr(words, "volatile");
        }
        before = token;
    }
    const char *word = text_of(arena, outline, name);
    return !word[strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
}

/* It reads no memory, calls nothing and changes nothing, and `part` changes none of its names. */
static bool is_steady(struct arena *arena, const struct outline *outline, const struct statement *branch,
                      struct stretch part)
{
    const char *text = outline->code.lines->text;
    struct stretch before = {0};
    tokens_each (token, outline, branch->condition) {
        bool follows_operand = is_word_character(text[before.start]) || token_is(outline, before, ")");
        if (is_any_of(outline, token, "[;{") || starts_assignment(text + token.start) ||
            starts_with(text + token.start, "->") || (token_is(outline, token, "*") && !follows_operand) ||
            (token_is(outline, token, "(") && before.end && is_word_character(text[before.start])))
            return false;
        if (token_is_word(outline, token) && !token_is(outline, before, ".") && !is_constant(outline, token) &&
            (!is_private_value(arena, outline, branch, token) || may_change(outline, part, token)))
            return false;
        before = token;
    }
    return true;
}

/* After a split, such a name would be unknown or, worse, another variable's. */
static bool declares_what_is_used(const struct outline *outline, const struct statement *statement, struct stretch rest)
{
    struct stretch before = {0};
    int depth = 0;
    bool in_value = false;
    tokens_each (token, outline, statement->text) {
        bool is_declared = !depth && !in_value && token_is_word(outline, token) && before.end &&
                           (token_is_word(outline, before) || is_any_of(outline, before, "*&>,"));
        bool is_bound =
            depth == 1 && !in_value && token_is(outline, token_from(outline, statement->text.start), "auto");
        if ((is_declared || (is_bound && token_is_word(outline, token))) && mentions(outline, rest, token))
            return true;
        depth += is_any_of(outline, token, "([{") - is_any_of(outline, token, ")]}");
        if (!depth && is_any_of(outline, token, "=,"))
            in_value = token_is(outline, token, "=");
        before = token;
    }
    return false;
}

static bool has_directive(const struct outline *outline, struct stretch part)
{
    for (uint32_t line = line_of(outline, part.start); line <= line_of(outline, part.end); line++)
        if (directive_of(line_text(outline->code.lines, line)) != DIRECTIVE_OTHER)
            return true;
    return false;
}

bool can_split_branch(struct arena *arena, struct seam seam)
{
    const struct outline *outline = seam.outline;
    const struct statement *block = seam.statement->parent, *branch = block->parent;
    if (block->kind != STATEMENT_BLOCK || !branch || branch->kind != STATEMENT_IF || branch->first != branch->last ||
        branch->parent->kind != STATEMENT_BLOCK || !seam.statement->next || has_directive(outline, branch->text))
        return false;
    struct stretch rest = {seam.statement->text.end, block->text.end};
    for (const struct statement *at = seam.statement; at; at = at->previous)
        if (at->kind == STATEMENT_PLAIN && declares_what_is_used(outline, at, rest))
            return false;
    return is_steady(arena, outline, branch, (struct stretch){block->text.start, seam.statement->text.end});
}

/* A call whose result is not used, such as `__syncthreads();` or `block.sync();`. */
static bool is_barrier(struct arena *arena, const struct outline *outline, const struct statement *statement)
{
    if (statement->kind != STATEMENT_PLAIN)
        return false;
    const char *text = text_of(arena, outline, statement->text);
    const char *name = arena_strndup(arena, text, strcspn(text, "( "));
    return strcmp(name, "__syncthreads") == 0 || ends_with(name, ".sync") || ends_with(name, "::sync");
}

static const struct statement *find_barrier(struct arena *arena, const struct outline *outline,
                                            const struct statement *first)
{
    uint32_t line = line_of(outline, first->text.start);
    for (const struct statement *at = first; at && line_of(outline, at->text.start) == line;
         at = statement_following(at))
        if (is_barrier(arena, outline, at))
            return at;
    return NULL;
}

static const struct statement *branch_around(const struct statement *statement)
{
    const struct statement *arm = statement->parent->kind == STATEMENT_BLOCK ? statement->parent : statement;
    return arm->parent && arm->parent->kind == STATEMENT_IF ? arm->parent : NULL;
}

static bool is_at_edge(const struct statement *statement, bool at_end)
{
    return statement->parent->kind != STATEMENT_BLOCK || !(at_end ? statement->next : statement->previous);
}

/* With its twins at the same edge of the other arms, since one barrier then serves for all. */
/* NOLINTNEXTLINE(misc-no-recursion): an outline is of limited depth */
static void remove_at_edge(struct arena *arena, edit_list *edits, const struct outline *outline,
                           const struct statement *statement, bool at_end)
{
    while (statement && statement->kind == STATEMENT_BLOCK)
        statement = at_end ? statement->last : statement->first;
    if (!statement)
        return;
    if (statement->kind == STATEMENT_IF)
        for (const struct statement *arm = statement->first; arm; arm = arm->next)
            remove_at_edge(arena, edits, outline, arm, at_end);
    else if (is_barrier(arena, outline, statement) && statement->parent->kind == STATEMENT_BLOCK)
        remove_statement(arena, edits, outline, statement);
    else if (is_barrier(arena, outline, statement))
        replace_text(arena, edits, outline, statement->text, "{}");
}

static void propose_moves(struct arena *arena, const struct outline *outline, const struct statement *barrier,
                          bool at_end, proposal_list *proposals)
{
    const char *text = text_of(arena, outline, barrier->text);
    for (const struct statement *at = barrier; is_at_edge(at, at_end) && (at = branch_around(at));) {
        struct seam seam = {outline, at, at_end};
        if (!seam_is_usable(seam))
            continue;
        struct proposal proposal = {
            arena_printf(arena, "move the barrier out of its branch, to %s", seam_name(arena, seam))};
        remove_at_edge(arena, &proposal.edits, outline, at, at_end);
        insert_statement(arena, &proposal.edits, seam, text);
        vec_push(arena, proposals, proposal);
    }
}

void propose_moved_barrier(struct arena *arena, const struct complaint *complaint, proposal_list *proposals)
{
    seam_list path = statements_to(arena, &complaint->trails.items[0]);
    const struct outline *outline = path.count ? vec_last(&path)->outline : NULL;
    const struct statement *barrier = outline ? find_barrier(arena, outline, vec_last(&path)->statement) : NULL;
    const struct statement *branch = barrier ? branch_around(barrier) : NULL;
    if (!branch)
        return;
    const char *text = text_of(arena, outline, barrier->text);
    uint32_t line = line_of(outline, barrier->text.start);
    if (is_at_edge(barrier, false) && is_at_edge(barrier, true) && branch->first == branch->last &&
        !has_directive(outline, branch->text) && is_steady(arena, outline, branch, (struct stretch){0})) {
        struct proposal proposal = {arena_printf(arena, "take the condition off the barrier on line %u", line)};
        replace_text(arena, &proposal.edits, outline, branch->text, text);
        vec_push(arena, proposals, proposal);
    }
    propose_moves(arena, outline, barrier, true, proposals);
    propose_moves(arena, outline, barrier, false, proposals);

    struct seam seam = {outline, barrier->previous, true};
    if (barrier->previous && barrier->next && can_split_branch(arena, seam)) {
        struct proposal proposal = {arena_printf(arena, "split the branch at the barrier on line %u", line)};
        split_branch(arena, &proposal.edits, seam, text);
        remove_statement(arena, &proposal.edits, outline, barrier);
        vec_push(arena, proposals, proposal);
    }
}
