#include "recorder/inject/adapters/annotations/variables.h"

#include "recorder/inject/loader/modules.h"
#include "recorder/inject/support/program.h"
#include "recorder/inject/support/warning.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KOKKOS_VARIABLE "KOKKOS_TOOLS_LIBS"
/* Kokkos before 3.7 reads only this one. Later releases print a warning about it, and fail if the two differ. */
#define OLD_KOKKOS_VARIABLE "KOKKOS_PROFILE_LIBRARY"
#define NVTX_VARIABLE "NVTX_INJECTION64_PATH"
/* Keeps the user's value, also for the process's children. */
#define NEXT_NVTX_VARIABLE "TRACEREC_NVTX_TOOL"

/* Kokkos::initialize(int &, char **), and the overload that came with 3.7. */
#define KOKKOS_SYMBOL "_ZN6Kokkos10initializeERiPPc"
#define NEW_KOKKOS_SYMBOL "_ZN6Kokkos10initializeERKNS_22InitializationSettingsE"

static const char *own_path;

/* NULL if it is empty. */
static const char *variable_read(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* The list of Kokkos tools, without this library at its head. */
static const char *kokkos_tools_read(void)
{
    const char *list = variable_read(OLD_KOKKOS_VARIABLE);
    list = list ? list : variable_read(KOKKOS_VARIABLE);
    if (!list)
        return "";
    size_t first = strcspn(list, ";");
    const char *own_name = basename(own_path);
    bool starts_with_own = memmem(list, first, own_name, strlen(own_name));
    return starts_with_own ? list + first + strspn(list + first, ";") : list;
}

/* Kokkos loads the first of the list, and leaves it to each tool to load the next. */
static void kokkos_variables_set(bool is_old)
{
    const char *others = kokkos_tools_read();
    char *list;
    if (asprintf(&list, "%s%s%s", own_path, *others ? ";" : "", others) < 0)
        return;
    if (is_old || getenv(OLD_KOKKOS_VARIABLE))
        setenv(OLD_KOKKOS_VARIABLE, list, 1);
    setenv(KOKKOS_VARIABLE, list, 1);
    free(list);
}

static void nvtx_variables_set(void)
{
    const char *tool = variable_read(NVTX_VARIABLE);
    if (tool && strcmp(basename(tool), basename(own_path)) != 0)
        setenv(NEXT_NVTX_VARIABLE, tool, 1);
    setenv(NVTX_VARIABLE, own_path, 1);
}

/* Kokkos would then refuse a variable that names another, or let it prevail. */
static bool arguments_name_kokkos_tool(int count, char **arguments)
{
    for (int i = 1; i < count; i++)
        if (strncmp(arguments[i], "--kokkos-tools-lib", strlen("--kokkos-tools-lib")) == 0)
            return true;
    return false;
}

/* Only the process itself knows its Kokkos, and what a job script has put into the variables since tracerec ran. */
static __attribute__((constructor)) void variables_set(int argument_count, char **arguments)
{
    Dl_info own;
    if (!getenv(JOURNAL_FOLDER_VARIABLE) || !dladdr(&own_path, &own))
        return;
    int saved_errno = errno;
    own_path = own.dli_fname;
    bool has_kokkos = dlsym(RTLD_DEFAULT, KOKKOS_SYMBOL);
    if (has_kokkos || program_is_subject(module_program_path())) {
        if (!arguments_name_kokkos_tool(argument_count, arguments))
            kokkos_variables_set(has_kokkos && !dlsym(RTLD_DEFAULT, NEW_KOKKOS_SYMBOL));
        nvtx_variables_set();
    }
    dlerror();
    errno = saved_errno;
}

static void *tool_open(const char *path, int flags, const char *variable)
{
    void *tool = dlopen(path, flags);
    if (!tool)
        warning_print("cannot load the tool that %s names: %s", variable, dlerror());
    return tool;
}

void *kokkos_tool_open(void)
{
    const char *list = own_path ? kokkos_tools_read() : "";
    char *path = *list ? strndup(list, strcspn(list, ";")) : NULL;
    void *tool = path ? tool_open(path, RTLD_NOW | RTLD_GLOBAL, KOKKOS_VARIABLE) : NULL;
    free(path);
    return tool;
}

void *nvtx_tool_open(void)
{
    const char *path = variable_read(NEXT_NVTX_VARIABLE);
    return path ? tool_open(path, RTLD_LAZY, NVTX_VARIABLE) : NULL;
}
