bin_PROGRAMS = ptxlint
ptxlint_SOURCES = cli/main.c
dist_pkgdata_DATA = cli/ptxlint.schema.json

libptxlint_a_SOURCES += cli/options.c cli/options.h

# The rule reference is made from the text in the rules' own files.
.PHONY: update-docs
update-docs: ptxlint$(EXEEXT)
	./ptxlint --list-rules=markdown >rules.md.tmp && mv rules.md.tmp $(top_srcdir)/docs/rules.md
