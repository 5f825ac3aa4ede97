libptxlint_a_SOURCES += analysis/engine/execute.c analysis/engine/execute.h
libptxlint_a_SOURCES += analysis/engine/run.c analysis/engine/run.h
