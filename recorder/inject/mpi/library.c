#include "recorder/inject/mpi/library.h"

#include <dlfcn.h>
#include <string.h>

struct mpi_library mpi;
struct core core;

/* A program that uses a library's variable gets a copy of it, and the copy is then the one that counts. */
__attribute__((unused)) static void *variable_find(void *library, const char *name)
{
    void *variable = dlsym(RTLD_DEFAULT, name);
    return variable ? variable : dlsym(library, name);
}

/* The library may be older than our mpi.h. A function that it lacks cannot be called, so its wrapper never runs. */
#define FUNCTION_BIND(name, symbol) mpi.name = (__typeof__(mpi.name))dlsym(library, #symbol);
#define QUERY_CHECK(name) \
    if (!mpi.name)        \
        return "PMPI_" #name;
#define VARIABLE_BIND(name)                          \
    if (!(mpi.name = variable_find(library, #name))) \
        return #name;

static const char *library_bind(const struct core *services, void *library)
{
    core = *services;
    MPI_WRAPPED(FUNCTION_BIND)
    MPI_QUERIES(QUERY_CHECK)
    ABI_VARIABLES(VARIABLE_BIND)
    return NULL;
}

static mpi_function wrapper_find(const char *name)
{
    const struct mpi_wrapper *wrapper = mpi_wrappers;
    while (wrapper->name && strcmp(wrapper->name, name) != 0)
        wrapper++;
    return wrapper->function;
}

__attribute__((visibility("default"))) const struct mpi_backend tracerec_mpi_backend = {library_bind, wrapper_find};
