/* The command line. An option is a row in the table of options.c, which --help is printed from. */
#ifndef PTXLINT_CLI_OPTIONS_H
#define PTXLINT_CLI_OPTIONS_H

#include "driver/inputs/input.h"
#include "reports/format.h"

enum action {
    ACTION_CHECK,
    ACTION_HELP,
    ACTION_VERSION,
    ACTION_LIST_RULES,
    ACTION_RULE_REFERENCE,
    ACTION_EXPLAIN,
    ACTION_SERVE
};

enum fixing { FIXING_NONE, FIXING_SHOW, FIXING_APPLY };

enum color { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER };

struct command {
    struct arena *arena;
    enum action action;
    struct settings settings;
    const char *solver; /* as it was named, or NULL */
    input_list inputs;
    const struct format *format;
    enum fixing fixing;
    enum color color;
    bool stats;
    rule_set explained;
};

/* Returns what is wrong with the command line, or NULL. */
const char *parse_command(struct arena *arena, int argc, char **argv, struct command *command);

void write_help(FILE *out);

#endif
