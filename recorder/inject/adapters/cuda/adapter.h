#pragma once

#include "recorder/inject/loader/modules.h"

void cuda_adapter_inspect(struct module *module);
