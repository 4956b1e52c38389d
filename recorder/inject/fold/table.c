#include "recorder/inject/fold/table.h"

#include "recorder/inject/support/memory.h"

#include <string.h>
#include <sys/param.h>

enum { ARRAY_BYTES_MIN = 4096, TABLE_SLOTS_MIN = 32 };

void *fold_array_grow(struct fold_array *array, size_t size)
{
    if (array->size + size > array->capacity) {
        size_t capacity = MAX(ARRAY_BYTES_MIN, MAX(2 * array->capacity, array->size + size));
        char *bytes = memory_map(capacity);
        if (!bytes)
            return NULL;
        if (array->bytes)
            memcpy(bytes, array->bytes, array->size);
        memory_unmap(array->bytes, array->capacity);
        array->bytes = bytes;
        array->capacity = capacity;
    }
    array->size += size;
    return array->bytes + array->size - size;
}

void fold_array_free(struct fold_array *array)
{
    memory_unmap(array->bytes, array->capacity);
    *array = (struct fold_array){0};
}

static size_t slot_size(const struct fold_table *table)
{
    return table->slot_words * sizeof *table->slots;
}

static uint64_t *table_find_free(const struct fold_table *table, uint64_t index)
{
    while (*fold_table_slot(table, index))
        index++;
    return fold_table_slot(table, index);
}

static bool table_grow(struct fold_table *table, size_t size)
{
    struct fold_table larger = {.slot_words = 1 + howmany(size, sizeof *table->slots),
                                .capacity = MAX(TABLE_SLOTS_MIN, 2 * table->capacity),
                                .count = table->count};
    larger.slots = memory_map(larger.capacity * slot_size(&larger));
    if (!larger.slots)
        return false;
    for (const uint64_t *entry = NULL; (entry = fold_table_next(table, entry));)
        memcpy(table_find_free(&larger, entry[-1]), entry - 1, slot_size(table));
    fold_table_free(table);
    *table = larger;
    return true;
}

void *fold_table_insert(struct fold_table *table, struct fold_key key, size_t size)
{
    if (2 * table->count >= table->capacity && !table_grow(table, size))
        return NULL;
    uint64_t hash = fold_key_hash(key), *slot = table_find_free(table, hash);
    memset(slot, 0, slot_size(table));
    slot[0] = hash;
    table->count++;
    return memcpy(slot + 1, &key, sizeof key);
}

void fold_table_remove(struct fold_table *table, void *entry)
{
    uint64_t *hole = (uint64_t *)entry - 1, *slot;
    uint32_t index = *hole, distance = 1;
    while (fold_table_slot(table, index) != hole)
        index++;
    /* An entry moves into the hole unless its own place lies between the two. */
    for (index++; *(slot = fold_table_slot(table, index)); index++, distance++) {
        if (((index - *slot) & (table->capacity - 1)) >= distance) {
            memcpy(hole, slot, slot_size(table));
            hole = slot;
            distance = 0;
        }
    }
    *hole = 0;
    table->count--;
}

void *fold_table_next(const struct fold_table *table, const void *entry)
{
    if (table->count == 0)
        return NULL;
    size_t word = entry ? (const uint64_t *)entry - 1 - table->slots + table->slot_words : 0;
    for (; word < (size_t)table->capacity * table->slot_words; word += table->slot_words)
        if (table->slots[word])
            return table->slots + word + 1;
    return NULL;
}

void fold_table_clear(struct fold_table *table)
{
    for (uint32_t index = 0; table->count > 0 && index < table->capacity; index++)
        *fold_table_slot(table, index) = 0;
    table->count = 0;
}

void fold_table_free(struct fold_table *table)
{
    memory_unmap(table->slots, table->capacity * slot_size(table));
    *table = (struct fold_table){0};
}
