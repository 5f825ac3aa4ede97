/* The catalogue of rules. A rule is one file in rules/, which holds its check and its manual entry. */
#ifndef PTXLINT_ANALYSIS_RULES_RULE_H
#define PTXLINT_ANALYSIS_RULES_RULE_H

#include "analysis/prove/property.h"
#include "analysis/rules/diagnostic.h"

struct lint;

enum rule_group {
    RULES_BARRIERS,
    RULES_RACES,
    RULES_ATOMICS,
    RULES_MEMORY,
    RULES_LAUNCH,
    RULES_PIPELINES,
    RULES_PERFORMANCE,
    RULES_INPUT,
};

/* What the engine leaves out unless a rule asks for it. */
enum want { WANTS_HARMLESS_RACES = 1 << 0, WANTS_TRAFFIC = 1 << 1 };

struct rule {
    const char *id;
    enum rule_group group;
    enum level level; /* OFF: only when enabled, and then as a warning */

    /* The manual entry: plain sentences without line breaks, with `code` in backquotes. */
    const char *summary;
    const char *why;
    const char *silent_on;
    const char *bad, *fixed; /* a few lines of CUDA or PTX each, or NULL */

    property_set refutes;             /* a finding outranks a proof of these */
    uint32_t wants;                   /* enum want */
    void (*check)(struct lint *lint); /* NULL if a layer above makes the findings */
};

/* In the manual's order. */
extern const struct rule *const rules[];
extern const uint32_t rule_count;

/* Bit i stands for rules[i]. */
typedef uint64_t rule_set;

struct lint_options {
    uint16_t arch; /* 90 for sm_90; 0 for the module's own */
    struct launch launch;
    rule_set rules;
    struct proof_options proofs;
    struct launch_sites sites; /* what `launch` says outranks them */
};

const struct rule *rule_named(const char *id); /* or NULL */
rule_set rule_bit(const struct rule *rule);

extern const struct rule rule_syntax, rule_analysis_limit, rule_conditional_fault, rule_unproved,
    rule_unused_suppression;

#endif
