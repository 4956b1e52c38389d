/* Converts the records of OpenMP. */
#pragma once

#include "recorder/finisher/adapters.h"

/* It puts a process's threads in order, and so must be the first of the adapters. */
extern const struct adapter omp_adapter;
