/* Between the dispatcher, which knows no MPI ABI, and a back end, which is the wrappers built for one. */
#pragma once

#include "recorder/inject/core/adapter.h"

#define MPI_BACKEND_SYMBOL "tracerec_mpi_backend"

typedef void (*mpi_function)(void);

struct mpi_backend {
    /* Looks up all that the wrappers use in the MPI library. Returns NULL, or the name of a symbol that it lacks. */
    const char *(*bind)(const struct core *core, void *library);
    /* The wrapper of a function, given its name without "P"; NULL if there is none. */
    mpi_function (*find_wrapper)(const char *name);
};
