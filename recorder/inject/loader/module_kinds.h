/* What a module is for, as far as its name and its symbols tell. */
#pragma once

#include "recorder/inject/loader/modules.h"

/* Sets the role and the traits. */
void module_classify(struct module *module);
/* Whether it is a copy of GCC's OpenMP runtime, under whatever name. */
bool module_is_libgomp(const struct module *module);
/* Whether it replaces the C library's functions to check the program, as ASan, TSan and MSan do. */
bool module_is_sanitizer(const struct module *module);
