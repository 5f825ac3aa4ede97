/* An `ignore` comment that silenced nothing. The reports find it, as they apply the comments. */
#include "analysis/rules/rule.h"

const struct rule rule_unused_suppression = {
    .id = "unused-suppression",
    .group = RULES_INPUT,
    .level = LEVEL_NOTE,
    .summary = "A `// ptxlint: ignore[...]` comment silenced nothing.",
    .why = "The fault has been mended or has moved, and the comment would hide the next one on that line.",
    .silent_on = "Comments that name a rule which is turned off.",
};
