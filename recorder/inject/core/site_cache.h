/*
 * One thread's memory of the stacks that it has unwound. A return address and a stack pointer do not identify a call
 * path, so they only select the candidates; a candidate is taken if all of its witnesses hold.
 */
#pragma once

#include "recorder/inject/core/adapter.h"
#include "recorder/inject/core/unwinder.h"

enum { SITE_CACHE_BUCKET_BITS = 11, SITE_CACHE_ARENA_SIZE = 2 << 20 };

struct site_entry {
    struct site_entry *next;
    const struct region *region;
    void *const *frame;
    const void *return_address;
    uint32_t site;
    uint32_t witness_count;
    struct stack_witness witnesses[];
};

/* All zeros is an empty cache. When the arena is full, the cache starts afresh. */
struct site_cache {
    size_t arena_used;
    struct site_entry *buckets[1 << SITE_CACHE_BUCKET_BITS];
    _Alignas(struct site_entry) char arena[SITE_CACHE_ARENA_SIZE];
};

void site_cache_clear(struct site_cache *cache);
void site_cache_add(struct site_cache *cache, const struct region *region, void *const *frame,
                    const struct stack *stack, uint32_t site);

static inline struct site_entry **site_cache_bucket(struct site_cache *cache, void *const *frame)
{
    uint64_t key = (uintptr_t)frame[1] ^ ((uintptr_t)frame << 16);
    return &cache->buckets[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SITE_CACHE_BUCKET_BITS)];
}

static inline bool site_entry_matches(const struct site_entry *entry, const struct region *region, void *const *frame)
{
    if (entry->frame != frame || entry->return_address != frame[1] || entry->region != region)
        return false;
    for (uint32_t i = 0; i < entry->witness_count; i++)
        if (*entry->witnesses[i].slot != entry->witnesses[i].value)
            return false;
    return true;
}

static inline bool site_cache_find(struct site_cache *cache, const struct region *region, void *const *frame,
                                   uint32_t *site)
{
    struct site_entry **bucket = site_cache_bucket(cache, frame);
    for (struct site_entry **link = bucket, *entry; (entry = *link); link = &entry->next) {
        if (!site_entry_matches(entry, region, frame))
            continue;
        if (link != bucket) {
            *link = entry->next;
            entry->next = *bucket;
            *bucket = entry;
        }
        *site = entry->site;
        return true;
    }
    return false;
}
