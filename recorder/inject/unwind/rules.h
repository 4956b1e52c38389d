/* The rules that have been worked out from unwind tables. All threads share them, without a lock. */
#pragma once

#include "recorder/inject/loader/modules.h"
#include "recorder/inject/unwind/cfi.h"

/* Returns false if the module's tables do not cover the address. */
bool rule_find(struct frame_rule *rule, const struct module *module, uintptr_t address);
/* The memory that holds them. */
void *rules_locate(size_t *size);
