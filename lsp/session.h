/* The conversation with one editor: its open documents, and what each message does to them. */
#ifndef PTXLINT_LSP_SESSION_H
#define PTXLINT_LSP_SESSION_H

#include "lsp/fixer.h"
#include "lsp/queries.h"

enum stage { STAGE_NEW, STAGE_SERVING, STAGE_SHUT_DOWN };

struct tab {
    struct document *document;
    struct checker checker;
    bool needs_check;
};

/* Set the first two fields. It starts no check itself: it only marks the tabs that need one. */
struct session {
    FILE *out;
    const struct settings *settings;
    enum stage stage;
    bool has_exited;
    struct abilities abilities;
    struct arena arena;
    struct arena scratch; /* empty between messages */
    VEC(struct tab) tabs;
    struct fixer fixer;
};

/* Releases the message's content. */
void session_receive(struct session *session, struct message message);

void session_publish(struct session *session, const struct document *document);
/* Call when the fixer has something to read. */
void session_continue_fixing(struct session *session);

void session_free(struct session *session);

#endif
