/* Finds the process's MPI library, and leads its functions to the wrappers for its ABI. */
#pragma once

#include "recorder/inject/loader/modules.h"

/* Intercepts a new module if it is an MPI library. One that cannot be recorded is reported when it is started. */
void mpi_adapter_inspect(struct module *module);
/* At the process's exit. */
void mpi_adapter_end(void);
