/* A hash map from 64-bit keys to 32-bit indices, for look-ups that happen once per event. All zero is an empty map. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define NONE UINT32_MAX

struct id_slot {
    uint64_t key;
    uint32_t value; /* NONE in a free slot. */
};

struct id_map {
    struct id_slot *slots;
    size_t capacity; /* A power of two. */
    size_t count;
};

static inline uint64_t id_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* The product's highest bits keep consecutive keys apart. */
static inline size_t id_map_home(const struct id_map *map, uint64_t key)
{
    return (unsigned __int128)((key ^ key >> 29) * UINT64_C(0x9e3779b97f4a7c15)) * map->capacity >> 64;
}

/* The slot that holds the key, or the free one where it belongs. The map must have slots. */
static inline struct id_slot *id_map_find(const struct id_map *map, uint64_t key)
{
    size_t i = id_map_home(map, key);
    while (map->slots[i].value != NONE && map->slots[i].key != key)
        i = (i + 1) & (map->capacity - 1);
    return &map->slots[i];
}

/* NONE if the key is absent. */
static inline uint32_t id_map_get(const struct id_map *map, uint64_t key)
{
    return map->count ? id_map_find(map, key)->value : NONE;
}

/* Returns the value that it replaced, or NONE. `value` must not be NONE. */
uint32_t id_map_put(struct id_map *map, uint64_t key, uint32_t value);

/* Numbers the keys from 0 as they first come. */
static inline uint32_t id_map_number(struct id_map *map, uint64_t key)
{
    uint32_t number = id_map_get(map, key);
    if (number == NONE)
        id_map_put(map, key, number = map->count);
    return number;
}

/* The key's item in an array that the map numbers. A key that is new gets a last item with these initialisers. */
#define array_find_or_add(array, map, key, ...)                              \
    __extension__({                                                          \
        uint32_t number_ = id_map_number(map, key);                          \
        if (number_ == (array)->count)                                       \
            *array_push(array) = (__typeof__(*(array)->items)){__VA_ARGS__}; \
        &(array)->items[number_];                                            \
    })

/* How often the key was counted before. */
static inline uint32_t id_map_count(struct id_map *map, uint64_t key)
{
    uint32_t count = id_map_get(map, key) + 1;
    id_map_put(map, key, count);
    return count;
}

/* Removes the key and returns its value, or NONE. */
uint32_t id_map_take(struct id_map *map, uint64_t key);

void id_map_free(struct id_map *map);
