libptxlint_a_SOURCES += \
	driver/inputs/architectures.c driver/inputs/architectures.h \
	driver/inputs/binary.c driver/inputs/binary.h \
	driver/inputs/cache.c driver/inputs/cache.h \
	driver/inputs/compilation.c driver/inputs/compilation.h \
	driver/inputs/cuda.c driver/inputs/cuda.h \
	driver/inputs/database.c driver/inputs/database.h \
	driver/inputs/directives.c driver/inputs/directives.h \
	driver/inputs/flag_table.c driver/inputs/flag_table.h \
	driver/inputs/flags.c driver/inputs/flags.h \
	driver/inputs/folder.c driver/inputs/folder.h \
	driver/inputs/fragments.c driver/inputs/fragments.h \
	driver/inputs/headers.c driver/inputs/headers.h \
	driver/inputs/host_code.c driver/inputs/host_code.h \
	driver/inputs/includers.c driver/inputs/includers.h \
	driver/inputs/input.h \
	driver/inputs/load.c driver/inputs/load.h \
	driver/inputs/mirror.c driver/inputs/mirror.h \
	driver/inputs/nvcc.c driver/inputs/nvcc.h \
	driver/inputs/plan.c driver/inputs/plan.h \
	driver/inputs/process.c driver/inputs/process.h \
	driver/inputs/progress.c driver/inputs/progress.h \
	driver/inputs/project.c driver/inputs/project.h \
	driver/inputs/relocation.c driver/inputs/relocation.h \
	driver/inputs/triton.c driver/inputs/triton.h \
	driver/inputs/warden.c driver/inputs/warden.h \
	driver/inputs/words.c driver/inputs/words.h \
	driver/inputs/workshop.c driver/inputs/workshop.h
