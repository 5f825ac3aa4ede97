libptxlint_a_SOURCES += analysis/ledger/assumptions.c analysis/ledger/assumptions.h
libptxlint_a_SOURCES += analysis/ledger/checks.c analysis/ledger/checks.h
libptxlint_a_SOURCES += analysis/ledger/globals.c analysis/ledger/globals.h
libptxlint_a_SOURCES += analysis/ledger/ledger.c analysis/ledger/ledger.h
libptxlint_a_SOURCES += analysis/ledger/paths.c analysis/ledger/paths.h
libptxlint_a_SOURCES += analysis/ledger/assumptions.def
