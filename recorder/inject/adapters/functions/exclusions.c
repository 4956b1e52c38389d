#include "recorder/inject/adapters/functions/exclusions.h"

#include "recorder/inject/adapters/functions/filter_helper.h"
#include "recorder/inject/support/lock.h"
#include "recorder/inject/support/memory.h"
#include "recorder/inject/support/warning.h"

#include <stdlib.h>

/* Past this many, the oldest modules are forgotten, and the filter is applied to them again if need be. */
enum { KNOWN_MODULES_MAX = 256 };

static struct lock known_lock;
static struct known_module {
    uint64_t key;
    struct filter_result result;
} known[KNOWN_MODULES_MAX];
static unsigned known_count;

static const struct filter_result *result_find(const struct module *module)
{
    uint64_t key = module->identity;
    for (unsigned i = 0; i < KNOWN_MODULES_MAX; i++)
        if (known[i].key == key)
            return &known[i].result;

    struct known_module *entry = &known[known_count++ % KNOWN_MODULES_MAX];
    memory_unmap(entry->result.words, entry->result.count * sizeof *entry->result.words);
    const char *path = module->info.dlpi_name;
    *entry = (struct known_module){key, filter_helper_run(path)};
    if (!entry->result.words)
        warning_print("cannot apply --filter to %s, so none of its functions is excluded. This host must see that "
                      "file, tracerec and the archive's folder.",
                      path);
    return &entry->result;
}

static int address_compare(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

bool exclusions_hold(const struct module *module, uintptr_t address)
{
    if (!filter_is_set())
        return false;
    lock_acquire(&known_lock);
    const struct filter_result *result = result_find(module);
    uint64_t offset = address - module->info.dlpi_addr;
    bool is_excluded = false;
    if (result->words) {
        bool is_exception = bsearch(&offset, result->words + 1, result->count - 1, sizeof offset, address_compare);
        is_excluded = is_exception != (result->words[0] != 0);
    }
    lock_release(&known_lock);
    return is_excluded;
}
