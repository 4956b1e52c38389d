/* The process's call tree, as far as it has been journalled. */
#pragma once

#include "recorder/inject/core/adapter.h"
#include "recorder/inject/core/unwinder.h"

/* The site of a call that is not recorded. */
enum { SITE_INTERNAL = 0 };

/* Journals the site and its new frames. Returns SITE_INTERNAL if the call is not the program's or recording stopped. */
uint32_t site_define(const struct region *region, const struct stack *stack);
