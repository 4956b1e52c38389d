/* Workers that are threads of this process, so that every test's trace can also be analysed the way patan-mpi does it.
 */
#pragma once

#include "analyzer/exchange/network.h"

/* Runs the job once for each worker, and returns when all are done. */
void workers_run(uint32_t count, void (*job)(const struct network *network, void *context), void *context);
