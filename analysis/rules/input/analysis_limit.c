/* Part of a kernel was left unchecked. The open obligations give the reasons. */
#include "analysis/rules/rule.h"

const struct rule rule_analysis_limit = {
    .id = "analysis-limit",
    .group = RULES_INPUT,
    .level = LEVEL_NOTE,
    .summary = "Part of a kernel was left unchecked.",
    .why = "Silence says nothing about code after an unknown instruction or a call into another module, code that no "
           "run reached, or code past a budget. Giving the launch with `--block` and `--param` often helps.",
    .silent_on = "Calls to `printf`, `malloc`, `free`, `assert` and OpenCL's image functions; code that cannot run in "
                 "the assumed launch.",
};
