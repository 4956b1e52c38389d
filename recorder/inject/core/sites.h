/* The process's tree of frames, for calls and samples alike. These must run on the recorder's own stack. */
#pragma once

#include "recorder/format/threads.h"
#include "recorder/inject/core/adapter.h"
#include "recorder/inject/unwind/stack.h"

/* The site of a call that is not recorded. */
enum { SITE_INTERNAL = 0 };

/*
 * Journals the site and its new frames and modules. Returns SITE_INTERNAL if the recording has stopped. Without a
 * region it journals the frames alone, and returns the number of the innermost.
 */
uint32_t site_define(const struct region *region, const struct stack *stack);
/* Journals the module, unless that is done. */
struct journal_module_span module_define(struct module *module);
/* Takes the tree's page faults, and those of the unwinder's rules. */
void sites_touch(void);
/* In a forked child. */
void sites_forget(void);
