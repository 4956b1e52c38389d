/* The callbacks that a runtime with OMPT is given. */
#pragma once

#include "recorder/inject/adapters/openmp/event.h"

#include <omp-tools.h>

extern ompt_get_task_info_t omp_task_info;

void constructs_register(ompt_set_callback_t set_callback);
void tasks_register(ompt_set_callback_t set_callback);
void locks_register(ompt_set_callback_t set_callback);
