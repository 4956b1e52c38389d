/* The kernels and copies that ran on the GPUs. CUPTI gathers them in buffers, from which they go to the GPU file. */
#pragma once

#include "recorder/inject/adapters/cuda/cupti/library.h"
#include "recorder/inject/core/adapter.h"

CUptiResult operations_start(void);
/* Takes over CUPTI's buffers now and then, since a process that is killed loses what they hold. */
void operations_collect_if_due(struct journal *journal);
void operations_stop(void);
