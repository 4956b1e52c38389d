#include "recorder/inject/adapters/functions/function_table.h"

#include "recorder/inject/adapters/functions/exclusions.h"

struct function *function_table_learn(struct function_table *table, uintptr_t address)
{
    struct function *function = function_table_find(table, address);
    if (!function) {
        if (table->count == FUNCTIONS_MAX)
            return NULL;
        struct function **bucket = function_table_bucket(table, address);
        function = &table->functions[table->count++];
        *function = (struct function){.next = *bucket, .address = address};
        *bucket = function;
    }

    unsigned generation = module_generation;
    const struct module *module = module_at(address);
    uint64_t key = module ? module->identity : 1;
    if (function->module_key != key) {
        bool is_excluded = module && exclusions_hold(module, address);
        *function = (struct function){.next = function->next,
                                      .address = address,
                                      .state = is_excluded ? FUNCTION_EXCLUDED : FUNCTION_RECORDED,
                                      .open_count = function->open_count,
                                      .module_key = key};
    }
    function->module_generation = generation;
    return function;
}
