/* The requests that ask about one document and change nothing. */
#ifndef PTXLINT_LSP_QUERIES_H
#define PTXLINT_LSP_QUERIES_H

#include "lsp/document.h"

/* What the editor has said that it understands. */
struct abilities {
    bool markdown, nested_symbols, code_actions, watches_files;
};

struct query {
    struct arena *arena;
    const struct abilities *abilities;
    const struct document *document;
    const json_t *params;
};

/* Returns the result, or NULL if the parameters are malformed. */
typedef json_t *query_handler(const struct query *query);

query_handler answer_hover, answer_definition, answer_symbols, answer_code_actions;

/* Of a request for code actions. The lines are set unless its range is malformed. */
bool wants_quick_fixes(const struct query *query, uint32_t *first_line, uint32_t *last_line);

#endif
