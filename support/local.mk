libptxlint_a_SOURCES += \
	support/arena.c support/arena.h \
	support/clock.h \
	support/demangle.c support/demangle.h \
	support/file.c support/file.h \
	support/hash.h \
	support/heap.c support/heap.h \
	support/lines.c support/lines.h \
	support/map.c support/map.h \
	support/overlay.h \
	support/text.c support/text.h \
	support/toolkit.c support/toolkit.h \
	support/vec.c support/vec.h
