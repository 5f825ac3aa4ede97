/* What the user says about turning sources and binaries into PTX. Zeroed, it is the default. */
#ifndef PTXLINT_DRIVER_SETTINGS_TOOLCHAIN_H
#define PTXLINT_DRIVER_SETTINGS_TOOLCHAIN_H

#include <stdbool.h>
#include <stdint.h>

struct cache_settings {
    bool is_off;
    const char *folder; /* NULL for the user's own */
    uint32_t mebibytes; /* 0 for the default */
};

struct toolchain {
    const char *build;     /* compile_commands.json or its folder; or NULL */
    const char *nvcc;      /* NULL for the build's own, or else the one in PATH */
    const char *cuobjdump; /* NULL for the one beside `nvcc`, or else in PATH */
    struct cache_settings cache;
};

#endif
