# Each folder's local.mk adds its files to libptxlint.a, which the program and the unit tests link.
AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) $(JANSSON_CFLAGS) $(XXHASH_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread $(WARNING_CFLAGS) $(SANITIZER_FLAGS)
LDADD = libptxlint.a $(JANSSON_LIBS) $(XXHASH_LIBS) -lm
AM_LDFLAGS = -Wl,--as-needed

analysis/engine/%.o: CFLAGS += $(LANE_CFLAGS)

noinst_LIBRARIES = libptxlint.a
libptxlint_a_SOURCES =
nodist_libptxlint_a_SOURCES =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = CHANGELOG.md README.md bench docs examples scripts

include support/local.mk
include grammar/local.mk
include analysis/local.mk
include host/local.mk
include reports/local.mk
include reports/html/local.mk
include driver/local.mk
include driver/inputs/local.mk
include fix/local.mk
include lsp/local.mk
include cli/local.mk
include contrib/local.mk
include python/local.mk
include tests/local.mk
include tests/fuzz/local.mk

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +
