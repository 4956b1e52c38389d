/* Which functions --filter excludes. Names are not known here, so tracerec is asked, once for each module. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* Tells a loaded module from another that takes its place. */
uint64_t module_key(const struct dl_phdr_info *module);

/* Whether the function at an address in the module is excluded. It is thread-safe, and may change errno. */
bool exclusions_hold(const struct dl_phdr_info *module, uintptr_t address);
