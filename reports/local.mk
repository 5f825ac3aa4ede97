libptxlint_a_SOURCES += \
	reports/baseline/describe.c reports/baseline/describe.h \
	reports/baseline/file.c reports/baseline/file.h \
	reports/baseline/match.c reports/baseline/match.h \
	reports/baseline/review.c reports/baseline/review.h \
	reports/catalogue.c reports/catalogue.h \
	reports/code.c reports/code.h \
	reports/collect.c reports/collect.h \
	reports/comment.c reports/comment.h \
	reports/diff.c \
	reports/edit.c reports/edit.h \
	reports/excerpt.c reports/excerpt.h \
	reports/fingerprint.c reports/fingerprint.h \
	reports/fold.c reports/fold.h \
	reports/format.c reports/format.h \
	reports/github.c \
	reports/json.c reports/json.h \
	reports/json_format.c \
	reports/locate.c reports/locate.h \
	reports/report.c reports/report.h \
	reports/sarif.c \
	reports/source.c reports/source.h \
	reports/staleness.c reports/staleness.h \
	reports/summary.c \
	reports/suppress.c reports/suppress.h \
	reports/text.c
libptxlint_a_SOURCES += reports/launches.c reports/launches.h
