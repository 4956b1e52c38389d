/* The host's calls to the CUDA driver, through which the runtime and every library reach the GPU. */
#pragma once

#include "recorder/inject/adapters/cuda/cupti/library.h"

CUptiResult calls_start(void);
void calls_stop(void);
