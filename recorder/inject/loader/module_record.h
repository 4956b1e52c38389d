/* How the journal describes a module. */
#pragma once

#include "recorder/inject/loader/modules.h"

/* Fills in all of the record but its size and its path. */
void module_describe(const struct module *module, struct journal_module *record);
