#include "recorder/inject/unwind/rules.h"

enum { RULE_BITS = 13 };

static struct known_rule {
    atomic_uint version; /* odd while a thread writes */
    uint32_t module_serial;
    uintptr_t address;
    struct frame_rule rule;
} known_rules[1 << RULE_BITS];

bool rule_find(struct frame_rule *rule, const struct module *module, uintptr_t address)
{
    struct known_rule *known = &known_rules[address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RULE_BITS)];
    unsigned version = atomic_load_explicit(&known->version, memory_order_acquire);
    if (version % 2 == 0 && known->address == address && known->module_serial == module->serial) {
        *rule = known->rule;
        atomic_thread_fence(memory_order_acquire);
        if (atomic_load_explicit(&known->version, memory_order_relaxed) == version)
            return true;
    }

    /* The C library unloads some modules of its own without a word, and other code may take their place. */
    struct unwind_tables tables = {module->unwind_index, (const uint8_t *)module->start, (const uint8_t *)module->end};
    if (!tables.index || !address_is_readable((uintptr_t)tables.index) || !frame_rule_find(rule, &tables, address))
        return false;
    if (version % 2 == 0 && atomic_compare_exchange_strong(&known->version, &version, version + 1)) {
        /* Whoever sees any of the stores below must see the odd version too. */
        atomic_thread_fence(memory_order_release);
        known->module_serial = module->serial;
        known->address = address;
        known->rule = *rule;
        atomic_store_explicit(&known->version, version + 2, memory_order_release);
    }
    return true;
}

void *rules_locate(size_t *size)
{
    *size = sizeof known_rules;
    return known_rules;
}
