/* Text that is not PTX. The parser finds it. */
#include "analysis/rules/rule.h"

const struct rule rule_syntax = {
    .id = "syntax",
    .group = RULES_INPUT,
    .level = LEVEL_ERROR,
    .summary = "The text is not PTX, or it uses a register or a label that is not declared.",
    .why = "A function that does not parse is not checked. The file's other functions still are.",
    .silent_on = "Opcodes from a later ISA; undeclared names in a bare listing, which come from outside it.",
};
