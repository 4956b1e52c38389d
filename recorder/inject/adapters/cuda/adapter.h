#pragma once

#include "recorder/inject/loader/modules.h"

void cuda_adapter_meet(struct module *module);
