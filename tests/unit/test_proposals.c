/* The edits that are proposed for a finding, before any is compiled. */
#include "fix/proposals.h"
#include "tests/unit/harness.h"

#include <string.h>

static uint32_t line_with(const struct source *source, const char *mark)
{
    const char *found = strstr(source->lines.text, mark);
    return found ? lines_position(&source->lines, (uint32_t)(found - source->lines.text)).line : 1;
}

static proposal_list propose_at(proposer *propose, struct source *source, uint32_t later, uint32_t earlier)
{
    struct outline *outline = arena_new(&test_arena, struct outline);
    *outline = outline_of(&test_arena, source);
    struct complaint complaint = {.remedy = REMEDY_BLOCK_BARRIER | REMEDY_RELEASE_FENCE | REMEDY_ACQUIRE_FENCE};
    const uint32_t lines[] = {later, earlier, earlier};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        struct trail trail = {.role = i < 2 ? ROLE_ACCESS : ROLE_BARRIER};
        vec_push(&test_arena, &trail.lines, (struct source_line){outline, lines[i]});
        vec_push(&test_arena, &complaint.trails, trail);
    }
    proposal_list proposals = {0};
    propose(&test_arena, &complaint, &proposals);
    return proposals;
}

static struct source *source_of(const char *text)
{
    struct source *source = arena_new(&test_arena, struct source);
    *source = (struct source){"k.cu", "/k.cu", .lines = lines_index(&test_arena, text, strlen(text))};
    return source;
}

/* The finding is at the line with `R`, and its other access at the one with `W`. */
static const struct {
    proposer *propose;
    const char *body;
    const char *mended; /* by the first proposal, with `B` for a barrier; or NULL if there is to be none */
} bodies[] = {
    {propose_barriers, " W;\n // why\n#pragma unroll\n for (;;)\n  R;\n",
     " W;\n B;\n // why\n#pragma unroll\n for (;;)\n  R;\n"},
    {propose_barriers, " W; R;\n", " W; B; R;\n"},
    {propose_barriers, " W; /* one\n two */\n R;\n", " W; /* one\n two */\n B; R;\n"},
    {propose_barriers, "#if A\n W;\n#endif\n R;\n", "#if A\n W;\n#endif\n B;\n R;\n"},
    {propose_barriers, " W;\n f({1,\n  R});\n", " W;\n B;\n f({1,\n  R});\n"},
    {propose_barriers, " W;\n UNROLL\n for (;;) {\n  R;\n }\n", " W;\n B;\n UNROLL\n for (;;) {\n  R;\n }\n"},
    {propose_barriers, " EACH(i) {\n  R;\n  W;\n }\n", " EACH(i) {\n  R;\n  W;\n  B;\n }\n"},
    {propose_barriers, " do {\n  R;\n  W;\n } while (x);\n", " do {\n  R;\n  W;\n  B;\n } while (x);\n"},
    {propose_barriers, " if (a)\n {\n }\n while (b)\n  W = R;\n",
     " if (a)\n {\n }\n while (b)\n {\n  W = R;\n  B;\n }\n"},
    {propose_barriers, " auto f = [&] {\n  W;\n  R;\n };\n", " auto f = [&] {\n  W;\n  B;\n  R;\n };\n"},
    {propose_barriers, " switch (x) {\n case a::b:\n  W;\n default:\n  R;\n }\n",
     " switch (x) {\n case a::b:\n  W;\n default:\n  B;\n  R;\n }\n"},
    {propose_moved_barrier, " if (t < 9) B; // R\n", " B; // R\n"},
    {propose_moved_barrier, " if (f(t)) B; // R\n", " if (f(t)) {} // R\n B;\n"},
    {propose_moved_barrier, " if (t) {\n  x;\n  B; // R\n  y;\n }\n",
     " if (t) {\n  x;\n }\n B;\n if (t) {\n  // R\n  y;\n }\n"},
    {propose_moved_barrier, " if (t) {\n  t <<= 1;\n  B; // R\n  y;\n }\n", NULL},
    {propose_moved_barrier, " if (t) {\n  f(t);\n  B; // R\n  y;\n }\n", NULL},
    {propose_moved_barrier, " if (p[t]) {\n  x;\n  B; // R\n  y;\n }\n", NULL},
    {propose_moved_barrier, " __shared__ int n;\n if (t < n) {\n  x;\n  B; // R\n  y;\n }\n", NULL},
    {propose_moved_barrier, " int &n = p[0];\n if (t < n) {\n  x;\n  B; // R\n  y;\n }\n", NULL},
    {propose_moved_barrier, " if (t) {\n  int a = 1, *p = 0;\n  B; // R\n  *p = 1;\n }\n", NULL},
    {propose_wider_scope, " atomicOr_block(p, R);\n", " atomicOr(p, R);\n"},
    {propose_wider_scope, " ref<thread_scope_block> a(p);\n a += R;\n", " ref<thread_scope_device> a(p);\n a += R;\n"},
    {propose_wider_scope, " asm(\"red.cta.add [%0], 1;\" :: R);\n", " asm(\"red.gpu.add [%0], 1;\" :: R);\n"},
};

static const char *in_kernel(const char *body)
{
    const char *text = "__global__ void k(int t, int *p)\n{\n";
    for (const char *mark; (mark = strstr(body, "B;")); body = mark + 1)
        text = arena_printf(&test_arena, "%s%.*s__syncthreads()", text, (int)(mark - body), body);
    return arena_printf(&test_arena, "%s%s}\n", text, body);
}

TEST_EACH(first_proposal_keeps_the_meaning_and_the_style, COUNT_OF(bodies))
{
    struct source *source = source_of(in_kernel(bodies[row].body));
    uint32_t later = line_with(source, " R"), earlier = line_with(source, " W");
    proposal_list proposals = propose_at(bodies[row].propose, source, later, earlier);
    ck_assert_int_eq(proposals.count > 0, bodies[row].mended != NULL);
    if (!proposals.count)
        return;
    ck_assert(edits_settle(&test_arena, &proposals.items[0].edits));
    ck_assert_str_eq(edited_file(&test_arena, &proposals.items[0].edits).start, in_kernel(bodies[row].mended));
}

static int64_t count_open_braces(struct source *source)
{
    struct outline outline = outline_of(&test_arena, source);
    int64_t open = 0;
    tokens_each (token, &outline, outline.root->text)
        open += token_is(&outline, token, "{") - token_is(&outline, token, "}");
    return open;
}

TEST_EACH(any_text_gives_edits_that_lie_in_it_and_keep_the_braces_paired, 200)
{
    static const char *const pieces[] = {"{",
                                         "}",
                                         "if (t)",
                                         "else",
                                         "for (;;)",
                                         "do",
                                         "x;",
                                         "\n",
                                         "\n",
                                         "\r\n",
                                         "f()",
                                         "(",
                                         ")",
                                         "case 1:",
                                         "/* c */",
                                         "// c\n",
                                         " ",
                                         ";",
                                         "\n#if A\n",
                                         "\n#endif\n",
                                         "__syncthreads();",
                                         "atomicOr_block",
                                         "\"s\""};
    proposer *const proposers[] = {propose_barriers, propose_fences, propose_wider_scope, propose_moved_barrier};
    uint64_t state = (uint64_t)row;
    const char *body = "";
    for (int i = 0; i < 40; i++)
        body = arena_printf(&test_arena, "%s %s", body, pieces[scramble(state += 1000) % COUNT_OF(pieces)]);
    struct source *source = source_of(in_kernel(body));
    uint32_t line_count = source->lines.starts.count;
    for (uint32_t i = 0; i < 4 * line_count; i++) {
        uint32_t earlier = 1 + scramble(state += 1000) % line_count;
        proposal_list proposals = propose_at(proposers[i % 4], source, 1 + i / 4, earlier);
        vec_each (proposal, &proposals) {
            if (!edits_settle(&test_arena, &proposal->edits))
                continue;
            ck_assert_uint_le(vec_last(&proposal->edits)->replaced.end, source->lines.length);
            const char *text = edited_file(&test_arena, &proposal->edits).start;
            if (proposers[i % 4] == propose_barriers)
                ck_assert_int_eq(count_open_braces(source_of(text)), count_open_braces(source));
        }
    }
}
