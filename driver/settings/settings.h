/* How a run is to be done, as the command line says. Zeroed, it is the default, on one thread. */
#ifndef PTXLINT_DRIVER_SETTINGS_SETTINGS_H
#define PTXLINT_DRIVER_SETTINGS_SETTINGS_H

#include "analysis/dump.h"
#include "driver/settings/globs.h"
#include "driver/settings/toolchain.h"
#include "driver/settings/tuning.h"
#include "reports/source.h"

enum task { TASK_LINT, TASK_PARSE, TASK_DUMP };

/* Who chose the inputs. */
enum selection {
    SELECTION_NAMED,   /* the user, so it is an error if they come to nothing */
    SELECTION_CHANGED, /* a commit hook: the build is looked for, and else all the CUDA files under the working folder
                        */
    SELECTION_OPEN,    /* an editor: the build is looked for */
};

enum host_reading {
    HOST_ALWAYS,
    HOST_IF_CACHED, /* for a first answer that waits for no host compiler */
    HOST_NEVER,
};

/* The lowest level that fails a run. */
enum fail_on { FAIL_ON_UNSET, FAIL_ON_NOTE, FAIL_ON_WARNING, FAIL_ON_ERROR, FAIL_ON_NEVER };

/* What both the command line and a configuration file can say. */
struct preferences {
    struct tuning tuning;
    enum fail_on fail_on;
    struct source_search search;
    const char *baseline; /* or NULL */
};

struct settings {
    struct preferences preferences;
    enum task task;
    enum dump_kind dump;
    enum selection selection;
    enum host_reading host_reading;
    struct kernel_globs kernels; /* empty for all */
    const char *config_path;     /* NULL for the nearest to each input */
    bool no_config;
    bool is_strict; /* nothing that comes with the input has a say, and nothing may be left unchecked */
    struct proof_options proofs;
    bool no_baseline;
    bool prune_baseline;
    const char *write_baseline; /* or NULL */
    uint32_t threads;
    string_list nvcc_flags;
    struct overlay overlay;
    const char *focus; /* if set, the only one of the planned inputs that is checked */
    struct toolchain toolchain;
    struct progress *progress; /* or NULL */
};

/* These return what is wrong with the value, or NULL. */
const char *set_fail_on(struct arena *arena, struct preferences *preferences, const char *value);
const char *set_source_root(struct arena *arena, struct preferences *preferences, const char *folder);

bool level_fails(enum level level, enum fail_on fail_on);

/* What `later` sets wins. */
void preferences_override(struct arena *arena, struct preferences *preferences, const struct preferences *later);

#endif
