libptxlint_a_SOURCES += analysis/dump.c analysis/dump.h
libptxlint_a_SOURCES += analysis/dump_search.c analysis/dump_search.h
libptxlint_a_SOURCES += analysis/launches.c analysis/launches.h
libptxlint_a_SOURCES += analysis/lint.c analysis/lint.h
libptxlint_a_SOURCES += analysis/tally.c analysis/tally.h
libptxlint_a_SOURCES += analysis/weighing.c analysis/weighing.h

EXTRA_DIST += analysis/.clang-tidy

include analysis/launch/local.mk
include analysis/ir/local.mk
include analysis/facts/local.mk
include analysis/ledger/local.mk
include analysis/prove/local.mk
include analysis/engine/plan/local.mk
include analysis/engine/machine/local.mk
include analysis/engine/sync/local.mk
include analysis/engine/local.mk
include analysis/engine/search/local.mk
include analysis/rules/local.mk
