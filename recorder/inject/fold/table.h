/* The fold's containers. All zeros is an empty one. Their memory is mapped, and they move as they grow. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct fold_array {
    char *bytes;
    size_t size, capacity;
};

/* Returns `size` further bytes, which are not cleared, or NULL without memory. */
void *fold_array_grow(struct fold_array *array, size_t size);
void fold_array_free(struct fold_array *array);

/* Every entry of a table starts with its key. */
struct fold_key {
    uint64_t a, b, c;
};

struct fold_table {
    uint64_t *slots; /* each is a hash, which is 0 if it is free, and an entry */
    uint32_t slot_words;
    uint32_t capacity, count;
};

static inline uint64_t fold_key_hash(struct fold_key key)
{
    uint64_t hash = key.a * 0x9e3779b97f4a7c15 + key.b * 0xc2b2ae3d27d4eb4f + key.c * 0xd6e8feb86659fd93;
    return hash >> 32 | UINT64_C(1) << 32;
}

static inline uint64_t *fold_table_slot(const struct fold_table *table, uint64_t index)
{
    return table->slots + (index & (table->capacity - 1)) * table->slot_words;
}

/* NULL if there is none. */
static inline void *fold_table_find(const struct fold_table *table, struct fold_key key)
{
    if (table->count == 0)
        return NULL;
    uint64_t *slot;
    for (uint64_t index = fold_key_hash(key); *(slot = fold_table_slot(table, index)); index++)
        if (slot[1] == key.a && slot[2] == key.b && slot[3] == key.c)
            return slot + 1;
    return NULL;
}

/* The key must be new, and `size` always the same. The rest of the entry is zeros. NULL without memory. */
void *fold_table_insert(struct fold_table *table, struct fold_key key, size_t size);
/* Other entries may move, so not while the table is walked. */
void fold_table_remove(struct fold_table *table, void *entry);
/* The entry after this one, or after NULL the first. NULL at the end. */
void *fold_table_next(const struct fold_table *table, const void *entry);
void fold_table_clear(struct fold_table *table);
void fold_table_free(struct fold_table *table);
