/* What one thread knows of the instrumented functions that it has met. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { FUNCTION_BUCKET_BITS = 13, FUNCTIONS_MAX = 1 << 17 };

enum function_state {
    FUNCTION_RECORDED,
    FUNCTION_EXCLUDED,
    FUNCTION_THROTTLED,
    FUNCTION_MUTING, /* it may interrupt the recorder, so neither it nor what it calls is recorded */
};

struct function {
    struct function *next;
    uintptr_t address;
    unsigned module_generation; /* for which the rest holds */
    enum function_state state;
    uint32_t site;          /* names it; 0 until its first recorded call */
    uint32_t open_count;    /* its recorded calls in progress */
    uint32_t skipped_count; /* its throttled calls in progress within those */
    uint32_t call_count;    /* since the last decision on throttling */
    uint64_t ticks;         /* which those calls took */
    uint64_t module_key;
};

/* All zeros is an empty table. Entries never move. */
struct function_table {
    size_t count;
    struct function *buckets[1 << FUNCTION_BUCKET_BITS];
    struct function functions[FUNCTIONS_MAX];
};

static inline struct function **function_table_bucket(struct function_table *table, uintptr_t address)
{
    return &table->buckets[address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - FUNCTION_BUCKET_BITS)];
}

static inline struct function *function_table_find(struct function_table *table, uintptr_t address)
{
    struct function *function = *function_table_bucket(table, address);
    while (function && function->address != address)
        function = function->next;
    return function;
}

/* Adds a function, or checks after a dlclose that it is still the same. Returns NULL if the table is full. */
struct function *function_table_learn(struct function_table *table, uintptr_t address);
