#include "support/toolkit.h"

#include "support/text.h"

static const char *const system_patterns[] = {
    "/usr/include/*",
    "/usr/lib/*",
    "/usr/local/cuda*/include/*",
    "/opt/cuda*/include/*",
    "cuda/include/*",
    "*/targets/*-linux/include/*",
    "*NVIDIA GPU Computing Toolkit*",
    "*Microsoft Visual Studio*",
    "*/include/c++/*",
    "*/lib/clang/*/include/*",
    "*/include/cccl/*",
    "*/include/crt/*",
    "*/include/cooperative_groups*",
    "*/include/cuda/__*",
    "*/include/cuda/std/*",
    "*/include/cub/*",
    "*/include/thrust/*",
    "*/include/cuda_awbarrier*",
    "*/include/cuda_pipeline*",
    "*/include/cuda_runtime*",
    "*/include/cuda_[bf][fp][0-9]*",
    "*/include/device_functions.h*",
    "*/include/device_atomic_functions.h*",
    "*/include/device_double_functions.h*",
    "*/include/sm_[0-9][0-9]_*",
    "*-packages/nvidia/*",
    "*-packages/torch/include/*",
    "*-packages/triton/language/*",
};

/* CCCL as its repository lays it out, and the launch code that nvcc writes. */
static const char *const carried_patterns[] = {"*/cub/cub/*", "*/thrust/thrust/*", "*/libcudacxx/include/*",
                                               "*.stub.c"};

bool is_system_header(const char *path)
{
    return matches_any(system_patterns, COUNT_OF(system_patterns), path);
}

bool is_toolkit_code(const char *path)
{
    return is_system_header(path) || matches_any(carried_patterns, COUNT_OF(carried_patterns), path);
}
