/* The runtimes through which programs use GPUs and other devices. None of them is recorded. */
#pragma once

#include <stdbool.h>

/* The lists end with NULL, and hold patterns for name_matches. */
struct gpu_runtime {
    const char *name;
    /* Without ".so" and what follows, and without the hash that a Python wheel adds. */
    const char *const *libraries;
    /* Whoever gives the device work calls one of these, and whoever only looks for devices does not. */
    const char *const *functions;
};

/* NULL if a library of that file name is no part of any. */
const struct gpu_runtime *gpu_runtime_of_library(const char *file_name);
bool gpu_function_shows_use(const struct gpu_runtime *runtime, const char *function);
/* Whether a program may call the function although it never uses a device. */
bool gpu_function_only_prepares(const char *function);
