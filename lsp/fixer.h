/* Quick fixes. They are compiled and checked in a child process, and the editor gets its reply when that is over. */
#ifndef PTXLINT_LSP_FIXER_H
#define PTXLINT_LSP_FIXER_H

#include "lsp/checker.h"

/* Idle when zeroed. */
struct fixer {
    struct checker checker;
    json_t *id;          /* of the request */
    json_t *actions;     /* those that needed no compile */
    json_t *diagnostics; /* that the request is about */
};

/* A request for the code actions at some lines. */
struct fix_request {
    const struct document *document;
    uint32_t first_line, last_line;
    const struct document *const *open_documents; /* their unsaved text is what is mended */
    uint32_t open_count;
};

/* False if nothing there can be mended, or no process can be started. Keeps references to `id` and `actions`. */
bool fixer_start(struct fixer *fixer, const struct fix_request *request, const struct settings *settings, json_t *id,
                 json_t *actions);

/* True when it is over, and `actions` has the fixes in front. */
bool fixer_continue(struct fixer *fixer);

void fixer_stop(struct fixer *fixer);

#endif
