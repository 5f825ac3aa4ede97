/* What can be chosen for each kernel. Options, the configuration and source comments all say it in the same words. */
#ifndef PTXLINT_DRIVER_SETTINGS_TUNING_H
#define PTXLINT_DRIVER_SETTINGS_TUNING_H

#include "analysis/lint.h"
#include "reports/catalogue.h"
#include "support/text.h"

/* A zeroed one changes nothing. */
struct tuning {
    rule_set enabled, disabled;
    enum level levels[MAX_RULES]; /* OFF where the rule's own holds */
    uint16_t arch;
    char arch_suffix; /* as in sm_90a, or zero */
    struct launch launch;
};

/* These return what is wrong with the value, or NULL. */

/* `key` is the name of an option without its dashes, such as "block" or "enable". */
const char *tuning_set(struct arena *arena, struct tuning *tuning, const char *key, const char *value);
const char *tuning_set_level(struct arena *arena, struct tuning *tuning, const char *pattern, const char *level);

/* The body of a launch comment: "block=32,8 grid=4", and then perhaps a reason. */
const char *tuning_read_comment(struct arena *arena, struct tuning *tuning, const char *body);

/* A whole number from `least` to `most`, with nothing after it. */
bool parse_count(const char *text, uint32_t least, uint32_t most, uint32_t *count);

/* What `later` sets wins. */
void tuning_override(struct arena *arena, struct tuning *tuning, const struct tuning *later);

struct lint_options tuning_lint_options(const struct tuning *tuning);

#endif
