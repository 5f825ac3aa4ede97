#include "analysis/rules/breaches.h"

#include <inttypes.h>
#include <string.h>

static const struct breach_text {
    const char *rule;
    enum level level;
    const char *message, *deed, *other, *help;
} texts[] = {
#define BREACH(name, rule, level, ...) [BREACH_##name] = {rule, LEVEL_##level, __VA_ARGS__},
#include "analysis/engine/machine/breaches.def"
#undef BREACH
};

static const char *with_number(struct lint *lint, const char *deed, int64_t number)
{
    const char *mark = strchr(deed, '#');
    return mark ? arena_printf(lint->arena, "%.*s%" PRId64 "%s", (int)(mark - deed), deed, number, mark + 1) : deed;
}

void report_breaches(struct lint *lint)
{
    bool is_told[COUNT_OF(texts)] = {0};
    convictions_each (conviction, lint, FAULT_BREACH) {
        const struct fault *fault = &conviction->fault;
        const struct breach_text *text = &texts[fault->count.breach];
        if (strcmp(text->rule, lint->rule->id) != 0 || is_told[fault->count.breach])
            continue;
        is_told[fault->count.breach] = true;
        struct diagnostic *diagnostic = lint_report(lint, fault->op->site, "%s", text->message);
        if (fault->other && text->other)
            lint_relate(lint, diagnostic, fault->other->site, ROLE_OTHER, "%s", text->other);
        add_witness(lint, diagnostic, conviction, "%s %s", thread_name(lint, conviction, fault->thread),
                    with_number(lint, text->deed, fault->count.found));
        diagnostic->level = text->level;
        diagnostic->help = text->help;
    }
}
