#include "recorder/inject/adapters/samples/heap_blocks.h"

#include "recorder/inject/adapters/heap/allocator.h"
#include "recorder/inject/adapters/samples/data.h"
#include "recorder/inject/core/process.h"
#include "recorder/inject/support/lock.h"
#include "recorder/inject/support/own_stack.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

/* The first small blocks of each place are always tracked. Further ones take credit, which CPU time earns back. */
enum { BLOCKS_PER_PLACE = 16, CREDIT_MAX = 4096, NS_PER_CREDIT = 500000 };
/* A bucket is one cache line, which is all that `free` reads. Small blocks leave half of it to the large ones. */
enum { BUCKET_BITS = 14, BUCKET_SLOTS = 8 };

static struct heap_hooks *hooks;
static size_t large_size;
static _Alignas(64) _Atomic uintptr_t watched[1 << BUCKET_BITS][BUCKET_SLOTS];

static struct lock releases_lock;
static struct journal_buffer releases;

static size_t key_hash(uint64_t key, unsigned bits)
{
    return key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}

bool block_is_wanted(struct block_quota *quota, size_t size, uintptr_t place)
{
    if (size == 0 || size >= large_size)
        return size > 0;
    uint8_t *count = &quota->counts[key_hash(place + ((uint64_t)__builtin_clzl(size) << 20), QUOTA_PLACE_BITS)];
    if (*count < BLOCKS_PER_PLACE)
        ++*count;
    else if (quota->credit_used < CREDIT_MAX)
        quota->credit_used++;
    else
        return false;
    return true;
}

void block_quota_refill(struct block_quota *quota, uint64_t period_ns)
{
    quota->credit_used = MAX(0, quota->credit_used - (int)(period_ns / NS_PER_CREDIT));
}

bool block_watch(uintptr_t address, size_t size)
{
    _Atomic uintptr_t *bucket = watched[key_hash(address, BUCKET_BITS)];
    for (unsigned i = 0; i < (size >= large_size ? BUCKET_SLOTS : BUCKET_SLOTS / 2); i++) {
        uintptr_t present = 0;
        if (atomic_compare_exchange_strong(&bucket[i], &present, address) || present == address)
            return true;
    }
    return false;
}

static void release_journal(void *address)
{
    struct journal_name name = {JOURNAL_SAMPLES_SUFFIX, true, .number = JOURNAL_RELEASES_THREAD};
    lock_acquire(&releases_lock);
    int error = releases.mapping ? 0 : buffer_open(&releases, name, BUFFER_SMALL);
    struct journal_block record = {
        .head.kind = JOURNAL_RELEASE, .time = clock_read(process_clock), .address = (uintptr_t)address};
    samples_append(&releases, &record, sizeof record);
    lock_release(&releases_lock);
    if (error)
        process_stop("create the journal of heap blocks", error);
}

static void block_release(uintptr_t address)
{
    _Atomic uintptr_t *bucket = watched[key_hash(address, BUCKET_BITS)];
    for (unsigned i = 0; i < BUCKET_SLOTS; i++) {
        if (atomic_load_explicit(&bucket[i], memory_order_relaxed) == address) {
            atomic_store_explicit(&bucket[i], 0, memory_order_relaxed);
            if (process_recording)
                own_stack_run(release_journal, (void *)address);
        }
    }
}

/* The file of releases stays the parent's. */
static void blocks_leave_to_parent(void)
{
    hooks->allocated = NULL;
    hooks->releasing = NULL;
}

static void probe_release(uintptr_t address)
{
    (void)address;
    hooks->releasing = block_release;
}

void blocks_load(size_t threshold, void (*allocated)(uintptr_t address, size_t size, uintptr_t place))
{
    hooks = dlsym(RTLD_DEFAULT, HEAP_HOOKS_SYMBOL);
    if (!hooks) {
        dlerror();
        return;
    }
    large_size = threshold;
    pthread_atfork(NULL, NULL, blocks_leave_to_parent);
    /* If another `free` comes before ours, blocks would seem to live for ever, and give their names to later ones. */
    hooks->releasing = probe_release;
    void (*volatile release)(void *) = free;
    release(malloc(1));
    if (hooks->releasing == block_release)
        hooks->allocated = allocated;
    else
        hooks->releasing = NULL;
}
