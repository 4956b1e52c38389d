#include "recorder/inject/functions/exclusions.h"

#include "recorder/inject/core/modules.h"
#include "recorder/inject/core/warning.h"
#include "recorder/inject/functions/judge.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Past this many, the oldest modules are forgotten, and judged again if need be. */
enum { JUDGED_MODULES_MAX = 256 };

static pthread_mutex_t judged_lock = PTHREAD_MUTEX_INITIALIZER;
static struct judged_module {
    uint64_t key;
    struct verdicts verdicts;
} judged[JUDGED_MODULES_MAX];
static unsigned judged_count;

uint64_t module_key(const struct dl_phdr_info *module)
{
    uint64_t key = (uintptr_t)module->dlpi_phdr;
    for (const char *c = module->dlpi_name; *c; c++)
        key = key * UINT64_C(0x100000001b3) + (unsigned char)*c;
    return key;
}

static const struct verdicts *verdicts_find(const struct dl_phdr_info *module)
{
    uint64_t key = module_key(module);
    for (unsigned i = 0; i < JUDGED_MODULES_MAX; i++)
        if (judged[i].key == key)
            return &judged[i].verdicts;

    struct judged_module *entry = &judged[judged_count++ % JUDGED_MODULES_MAX];
    if (entry->verdicts.words)
        munmap(entry->verdicts.words, entry->verdicts.count * sizeof *entry->verdicts.words);
    const char *path = module->dlpi_name[0] ? module->dlpi_name : module_program_path();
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

bool exclusions_hold(const struct dl_phdr_info *module, uintptr_t address)
{
    if (!judge_is_appointed())
        return false;
    pthread_mutex_lock(&judged_lock);
    const struct verdicts *verdicts = verdicts_find(module);
    uint64_t offset = address - module->dlpi_addr;
    bool is_excluded = false;
    if (verdicts->words) {
        bool is_exception = bsearch(&offset, verdicts->words + 1, verdicts->count - 1, sizeof offset, address_compare);
        is_excluded = is_exception != (verdicts->words[0] != 0);
    }
    pthread_mutex_unlock(&judged_lock);
    return is_excluded;
}
