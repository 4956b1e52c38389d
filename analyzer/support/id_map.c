#include "analyzer/support/id_map.h"

#include <string.h>

#include "analyzer/support/array.h"

static void id_map_grow(struct id_map *map)
{
    struct id_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->slots = array_resize(NULL, 0, map->capacity, sizeof *map->slots);
    memset(map->slots, 0xff, map->capacity * sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value != NONE)
            *id_map_find(map, old.slots[i].key) = old.slots[i];
    id_map_free(&old);
}

uint32_t id_map_put(struct id_map *map, uint64_t key, uint32_t value)
{
    /* A collision costs a mispredicted branch, which is worth avoiding while that takes little room. */
    enum { SMALL = 128 };
    if ((map->capacity < SMALL ? 4 : 2) * map->count >= map->capacity)
        id_map_grow(map);
    struct id_slot *slot = id_map_find(map, key);
    uint32_t replaced = slot->value;
    map->count += replaced == NONE;
    *slot = (struct id_slot){key, value};
    return replaced;
}

uint32_t id_map_take(struct id_map *map, uint64_t key)
{
    if (!map->count)
        return NONE;
    size_t mask = map->capacity - 1, hole = id_map_find(map, key) - map->slots;
    uint32_t value = map->slots[hole].value;
    if (value == NONE)
        return NONE;
    /* Close the hole with later entries that were displaced past it, so that probing needs no tombstones. */
    for (size_t i = (hole + 1) & mask; map->slots[i].value != NONE; i = (i + 1) & mask) {
        if (((i - id_map_home(map, map->slots[i].key)) & mask) >= ((i - hole) & mask)) {
            map->slots[hole] = map->slots[i];
            hole = i;
        }
    }
    map->slots[hole].value = NONE;
    map->count--;
    return value;
}

void id_map_free(struct id_map *map)
{
    array_resize(map->slots, map->capacity, 0, sizeof *map->slots);
    *map = (struct id_map){0};
}
