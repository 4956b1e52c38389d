#include "recorder/inject/adapters/cuda/cupti/library.h"

#include "recorder/inject/loader/modules.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

struct cupti cupti;

/* The releases whose records are known to begin as those of our headers do. */
static const char *const library_names[] = {"libcupti.so.13", "libcupti.so.12"};

/* The folder is the first `length` bytes of `path`. Without one, the loader searches. */
static void *library_open(const char *path, size_t length, int flags)
{
    void *library = NULL;
    for (size_t i = 0; !library && i < sizeof library_names / sizeof *library_names; i++) {
        char name[PATH_MAX];
        snprintf(name, sizeof name, "%.*s%s", (int)length, path, library_names[i]);
        library = dlopen(name, RTLD_NOW | flags);
    }
    return library;
}

/* Whatever the program loads later under the same name gets this copy, so the program's own comes first. */
static void *library_find(void)
{
    void *library = library_open("", 0, RTLD_NOLOAD);
    for (const struct module *module = NULL; !library && (module = modules_next(module));) {
        const char *path = module->info.dlpi_name;
        if (module_has(module, MODULE_IS_CUDA) && module_defines(module, "cudaMalloc"))
            library = library_open(path, basename(path) - path, 0);
    }
    if (!library)
        library = library_open("", 0, 0);
    return library ? library : library_open(CUPTI_FOLDER "/", strlen(CUPTI_FOLDER "/"), 0);
}

const char *cupti_load(void)
{
    void *library = library_find();
    if (!library)
        return "neither libcupti.so.13 nor libcupti.so.12 was found";
#define FUNCTION_BIND(name)                                            \
    if (!(cupti.name = (__typeof__(cupti.name))dlsym(library, #name))) \
        return "it lacks " #name;
    CUPTI_FUNCTIONS(FUNCTION_BIND)
    return NULL;
}
