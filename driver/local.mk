libptxlint_a_SOURCES += \
	driver/baselines.c driver/baselines.h \
	driver/callers.c driver/callers.h \
	driver/check.c driver/check.h \
	driver/exclusion.c driver/exclusion.h \
	driver/hosts.c driver/hosts.h \
	driver/job.c driver/job.h \
	driver/parameter_names.c driver/parameter_names.h \
	driver/pool.c driver/pool.h \
	driver/settings/configuration.c driver/settings/configuration.h \
	driver/settings/globs.c driver/settings/globs.h \
	driver/settings/settings.c driver/settings/settings.h \
	driver/settings/toolchain.h \
	driver/settings/tuning.c driver/settings/tuning.h \
	driver/solver.c driver/solver.h \
	driver/status.c driver/status.h \
	driver/task.c
