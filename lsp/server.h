/* `ptxlint --lsp`: a language server on standard input and output. docs/editors.md says what it offers. */
#ifndef PTXLINT_LSP_SERVER_H
#define PTXLINT_LSP_SERVER_H

#include "driver/settings/settings.h"

/* Returns when the editor says so or goes away: true if it had asked for a shutdown first. */
bool serve_editor(const struct settings *settings);

#endif
