/* The rules as a user meets them: chosen by name, listed and explained. */
#ifndef PTXLINT_REPORTS_CATALOGUE_H
#define PTXLINT_REPORTS_CATALOGUE_H

#include "analysis/rules/rule.h"

#include <stdio.h>

enum { MAX_RULES = 8 * sizeof(rule_set) };

rule_set default_rules(void);

/* By id, by a glob over ids, by group, or `all`. Empty if the pattern names nothing. */
rule_set rules_matching(const char *pattern);

/* Says that `pattern` names nothing, and suggests what was meant. */
const char *unknown_rule_message(struct arena *arena, const char *pattern);

const char *group_name(enum rule_group group);

static inline uint32_t rule_index(const struct rule *rule)
{
    return (uint32_t)__builtin_ctzll(rule_bit(rule));
}

void list_rules(FILE *out);
void explain_rules(FILE *out, rule_set chosen);

/* A rule's manual entry without its heading. */
const char *rule_markdown(struct arena *arena, const struct rule *rule);

/* docs/rules.md */
void write_rule_reference(FILE *out, struct arena *arena);

#endif
