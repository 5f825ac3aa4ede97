libptxlint_a_SOURCES += \
	lsp/alignment.c lsp/alignment.h \
	lsp/checker.c lsp/checker.h \
	lsp/diagnostics.c lsp/diagnostics.h \
	lsp/document.c lsp/document.h \
	lsp/fixer.c lsp/fixer.h \
	lsp/lookup.c lsp/lookup.h \
	lsp/message.c lsp/message.h \
	lsp/protocol.c lsp/protocol.h \
	lsp/queries.c lsp/queries.h \
	lsp/server.c lsp/server.h \
	lsp/session.c lsp/session.h
