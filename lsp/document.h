/* A text that the editor has open, and what is known to be wrong with it. */
#ifndef PTXLINT_LSP_DOCUMENT_H
#define PTXLINT_LSP_DOCUMENT_H

#include "lsp/protocol.h"

enum language { LANGUAGE_PTX, LANGUAGE_CUDA, LANGUAGE_COUNT };

/* One state of a text. Empty when zeroed. */
struct revision {
    struct arena arena;
    struct lines lines;
};

struct document {
    struct arena arena; /* holds the document */
    const char *uri;
    const char *path; /* NULL if it is no file */
    enum language language;
    json_int_t version;
    struct revision text;
    json_t *diagnostics; /* an array, whose lines are those of `text` */
};

/* Takes a TextDocumentItem. NULL if it is malformed, or neither PTX nor a CUDA file. */
struct document *document_open(const json_t *item);
void document_close(struct document *document);

/* Takes a TextDocumentContentChangeEvent, and is false if that is malformed. */
bool document_change(struct document *document, const json_t *change);

/* Takes over `diagnostics`, which were found in `checked`, an earlier state of the text or the present one. */
void document_set_diagnostics(struct document *document, json_t *diagnostics, const struct lines *checked);

/* The file as it is on disk, or an empty text if it cannot be read. */
struct revision document_read_saved(const struct document *document);

#endif
