/* Between the dispatcher, which knows no MPI ABI, and a back end, which is the wrappers built for one. */
#pragma once

#include "recorder/format/mpi.h"
#include "recorder/inject/core/adapter.h"
#include "recorder/inject/loader/redirect.h"

#define MPI_BACKEND_SYMBOL "tracerec_mpi_backend"

struct mpi_wrapper {
    struct region region;
    any_function function; /* NULL for a function that is left out on purpose */
    bool hides_waiting;    /* it communicates in a way that the journal has no records for */
};

/* The context of a redirected function that the back end's mpi.h did not declare. */
struct mpi_unknown {
    struct mpi_wrapper wrapper;
    atomic_bool was_called;
};

struct mpi_backend {
    /* Looks up all that the wrappers use. Returns NULL, or the name of a symbol that the MPI library lacks. */
    const char *(*bind)(const struct core *core, void *(*find_function)(const char *name),
                        void *(*find_variable)(const char *name));
    /* Given a function's name without "P"; NULL if the back end does not know it. */
    const struct mpi_wrapper *(*find_wrapper)(const char *name);
    /* Times any function that it does not know. */
    any_function unknown_wrapper;
};
