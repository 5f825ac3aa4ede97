/* `.ptxlint.json`. docs/configuration.md describes it, and cli/ptxlint.schema.json must agree with it. */
#ifndef PTXLINT_DRIVER_SETTINGS_CONFIGURATION_H
#define PTXLINT_DRIVER_SETTINGS_CONFIGURATION_H

#include "driver/settings/settings.h"
#include "reports/report.h"

#define CONFIG_NAME ".ptxlint.json"

struct config {
    const char *folder;             /* absolute; what its paths are relative to */
    bool is_broken;                 /* nothing that it governs is checked */
    struct preferences preferences; /* the file's own */
    struct preferences effective;   /* with the command line's on top */
    string_list exclude;
    struct kernel_globs kernels;
    VEC(struct tuning) kernel_tunings; /* one for each of those */

    const char *build;   /* absolute, or NULL */
    string_list sources; /* globs */
    string_list nvcc_flags;
    string_list architectures; /* such as "90a" */
    bool ignores_host;
};

/* Reads each file once. Set the first three fields. */
struct config_finder {
    struct arena *arena;
    const struct settings *settings;
    problem_list *errors;
    struct map by_path;
    VEC(const struct config *) configs;
};

/* The one for inputs in an absolute `folder`. It is empty if there is no file. */
const struct config *config_for(struct config_finder *finder, const char *folder);

/* `glob` is one of its `exclude` or `sources`. */
bool config_glob_matches(const struct config *config, const char *glob, const char *absolute);
bool config_excludes(const struct config *config, const char *absolute);

#endif
