/* Records GCC's OpenMP runtime, which has no OMPT, where the program calls it. */
#pragma once

#include "recorder/inject/loader/modules.h"

/* Intercepts a new module if it is a copy of libgomp. */
void gomp_adapter_inspect(struct module *module);
