#include "analysis/rules/check.h"

struct diagnostic *lint_report(struct lint *lint, const struct site *site, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct diagnostic diagnostic = {.rule = lint->rule,
                                    .level = lint->rule->level == LEVEL_OFF ? LEVEL_WARNING : lint->rule->level,
                                    .site = site,
                                    .message = arena_vprintf(lint->arena, format, arguments)};
    va_end(arguments);
    vec_push(lint->arena, &lint->diagnostics, diagnostic);
    return vec_last(&lint->diagnostics);
}

void lint_relate(struct lint *lint, struct diagnostic *diagnostic, const struct site *site, enum role role,
                 const char *format, ...)
{
    if (!site)
        return;
    va_list arguments;
    va_start(arguments, format);
    struct related related = {site, role, arena_vprintf(lint->arena, format, arguments)};
    va_end(arguments);
    vec_push(lint->arena, &diagnostic->related, related);
}

property_set refuted_properties(const struct lint *lint)
{
    property_set refuted = 0;
    vec_each (diagnostic, &lint->diagnostics)
        refuted |= diagnostic->rule->refutes;
    return has_property(refuted, PROPERTY_CONVERGENCE) ? ALL_PROPERTIES : refuted;
}
