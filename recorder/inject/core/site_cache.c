#include "recorder/inject/core/site_cache.h"

#include "recorder/inject/python/frames.h"
#include "recorder/inject/support/memory.h"

#include <string.h>

/* Each block has a bucket for so many of its bytes, and is four times as large as the one before. */
enum { FIRST_SIZE_BITS = 15, LAST_SIZE_BITS = 23, GROWTH_BITS = 2, BYTES_PER_BUCKET_BITS = 6 };

static size_t cache_bucket_count(const struct site_cache *cache)
{
    return (size_t)1 << (64 - cache->hash_shift);
}

static void block_empty(struct site_cache *cache)
{
    cache->block->used = sizeof *cache->block + cache_bucket_count(cache) * sizeof *cache->block->buckets;
}

static bool cache_add_block(struct site_cache *cache, unsigned size_bits)
{
    struct site_block *block = memory_map((size_t)1 << size_bits);
    if (!block)
        return false;
    *block = (struct site_block){.earlier = cache->block, .size = (size_t)1 << size_bits};
    *cache = (struct site_cache){block, 64 - (size_bits - BYTES_PER_BUCKET_BITS)};
    block_empty(cache);
    return true;
}

static void blocks_unmap(struct site_block *block)
{
    for (struct site_block *earlier; block; block = earlier) {
        earlier = block->earlier;
        memory_unmap(block, block->size);
    }
}

bool site_cache_open(struct site_cache *cache)
{
    *cache = (struct site_cache){0};
    return cache_add_block(cache, FIRST_SIZE_BITS);
}

void site_cache_close(struct site_cache *cache)
{
    blocks_unmap(cache->block);
}

void site_cache_clear(struct site_cache *cache)
{
    blocks_unmap(cache->block->earlier);
    cache->block->earlier = NULL;
    memset(cache->block->buckets, 0, cache_bucket_count(cache) * sizeof *cache->block->buckets);
    block_empty(cache);
}

static void cache_link(struct site_cache *cache, struct site_entry *entry)
{
    struct site_entry **bucket = site_cache_bucket(cache, entry->key);
    entry->next = *bucket;
    *bucket = entry;
}

/* The entries stay where they are, for their keys point into each other. */
static bool cache_grow(struct site_cache *cache)
{
    struct site_cache old = *cache;
    unsigned size_bits = __builtin_ctzl(old.block->size) + GROWTH_BITS;
    if (size_bits > LAST_SIZE_BITS || memory_is_scarce() || !cache_add_block(cache, size_bits))
        return false;
    for (size_t i = 0; i < cache_bucket_count(&old); i++) {
        for (struct site_entry *entry = old.block->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            cache_link(cache, entry);
        }
    }
    return true;
}

static bool stack_checks_start_alike(const struct stack_checks *checks, unsigned from, const struct site_entry *entry,
                                     unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (from + i >= checks->count || checks->items[from + i].slot != entry->checks[i].slot)
            return false;
    return true;
}

static uintptr_t check_read(const struct stack_check *check)
{
    return check->slot == &python_path_word ? python_path_hash() : *check->slot;
}

void site_cache_add(struct site_cache *cache, const void *subject, void *const *frame,
                    const struct stack_checks *checks, uint32_t site)
{
    if (!checks->suffice)
        return;
    size_t size_max = sizeof(struct site_entry) + checks->count * sizeof *checks->items;
    if (cache->block->used + size_max > cache->block->size && !cache_grow(cache))
        site_cache_clear(cache);

    /* What a look-up has tested on its way to the new entry need not be tested again. */
    struct site_key key = {subject, frame, (uintptr_t)frame[1]};
    unsigned tested = 0;
    for (const struct site_entry *entry; (entry = site_cache_select(cache, key));) {
        const struct stack_check *failed = site_entry_test(entry);
        if (!failed)
            return;
        uintptr_t word = check_read(failed);
        if (word == failed->value)
            return;
        unsigned count = failed - entry->checks + 1;
        tested += stack_checks_start_alike(checks, tested, entry, count) ? count : 0;
        key = (struct site_key){subject, failed, word};
    }

    struct site_entry *entry = (struct site_entry *)((char *)cache->block + cache->block->used);
    *entry = (struct site_entry){.key = key, .site = site, .check_count = checks->count - tested};
    memcpy(entry->checks, checks->items + tested, entry->check_count * sizeof *entry->checks);
    cache->block->used += size_max - tested * sizeof *entry->checks;
    cache_link(cache, entry);
}

bool site_cache_find_python(const struct site_cache *cache, const void *subject, void *const *frame, uint32_t *site)
{
    struct site_key key = {subject, frame, (uintptr_t)frame[1]};
    for (const struct site_entry *entry; (entry = site_cache_select(cache, key));) {
        const struct stack_check *failed = site_entry_test(entry);
        uintptr_t word = failed ? check_read(failed) : 0;
        if (!failed || word == failed->value) {
            *site = entry->site;
            return true;
        }
        key = (struct site_key){subject, failed, word};
    }
    return false;
}
