/* Which functions --filter excludes. Names are not known here, so tracerec is asked, once for each module. */
#pragma once

#include "recorder/inject/loader/modules.h"

/* Whether the function at an address in the module is excluded. It must run on the recorder's own stack. */
bool exclusions_hold(const struct module *module, uintptr_t address);
