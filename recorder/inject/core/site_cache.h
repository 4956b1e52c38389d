/*
 * One thread's memory of the stacks that it has unwound. A return address and a stack pointer do not identify a call
 * path, so they only select the first entry, which is taken if all of its checks hold. Where one does not, that
 * check and the word in its place select the next entry. So a look-up reads each word once, however many paths are
 * alike. It changes nothing, and is safe in a signal handler.
 */
#pragma once

#include "recorder/inject/unwind/cursor.h"

#include <stddef.h>

struct site_key {
    const void *subject; /* what is called */
    const void *place;   /* the wrapper's frame, or the check that did not hold */
    uintptr_t word;      /* the return address, or what was in the check's place */
};

struct site_entry {
    struct site_entry *next;
    struct site_key key;
    uint32_t site;
    uint32_t check_count;
    struct stack_check checks[];
};

/* A mapping that has this header, the buckets, and room for entries. */
struct site_block {
    struct site_block *earlier;
    size_t size, used;
    struct site_entry *buckets[];
};

/* It grows up to a limit, and then starts afresh. */
struct site_cache {
    struct site_block *block;
    unsigned hash_shift;
};

/* Returns false if there is no memory. */
bool site_cache_open(struct site_cache *cache);
void site_cache_close(struct site_cache *cache);
void site_cache_clear(struct site_cache *cache);
void site_cache_add(struct site_cache *cache, const void *subject, void *const *frame,
                    const struct stack_checks *checks, uint32_t site);

static inline struct site_entry **site_cache_bucket(const struct site_cache *cache, struct site_key key)
{
    uint64_t hash = (key.word ^ (uintptr_t)key.place << 16) * UINT64_C(0x9e3779b97f4a7c15);
    return &cache->block->buckets[hash >> cache->hash_shift];
}

static inline const struct site_entry *site_cache_select(const struct site_cache *cache, struct site_key key)
{
    const struct site_entry *entry = *site_cache_bucket(cache, key);
    while (entry && (entry->key.word != key.word || entry->key.place != key.place || entry->key.subject != key.subject))
        entry = entry->next;
    return entry;
}

/* The first check that does not hold, or NULL. */
static inline const struct stack_check *site_entry_test(const struct site_entry *entry)
{
    for (const struct stack_check *check = entry->checks, *end = check + entry->check_count; check < end; check++)
        if (*check->slot != check->value)
            return check;
    return NULL;
}

/* Like the next, for a path through Python. Its last check is of a hash, which is only worked out at that point. */
bool site_cache_find_python(const struct site_cache *cache, const void *subject, void *const *frame, uint32_t *site);

static inline bool site_cache_find(const struct site_cache *cache, const void *subject, void *const *frame,
                                   uint32_t *site)
{
    struct site_key key = {subject, frame, (uintptr_t)frame[1]};
    for (const struct site_entry *entry; (entry = site_cache_select(cache, key));) {
        const struct stack_check *failed = site_entry_test(entry);
        if (__builtin_expect(!failed, 1)) {
            *site = entry->site;
            return true;
        }
        key = (struct site_key){subject, failed, *failed->slot};
    }
    return false;
}
