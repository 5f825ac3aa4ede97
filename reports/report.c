#include "reports/report.h"

struct report *report_new(void)
{
    struct arena arena = {0};
    struct report *report = arena_new(&arena, struct report);
    report->arena = arena;
    source_table_init(&report->sources);
    return report;
}

void report_free(struct report *report)
{
    while (report) {
        struct report *earlier = report->earlier;
        vec_each (arena, &report->worker_arenas)
            arena_free(arena);
        source_table_free(&report->sources);
        struct arena own = report->arena;
        arena_free(&own);
        report = earlier;
    }
}

bool report_has_bad_input(const struct report *report)
{
    vec_each (finding, &report->findings)
        if ((*finding)->rule == &rule_syntax)
            return true;
    return report->errors.count;
}

detail_list finding_details(struct arena *arena, const struct finding *finding)
{
    const struct witness *witness = finding->evidence ? &finding->evidence->witness : &(struct witness){0};
    const struct detail all[] = {{"witness", witness->story}, {"given", witness->given}, {"help", finding->help}};
    detail_list details = {0};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i].text && *all[i].text)
            vec_push(arena, &details, all[i]);
    if (finding->fix)
        vec_push(arena, &details, (struct detail){"fix", finding->fix->summary});
    return details;
}

const char *level_name(enum level level)
{
    static const char *const names[] = {
        [LEVEL_OFF] = "off", [LEVEL_NOTE] = "note", [LEVEL_WARNING] = "warning", [LEVEL_ERROR] = "error"};
    return names[level];
}

const char *block_source_name(enum block_source source)
{
    static const char *const names[] = {[BLOCK_FROM_OPTION] = "option",
                                        [BLOCK_FROM_HOST] = "host",
                                        [BLOCK_FROM_DIRECTIVE] = "directive",
                                        [BLOCK_INFERRED] = "inferred"};
    return names[source];
}
