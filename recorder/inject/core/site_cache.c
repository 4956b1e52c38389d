#include "recorder/inject/core/site_cache.h"

#include <string.h>

void site_cache_clear(struct site_cache *cache)
{
    memset(cache->buckets, 0, sizeof cache->buckets);
    cache->arena_used = 0;
}

void site_cache_add(struct site_cache *cache, const struct region *region, void *const *frame,
                    const struct stack *stack, uint32_t site)
{
    if (!stack->witnessed)
        return;
    size_t witnesses_size = stack->witness_count * sizeof *stack->witnesses;
    size_t size = sizeof(struct site_entry) + witnesses_size;
    if (cache->arena_used + size > sizeof cache->arena)
        site_cache_clear(cache);

    struct site_entry **bucket = site_cache_bucket(cache, frame);
    struct site_entry *entry = (struct site_entry *)(cache->arena + cache->arena_used);
    *entry = (struct site_entry){*bucket, region, frame, frame[1], site, stack->witness_count};
    memcpy(entry->witnesses, stack->witnesses, witnesses_size);
    cache->arena_used += size;
    *bucket = entry;
}
