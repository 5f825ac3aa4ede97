libptxlint_a_SOURCES += reports/html/data.c reports/html/data.h reports/html/page.c

# The scripts become one, so each may use what the earlier ones define.
html_scripts = reports/html/dom.js reports/html/listing.js reports/html/pictures.js reports/html/finding.js \
	reports/html/list.js reports/html/kernels.js reports/html/page.js
html_parts = reports/html/body.inc reports/html/style.inc reports/html/script.inc
BUILT_SOURCES += $(html_parts)
CLEANFILES += $(html_parts)
EXTRA_DIST += $(html_scripts) reports/html/body.html reports/html/style.css reports/html/report.d.ts \
	reports/html/tsconfig.json reports/html/.eslintrc.json

reports/html/page.$(OBJEXT): $(html_parts)
reports/html/body.inc: reports/html/body.html
reports/html/style.inc: reports/html/style.css
reports/html/script.inc: $(html_scripts)

# Each part is its files' bytes, as the initialiser of a C array.
$(html_parts):
	$(AM_V_GEN)$(MKDIR_P) $(@D) && od -An -v -tu1 $^ | sed 's/[0-9][0-9]*/&,/g' >$@.tmp && mv $@.tmp $@
