#include "lsp/checker.h"

#include "driver/check.h"
#include "lsp/diagnostics.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct lines *checked_text(const struct checker *checker, const struct document *document)
{
    return document->language == LANGUAGE_CUDA ? &checker->saved.lines : &document->text.lines;
}

/* Returns whether there is host code left to read. */
static bool check_document(FILE *out, const struct document *document, const struct lines *text,
                           struct settings settings)
{
    struct arena arena = {0};
    struct input input = {.path = document->path ? document->path : "-"};
    if (document->language == LANGUAGE_PTX) {
        input.text = (struct span){text->text, text->length};
        settings.toolchain.build = NULL;
    }
    settings.selection = SELECTION_OPEN;
    struct report *report = check_inputs(&settings, &input, 1);
    bool has_more = report->has_unread_hosts;
    write_message(out, json_pack("{s:o, s:b}", "diagnostics", diagnostics_json(&arena, report, document, text), "more",
                                 has_more));
    fflush(out);
    report_free(report);
    arena_free(&arena);
    return has_more;
}

struct errand {
    const struct document *document;
    const struct lines *text;
    const struct settings *settings;
};

/* What the kernels alone show comes first, as the host compiler takes some three times as long. */
static void check_in_two_rounds(FILE *out, const void *context)
{
    const struct errand *errand = context;
    struct settings hasty = *errand->settings;
    hasty.host_reading = hasty.host_reading == HOST_ALWAYS ? HOST_IF_CACHED : hasty.host_reading;
    if (check_document(out, errand->document, errand->text, hasty))
        check_document(out, errand->document, errand->text, *errand->settings);
}

/* The editor's pipes are let go of, so that neither this process nor nvcc can disturb them or hold them open. */
_Noreturn static void run_child(child_work *work, const void *context, int results)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    FILE *out = fdopen(results, "w");
    if (!out || dup2(nothing, STDIN_FILENO) < 0 || dup2(nothing, STDOUT_FILENO) < 0)
        _exit(EXIT_FAILURE);
    work(out, context);
    _exit(EXIT_SUCCESS);
}

/* The child leads a process group, which takes in nvcc and all that nvcc runs. */
int checker_spawn(struct checker *checker, child_work *work, const void *context)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    pid_t child = fork();
    int error = child < 0 ? errno : 0;
    if (!error)
        setpgid(child, child); /* in both processes, since either may run first */
    close(child ? ends[1] : ends[0]);
    if (!child)
        run_child(work, context, ends[1]);
    if (error)
        close(ends[0]);
    else
        *checker = (struct checker){.process = child, .results = ends[0], .saved = checker->saved};
    return error;
}

static void conclude(struct checker *checker, struct document *document, json_t *diagnostics, const char *failure)
{
    const struct lines *checked = checked_text(checker, document);
    struct arena arena = {0};
    if (!diagnostics)
        diagnostics = failure_json(&arena, checked, arena_printf(&arena, "not checked: %s", failure));
    document_set_diagnostics(document, diagnostics, checked);
    arena_free(&arena);
}

bool checker_start(struct checker *checker, struct document *document, const struct settings *settings)
{
    if (document->language == LANGUAGE_CUDA)
        checker->saved = document_read_saved(document);
    int error = checker_spawn(checker, check_in_two_rounds,
                              &(struct errand){document, checked_text(checker, document), settings});
    if (error) {
        conclude(checker, document, NULL, strerror(error));
        checker_stop(checker);
    }
    return error != 0;
}

bool checker_continue(struct checker *checker, struct document *document)
{
    bool is_open = reader_feed_from(&checker->reader, checker->results), has_news = false, has_more = true;
    for (struct message message; has_more && reader_next(&checker->reader, &message); has_news = true) {
        has_more = json_is_true(json_object_get(message.content, "more"));
        conclude(checker, document, json_incref(json_object_get(message.content, "diagnostics")), message.problem);
        json_decref(message.content);
    }
    if (has_more && !is_open)
        conclude(checker, document, NULL, "the check was killed, or crashed");
    if (!has_more || !is_open)
        checker_stop(checker);
    return has_news || !is_open;
}

/* nvcc removes its temporary files on SIGINT, but not on SIGTERM. */
void checker_stop(struct checker *checker)
{
    if (checker->process) {
        kill(-checker->process, SIGINT);
        close(checker->results);
        waitpid(checker->process, NULL, 0);
    }
    reader_free(&checker->reader);
    arena_free(&checker->saved.arena);
    *checker = (struct checker){0};
}
