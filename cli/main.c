/* The program: reads the command line, does what it says, and chooses the exit status. */
#include "config.h"

#include "cli/options.h"
#include "driver/check.h"
#include "driver/inputs/progress.h"
#include "driver/status.h"
#include "fix/fix.h"
#include "lsp/server.h"
#include "support/heap.h"

#include <errno.h>
#include <jansson.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *allocate_for_json(size_t size)
{
    void *memory = malloc(size);
    if (!memory)
        out_of_memory();
    return memory;
}

static void do_nothing(int number)
{
    (void)number;
}

/* The write then fails with an error instead. Unlike SIG_IGN, a handler is not passed on to child processes. */
static void survive_failed_writes(void)
{
    struct sigaction action = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
    sigaction(SIGPIPE, &action, NULL);
    sigaction(SIGXFSZ, &action, NULL);
}

static bool wants_color(enum color color, FILE *stream)
{
    if (color != COLOR_AUTO)
        return color == COLOR_ALWAYS;
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return !(refusal && *refusal) && !(terminal && strcmp(terminal, "dumb") == 0) && isatty(fileno(stream));
}

static struct output output_to(FILE *stream, const struct command *command)
{
    const char *root = command->settings.preferences.search.root;
    return (struct output){
        .stream = stream,
        .arena = command->arena,
        .color = wants_color(command->color, stream),
        .is_terminal = isatty(fileno(stream)),
        .stats = command->stats,
        .source_root = root ? path_absolute(command->arena, root) : NULL,
    };
}

static void write_report(const struct command *command, const struct report *report)
{
    struct output out = output_to(stdout, command), aside = output_to(stderr, command);
    write_problems(&aside, report);
    if (command->settings.task == TASK_DUMP) {
        write_short(&aside, report);
        vec_each (dump, &report->dumps)
            fputs(*dump, stdout);
        return;
    }
    if (command->fixing == FIXING_SHOW && command->format->write == write_text) {
        write_text(&aside, report);
        write_diff(&out, report);
        return;
    }
    if (command->stats && !command->format->shows_stats)
        write_stats(&aside, report);
    command->format->write(&out, report);
}

static enum status check(const struct command *command)
{
    struct settings settings = command->settings;
    settings.progress = progress_open(command->arena, stderr);
    struct report *report = command->fixing
                                ? check_and_find_fixes(&settings, &command->inputs, (struct finding_filter){0})
                                : check_inputs(&settings, command->inputs.items, command->inputs.count);
    if (command->fixing == FIXING_APPLY)
        report = apply_fixes(report, &command->settings, &command->inputs);
    progress_close(settings.progress);
    write_report(command, report);
    enum status status = status_of(report, &settings);
    report_free(report);
    return status;
}

static enum status perform(const struct command *command)
{
    switch (command->action) {
    case ACTION_CHECK: return check(command);
    case ACTION_SERVE: return serve_editor(&command->settings) ? STATUS_CLEAN : STATUS_FINDINGS; /* as LSP asks */
    case ACTION_HELP: write_help(stdout); break;
    case ACTION_VERSION: puts(PACKAGE_STRING); break;
    case ACTION_LIST_RULES: list_rules(stdout); break;
    case ACTION_RULE_REFERENCE: write_rule_reference(stdout, command->arena); break;
    case ACTION_EXPLAIN: explain_rules(stdout, command->explained); break;
    }
    return STATUS_CLEAN;
}

/* A reader that has gone away, such as `head`, needs no message. */
static bool close_output(void)
{
    bool had_failed = ferror(stdout);
    if (fclose(stdout) == 0 && !had_failed)
        return true;
    if (errno != EPIPE)
        fprintf(stderr, "ptxlint: error: cannot write the output: %s\n", strerror(errno));
    return false;
}

int main(int argc, char **argv)
{
    tune_heap();
    survive_failed_writes();
    json_set_alloc_funcs(allocate_for_json, free);

    struct arena arena = {0};
    struct command command;
    enum status status = STATUS_TROUBLE;
    const char *error = parse_command(&arena, argc, argv, &command);
    if (error)
        fprintf(stderr, "ptxlint: error: %s\nTry 'ptxlint --help'.\n", printable(&arena, error));
    else
        status = perform(&command);
    if (!close_output())
        status = STATUS_TROUBLE;
    arena_free(&arena);
    return (int)status;
}
