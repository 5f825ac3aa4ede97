#include "cli/options.h"

#include "driver/pool.h"
#include "driver/solver.h"

#include <getopt.h>
#include <limits.h>
#include <string.h>

/* What an option's handler is told. */
struct use {
    struct command *command;
    struct settings *settings;
    struct arena *arena;
    const struct option_row *row;
    const char *value;
};

struct option_row {
    const char *name;
    const char *value;                         /* its name in the help, in brackets if it is optional; or NULL */
    const char *(*handle)(const struct use *); /* returns what is wrong with the value, or NULL */
    const char *help;
    char letter;
    enum action action;
    const char *heading; /* of the group that this option opens */
};

static const char *take_action(const struct use *use)
{
    use->command->action = use->row->action;
    return NULL;
}

static const char *take_tuning(const struct use *use)
{
    return tuning_set(use->arena, &use->settings->preferences.tuning, use->row->name, use->value);
}

static const char *take_format(const struct use *use)
{
    const char **names = arena_array(use->arena, const char *, format_count);
    for (size_t i = 0; i < format_count; i++)
        names[i] = formats[i].name;
    size_t index = 0;
    const char *error = choose_word(use->arena, use->value, names, format_count, &index);
    use->command->format = &formats[index];
    return error;
}

static const char *take_color(const struct use *use)
{
    static const char *const names[] = {[COLOR_AUTO] = "auto", [COLOR_ALWAYS] = "always", [COLOR_NEVER] = "never"};
    size_t index = COLOR_AUTO;
    const char *error = choose_word(use->arena, use->value, names, COUNT_OF(names), &index);
    use->command->color = (enum color)index;
    return error;
}

static const char *take_dump(const struct use *use)
{
    static const char *const names[] = {[DUMP_CFG] = "cfg",
                                        [DUMP_SSA] = "ssa",
                                        [DUMP_UNIFORMITY] = "uniformity",
                                        [DUMP_INTERVALS] = "intervals",
                                        [DUMP_LAUNCHES] = "launches",
                                        [DUMP_OBLIGATIONS] = "obligations",
                                        [DUMP_RUNS] = "runs"};
    size_t index = DUMP_CFG;
    const char *error = choose_word(use->arena, use->value, names, COUNT_OF(names), &index);
    use->settings->task = TASK_DUMP;
    use->settings->dump = (enum dump_kind)index;
    return error;
}

static const char *take_syntax_only(const struct use *use)
{
    use->settings->task = TASK_PARSE;
    return NULL;
}

static const char *take_stats(const struct use *use)
{
    use->command->stats = true;
    return NULL;
}

static const char *take_kernel(const struct use *use)
{
    kernel_globs_add(use->arena, &use->settings->kernels, use->value);
    return NULL;
}

static const char *take_changed(const struct use *use)
{
    use->settings->selection = SELECTION_CHANGED;
    return NULL;
}

static const char *take_strict(const struct use *use)
{
    use->settings->is_strict = true;
    return NULL;
}

static const char *take_prove(const struct use *use)
{
    string_list words = split_text(use->arena, use->value ? use->value : "", ",");
    use->settings->proofs.asked |= use->value ? 0 : USUAL_PROPERTIES;
    vec_each (word, &words) {
        size_t property;
        const char *error = choose_word(use->arena, *word, property_names, PROPERTY_COUNT, &property);
        if (error)
            return error;
        use->settings->proofs.asked |= 1 << property;
    }
    return use->value && !words.count ? "the list names no property" : NULL;
}

static const char *take_solver(const struct use *use)
{
    use->command->solver = use->value;
    return NULL;
}

static const char *take_fail_on(const struct use *use)
{
    return set_fail_on(use->arena, &use->settings->preferences, use->value);
}

/* With no value, it is --no-config. */
static const char *take_no_host(const struct use *use)
{
    use->settings->host_reading = HOST_NEVER;
    return NULL;
}

static const char *take_config(const struct use *use)
{
    use->settings->config_path = use->value;
    use->settings->no_config = !use->value;
    return NULL;
}

/* With no value, it is --no-baseline. */
static const char *take_baseline(const struct use *use)
{
    use->settings->preferences.baseline = use->value;
    use->settings->no_baseline = !use->value;
    return NULL;
}

static const char *take_write_baseline(const struct use *use)
{
    use->settings->write_baseline = use->value;
    return NULL;
}

static const char *take_prune_baseline(const struct use *use)
{
    use->settings->prune_baseline = true;
    return NULL;
}

static const char *take_fixing(const struct use *use)
{
    enum fixing fixing = strcmp(use->row->name, "fix") == 0 ? FIXING_APPLY : FIXING_SHOW;
    bool is_torn = use->command->fixing && use->command->fixing != fixing;
    use->command->fixing = fixing;
    return is_torn ? "--fix changes files and --diff does not, so choose one" : NULL;
}

static const char *take_source_root(const struct use *use)
{
    return set_source_root(use->arena, &use->settings->preferences, use->value);
}

static const char *take_path_map(const struct use *use)
{
    const char *equals = strchr(use->value, '=');
    if (!equals || equals == use->value)
        return arena_printf(use->arena, "'%s' is not OLD=NEW", use->value);
    struct path_mapping mapping = {arena_strndup(use->arena, use->value, (size_t)(equals - use->value)), equals + 1};
    vec_push(use->arena, &use->settings->preferences.search.mappings, mapping);
    return NULL;
}

static const char *take_build(const struct use *use)
{
    use->settings->toolchain.build = use->value;
    return NULL;
}

static const char *take_nvcc(const struct use *use)
{
    use->settings->toolchain.nvcc = use->value;
    return NULL;
}

static const char *take_nvcc_flag(const struct use *use)
{
    vec_push(use->arena, &use->settings->nvcc_flags, use->value);
    return NULL;
}

static const char *take_cuobjdump(const struct use *use)
{
    use->settings->toolchain.cuobjdump = use->value;
    return NULL;
}

/* With no value, it is --no-cache. */
static const char *take_cache_dir(const struct use *use)
{
    use->settings->toolchain.cache.folder = use->value;
    use->settings->toolchain.cache.is_off = !use->value || !*use->value;
    return NULL;
}

static const char *take_cache_size(const struct use *use)
{
    if (parse_count(use->value, 1, UINT32_MAX, &use->settings->toolchain.cache.mebibytes))
        return NULL;
    return arena_printf(use->arena, "'%s' is not a positive number of mebibytes", use->value);
}

static const char *take_jobs(const struct use *use)
{
    if (parse_count(use->value, 1, MAX_THREADS, &use->settings->threads))
        return NULL;
    return arena_printf(use->arena, "'%s' is not a number from 1 to %d", use->value, MAX_THREADS);
}

static const char *take_list_rules(const struct use *use)
{
    static const char *const names[] = {[ACTION_LIST_RULES] = "table", [ACTION_RULE_REFERENCE] = "markdown"};
    size_t index = ACTION_LIST_RULES;
    const char *error = use->value ? choose_word(use->arena, use->value, names, COUNT_OF(names), &index) : NULL;
    use->command->action = (enum action)index;
    return error;
}

static const char *take_explain(const struct use *use)
{
    rule_set named = rules_matching(use->value);
    use->command->action = ACTION_EXPLAIN;
    use->command->explained |= named;
    return named ? NULL : unknown_rule_message(use->arena, use->value);
}

static const struct option_row rows[] = {
    {"enable", "LIST", take_tuning, "turn on rules, by id, glob or group", .heading = "What to check"},
    {"disable", "LIST", take_tuning, "turn off rules"},
    {"kernel", "GLOB", take_kernel, "only these kernels, by mangled or plain name"},
    {"arch", "sm_NN", take_tuning, "judge for this hardware, not the file's .target"},
    {"changed", NULL, take_changed, "the inputs are a commit's: check all that they touch"},
    {"strict", NULL, take_strict, "for unread code: trust no comment, pass only if clean"},
    {"prove", "[LIST]", take_prove, "work harder for proofs, and say what stood in the way"},
    {"solver", "PROGRAM", take_solver, "with --prove, ask this SMT-LIB solver what is left"},
    {"syntax-only", NULL, take_syntax_only, "parse, and run no rule"},

    {"block", "X[,Y[,Z]]", take_tuning, "threads in a block",
     .heading = "The launch (read from host code, or inferred, unless given)"},
    {"grid", "X[,Y[,Z]]", take_tuning, "blocks in the grid"},
    {"cluster", "X[,Y[,Z]]", take_tuning, "blocks in a cluster"},
    {"dynamic-shared", "BYTES", take_tuning, "size of the dynamic shared memory"},
    {"param", "INDEX[+OFFSET]=N", take_tuning, "value of a parameter, or of a field in it"},
    {"buffer", "INDEX[+OFFSET]=BYTES", take_tuning, "size behind a pointer, such as 0=4*p2"},
    {"assume", "EXPR", take_tuning, "a promise, such as p5%8==0"},
    {"no-host", NULL, take_no_host, "do not read launches from host code"},

    {"config", "FILE", take_config, "read this, not the nearest .ptxlint.json", .heading = "The project"},
    {"no-config", NULL, take_config, "read no configuration"},
    {"baseline", "FILE", take_baseline, "report only findings that are not in FILE"},
    {"no-baseline", NULL, take_baseline, "report all, whatever the configuration says"},
    {"write-baseline", "FILE", take_write_baseline, "accept the present findings into FILE"},
    {"prune-baseline", NULL, take_prune_baseline, "drop the entries that this run does not meet"},
    {"source-root", "DIR", take_source_root, "look for the source files in DIR"},
    {"path-map", "OLD=NEW", take_path_map, "source paths that start with OLD are now in NEW"},

    {"build", "DIR", take_build, "take files and flags from compile_commands.json", 'p',
     .heading = "CUDA and binaries"},
    {"nvcc", "PATH", take_nvcc, "compile with this nvcc"},
    {"nvcc-flag", "FLAG", take_nvcc_flag, "pass FLAG to nvcc, as after --"},
    {"cuobjdump", "PATH", take_cuobjdump, "read binaries with this cuobjdump"},
    {"cache-dir", "DIR", take_cache_dir, "keep compiled PTX here, not in ~/.cache/ptxlint"},
    {"cache-size", "MIB", take_cache_size, "keep at most this much; 1024 by default"},
    {"no-cache", NULL, take_cache_dir, "compile every time"},

    {"fix", NULL, take_fixing, "apply the fixes that compile and check clean", .heading = "Fixes"},
    {"diff", NULL, take_fixing, "print those fixes, and change no file"},

    {"format", "FORMAT", take_format, "one of those below; text by default", .heading = "Output"},
    {"color", "WHEN", take_color, "auto, always or never"},
    {"fail-on", "LEVEL", take_fail_on, "error, warning (the default), note or never"},
    {"stats", NULL, take_stats, "show each kernel's launch, coverage and time"},
    {"dump", "ANALYSIS", take_dump, "print obligations, runs, launches, cfg, ssa, uniformity or intervals"},

    {"jobs", "N", take_jobs, "use N threads; one for each core by default", 'j', .heading = "Other"},
    {"list-rules", "[markdown]", take_list_rules, "list the rules, or print their reference"},
    {"explain", "RULE", take_explain, "say what a rule reports, and why"},
    {"lsp", NULL, take_action, "be a language server on standard input and output", .action = ACTION_SERVE},
    {"stdio", NULL, take_action, "the same, as editors ask for it", .action = ACTION_SERVE},
    {"help", NULL, take_action, "print this help", 'h', ACTION_HELP},
    {"version", NULL, take_action, "print the version", .action = ACTION_VERSION},
};

enum { ROW_COUNT = COUNT_OF(rows), FIRST_CODE = UCHAR_MAX + 1, OPERAND_CODE = 1, HELP_COLUMN = 30 };

static int argument_kind(const struct option_row *row)
{
    if (!row->value)
        return no_argument;
    return *row->value == '[' ? optional_argument : required_argument;
}

void write_help(FILE *out)
{
    fputs("Usage: ptxlint [OPTION]... [FILE|DIR|-]... [-- NVCC-FLAGS]\n"
          "Finds races, divergent barriers and other faults in CUDA kernels, from their PTX.\n",
          out);
    for (const struct option_row *row = rows; row < rows + ROW_COUNT; row++) {
        if (row->heading)
            fprintf(out, "\n%s:\n", row->heading);
        int width =
            row->letter ? fprintf(out, "  -%c, --%s", row->letter, row->name) : fprintf(out, "  --%s", row->name);
        if (row->value)
            width += *row->value == '[' ? fprintf(out, "[=%s", row->value + 1) : fprintf(out, "=%s", row->value);
        fprintf(out, "%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", row->help);
    }
    fputs("\nFormats:", out);
    for (size_t i = 0; i < format_count; i++)
        fprintf(out, "%s %s", i ? "," : "", formats[i].name);
    fputs(".\nExit status: 0 if nothing reaches --fail-on, 1 if something does, and 2 for a\n"
          "usage error, a bad input, or nothing to check.\n",
          out);
}

static int code_of(const struct option_row *row)
{
    return row->letter ? row->letter : FIRST_CODE + (int)(row - rows);
}

static const struct option_row *row_of(int code)
{
    for (const struct option_row *row = rows; row < rows + ROW_COUNT; row++)
        if (code_of(row) == code)
            return row;
    return NULL;
}

/* For getopt_long. The leading "-" keeps operands in place, so that those after "--" can be told from them. */
struct getopt_tables {
    struct option words[ROW_COUNT + 1];
    char letters[sizeof "-:" + 2 * (size_t)ROW_COUNT];
};

static void fill_tables(struct getopt_tables *tables)
{
    *tables = (struct getopt_tables){0};
    char *letter = stpcpy(tables->letters, "-:");
    for (const struct option_row *row = rows; row < rows + ROW_COUNT; row++) {
        tables->words[row - rows] = (struct option){row->name, argument_kind(row), NULL, code_of(row)};
        if (row->letter)
            *letter++ = row->letter;
        if (row->letter && row->value)
            *letter++ = ':';
    }
}

static const char *describe_misuse(struct arena *arena, int code, const char *word)
{
    const struct option_row *row = row_of(optopt);
    if (row)
        return arena_printf(arena, "--%s %s", row->name, code == ':' ? "needs a value" : "takes no value");
    if (optopt)
        return arena_printf(arena, "unknown option '-%c'; flags for nvcc go last, after '--'", optopt);
    word += strspn(word, "-");
    struct nearest nearest = {.word = arena_strndup(arena, word, strcspn(word, "="))};
    for (row = rows; row < rows + ROW_COUNT; row++)
        nearest_offer(&nearest, row->name);
    return arena_printf(arena, "unknown option '--%s'; did you mean '--%s'?", nearest.word, nearest.best);
}

static const char *take_word(struct command *command, int code, const char *word)
{
    struct arena *arena = command->arena;
    if (code == OPERAND_CODE) {
        vec_push(arena, &command->inputs, (struct input){.path = optarg});
        return NULL;
    }
    const struct option_row *row = row_of(code);
    if (!row)
        return describe_misuse(arena, code, word);
    const char *error = row->handle(&(struct use){command, &command->settings, arena, row, optarg});
    return error ? arena_printf(arena, "--%s: %s", row->name, error) : NULL;
}

static const char *check_consistency(const struct command *command)
{
    bool writes_baseline = command->settings.write_baseline || command->settings.prune_baseline;
    if (command->fixing && (writes_baseline || command->settings.task != TASK_LINT || command->action == ACTION_SERVE))
        return "--fix and --diff do not go with --write-baseline, --prune-baseline, --syntax-only, --dump or --lsp";
    if (writes_baseline && (command->settings.task != TASK_LINT || command->action == ACTION_SERVE))
        return "--write-baseline and --prune-baseline need one run of the rules, so they do not go with "
               "--syntax-only, --dump or --lsp";
    const struct settings *settings = &command->settings;
    if (command->solver && !settings->proofs.asked)
        return "--solver is of use only with --prove";
    if (settings->is_strict &&
        (settings->task != TASK_LINT || writes_baseline || settings->selection != SELECTION_NAMED))
        return "--strict judges all that is named, so it does not go with --syntax-only, --dump, --changed or the "
               "writing of a baseline";
    return NULL;
}

const char *parse_command(struct arena *arena, int argc, char **argv, struct command *command)
{
    *command = (struct command){.arena = arena, .format = &formats[0], .settings.threads = core_count()};
    struct getopt_tables tables;
    fill_tables(&tables);
    for (int code; (code = getopt_long(argc, argv, tables.letters, tables.words, NULL)) != -1;) {
        const char *error = take_word(command, code, argv[optind - 1]);
        if (error)
            return error;
    }
    for (int i = optind; i < argc; i++)
        vec_push(arena, &command->settings.nvcc_flags, argv[i]);
    const char *error = check_consistency(command);
    return error || !command->solver ? error : find_solver(arena, command->solver, &command->settings.proofs.solver);
}
