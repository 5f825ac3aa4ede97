#include "analysis/rules/rule.h"

#include <string.h>

/* The build makes this list from rules/local.mk. */
#define RULE(name) extern const struct rule rule_##name;
#include "analysis/rules/list.def"
#undef RULE

const struct rule *const rules[] = {
#define RULE(name) &rule_##name,
#include "analysis/rules/list.def"
#undef RULE
};

const uint32_t rule_count = COUNT_OF(rules);
_Static_assert(COUNT_OF(rules) <= 8 * sizeof(rule_set), "a rule_set has a bit for each rule");

const struct rule *rule_named(const char *id)
{
    for (uint32_t i = 0; i < rule_count; i++)
        if (strcmp(rules[i]->id, id) == 0)
            return rules[i];
    return NULL;
}

rule_set rule_bit(const struct rule *rule)
{
    for (uint32_t i = 0; i < rule_count; i++)
        if (rules[i] == rule)
            return (rule_set)1 << i;
    return 0;
}
