/*
 * Checks a document in a child process. So the server never waits for nvcc or for an analysis, a check that is out
 * of date can be stopped at any point, and its memory goes back to the system.
 */
#ifndef PTXLINT_LSP_CHECKER_H
#define PTXLINT_LSP_CHECKER_H

#include "driver/settings/settings.h"
#include "lsp/document.h"
#include "lsp/message.h"

#include <sys/types.h>

/* Idle when zeroed. */
struct checker {
    pid_t process; /* 0 when idle */
    int results;   /* a descriptor to poll */
    struct message_reader reader;
    struct revision saved; /* of CUDA, the file that nvcc is given */
};

/*
 * These two are true when the document has new diagnostics, which CUDA may get twice. PTX is checked as it is in
 * the editor, so stop its check before it changes. The caller must have no other thread.
 */
bool checker_start(struct checker *checker, struct document *document, const struct settings *settings);
bool checker_continue(struct checker *checker, struct document *document);

/* Starts other work, whose messages come to `results`. Returns 0 or an errno value. */
typedef void child_work(FILE *out, const void *context);
int checker_spawn(struct checker *checker, child_work *work, const void *context);

void checker_stop(struct checker *checker);

#endif
