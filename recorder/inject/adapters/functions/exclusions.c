#include "recorder/inject/adapters/functions/exclusions.h"

#include "recorder/inject/adapters/functions/filter_helper.h"
#include "recorder/inject/support/lock.h"
#include "recorder/inject/support/memory.h"
#include "recorder/inject/support/warning.h"

#include <stdlib.h>

/* Past this many, the oldest modules are forgotten, and judged again if need be. */
enum { JUDGED_MODULES_MAX = 256 };

static struct lock judged_lock;
static struct judged_module {
    uint64_t key;
    struct verdicts verdicts;
} judged[JUDGED_MODULES_MAX];
static unsigned judged_count;

static const struct verdicts *verdicts_find(const struct module *module)
{
    uint64_t key = module->identity;
    for (unsigned i = 0; i < JUDGED_MODULES_MAX; i++)
        if (judged[i].key == key)
            return &judged[i].verdicts;

    struct judged_module *entry = &judged[judged_count++ % JUDGED_MODULES_MAX];
    memory_unmap(entry->verdicts.words, entry->verdicts.count * sizeof *entry->verdicts.words);
    const char *path = module->info.dlpi_name;
    *entry = (struct judged_module){key, judge_ask(path)};
    if (!entry->verdicts.words)
        warning_print("cannot apply --filter to %s, so none of its functions is excluded. This host must see that "
                      "file, tracerec and the archive's folder.",
                      path);
    return &entry->verdicts;
}

static int address_compare(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

bool exclusions_hold(const struct module *module, uintptr_t address)
{
    if (!judge_is_appointed())
        return false;
    lock_acquire(&judged_lock);
    const struct verdicts *verdicts = verdicts_find(module);
    uint64_t offset = address - module->info.dlpi_addr;
    bool is_excluded = false;
    if (verdicts->words) {
        bool is_exception = bsearch(&offset, verdicts->words + 1, verdicts->count - 1, sizeof offset, address_compare);
        is_excluded = is_exception != (verdicts->words[0] != 0);
    }
    lock_release(&judged_lock);
    return is_excluded;
}
