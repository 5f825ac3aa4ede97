/* From a verdict with a witness to what each format prints. The end-to-end tests cover the rest of reports/. */
#include "grammar/parse.h"
#include "reports/collect.h"
#include "reports/format.h"
#include "reports/json.h"
#include "tests/unit/harness.h"

#include <stdlib.h>
#include <string.h>

static const char text[] = ".version 8.0\n"
                           ".target sm_90\n"
                           ".entry _Z1kPi() {\n"
                           ".reg .b32 x; .shared .b32 tile[2];\n"
                           ".loc 1 10 9\n"
                           "st.shared.u32   [tile+4],\n x;\n"
                           ".loc 2 12 0\n"
                           "ld.shared.u32 x, [tile+4];\n"
                           "}\n";

static const struct rule rule_for_test = {.id = "some-race"};

static struct lint_result race_in(struct arena *arena, const struct function *function)
{
    struct site *sites = arena_array(arena, struct site, 2);
    sites[0].insn = &function->insns.items[0];
    sites[1].insn = &function->insns.items[1];
    struct witness *witness = arena_new(arena, struct witness);
    *witness = (struct witness){
        .story = arena_strdup(arena, "one writes what another reads"),
        .given = "a 32x8x1 block",
        .block = {32, 8, 1},
        .threads = {{1, 0, 0}, {0, 1, 0}},
        .thread_count = 2,
        .variable = arena_strdup(arena, "tile"),
        .offset = 4,
    };
    vec_push(arena, &witness->params, (struct param_value){2, 8, -3});
    struct diagnostic diagnostic = {&rule_for_test, LEVEL_ERROR, &sites[0], "a race",
                                    .tried = {"add a barrier after", &sites[1]}};
    diagnostic.witness = witness;
    vec_push(arena, &diagnostic.related, (struct related){&sites[1], ROLE_ACCESS, "the read"});
    struct lint_result verdict = {0};
    vec_push(arena, &verdict.diagnostics, diagnostic);
    return verdict;
}

/* The module and the verdict are gone by the time the report is written. */
static const char *written_by(report_writer *write)
{
    struct report *report = report_new();
    struct parser *parser = parser_open(text, strlen(text));
    struct module *module = parser_next(parser);
    struct listing listing;
    listing_open(&listing, &report->arena, "k.ptx", NULL, (struct span){text, strlen(text)});
    struct locator locator = {&listing, module};
    locator_bind(&locator, &test_arena, 1, (struct source_name){"k.cu", &(struct source){.path = "k.cu"}});
    locator_bind(&locator, &test_arena, 2, (struct source_name){"h.cuh", &(struct source){.path = "h.cuh"}});
    struct lint_result verdict = race_in(&module->arena, module->functions.items[0]);
    report->findings = collect_verdict(&report->arena, &locator, module->functions.items[0], &verdict);
    listing_close(&listing);
    module_free(module);
    parser_close(parser);

    char *bytes;
    size_t length;
    struct output output = {.stream = open_memstream(&bytes, &length), .arena = &test_arena};
    write(&output, report);
    fclose(output.stream);
    const char *result = arena_strdup(&test_arena, bytes);
    free(bytes);
    report_free(report);
    return result;
}

TEST(text_tells_the_story)
{
    ck_assert_str_eq(written_by(write_text), "k.cu:10:9: error: a race [some-race]\n"
                                             "  ptx | k.ptx:6: st.shared.u32 [tile+4], x;\n"
                                             "h.cuh:12:1: note: the read\n"
                                             "  ptx | k.ptx:9: ld.shared.u32 x, [tile+4];\n"
                                             "   kernel: k(int*)\n"
                                             "  witness: one writes what another reads\n"
                                             "    given: a 32x8x1 block\n"
                                             "     help: add a barrier after line 12 of h.cuh\n"
                                             "\n"
                                             "1 error in 0 kernels.\n");
}

TEST(json_names_the_threads)
{
    json_t *document = json_loads(written_by(write_json), 0, NULL), *witness = NULL;
    ck_assert_int_eq(json_unpack(document, "{s:[{s:o}]}", "findings", "witness", &witness), 0);
    char *compact = json_dumps(witness, JSON_COMPACT);
    ck_assert_str_eq(compact, "{\"block\":[32,8,1],\"grid\":null,\"launch\":null,"
                              "\"threads\":[[1,0,0],[0,1,0]],\"in_two_blocks\":false,"
                              "\"variable\":\"tile\",\"offset\":4,"
                              "\"params\":[{\"index\":2,\"offset\":8,\"value\":-3}],"
                              "\"story\":\"one writes what another reads\",\"given\":\"a 32x8x1 block\"}");
    free(compact);
    json_decref(document);
}

TEST(annotation_is_one_line)
{
    ck_assert_str_eq(written_by(write_github),
                     "::error file=k.cu,line=10,col=9,title=some-race::a race%0Ah.cuh:12: the read%0Akernel: k(int*)"
                     "%0Awitness: one writes what another reads%0Agiven: a 32x8x1 block"
                     "%0Ahelp: add a barrier after line 12 of h.cuh\n");
}
