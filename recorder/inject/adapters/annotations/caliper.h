#pragma once

#include "recorder/inject/loader/modules.h"

/* Intercepts a new module if it is Caliper. */
void caliper_adapter_inspect(struct module *module);
