libptxlint_a_SOURCES += \
	fix/barriers.c \
	fix/branches.c \
	fix/complaint.h \
	fix/fix.c fix/fix.h \
	fix/ordering.c \
	fix/outline.c fix/outline.h \
	fix/project.c fix/project.h \
	fix/save.c fix/save.h \
	fix/proposals.h \
	fix/scratch.c fix/scratch.h \
	fix/seams.c \
	fix/repair.c fix/repair.h \
	fix/recheck.c fix/recheck.h \
	fix/writing.c fix/writing.h
