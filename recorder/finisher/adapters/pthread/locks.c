#include "recorder/finisher/adapters/pthread/locks.h"

#include "recorder/finisher/adapters/pthread/variables.h"

struct lock {
    uint32_t id;
    OTF2_StringRef name; /* undefined until the first acquisition */
    uint32_t order;      /* of the latest acquisition that is known */
    bool is_shared;
    const struct location *holder; /* whose recorded acquisition that is, until its release */
    GHashTable *paired_orders;     /* by location */
};

struct locks {
    const struct process *process;
    struct definitions *definitions;
    GHashTable *by_address;
    OTF2_AttributeList *attributes;
};

static void lock_free(void *data)
{
    struct lock *lock = data;
    g_clear_pointer(&lock->paired_orders, g_hash_table_unref);
    g_free(lock);
}

struct locks *locks_new(const struct process *process, struct definitions *definitions)
{
    struct locks *locks = g_new(struct locks, 1);
    *locks = (struct locks){process, definitions, g_hash_table_new_full(NULL, NULL, NULL, lock_free),
                            OTF2_AttributeList_New()};
    return locks;
}

void locks_free(struct locks *locks)
{
    g_hash_table_unref(locks->by_address);
    OTF2_AttributeList_Delete(locks->attributes);
    g_free(locks);
}

static struct lock *locks_find(struct locks *locks, uint64_t address)
{
    struct lock *lock = g_hash_table_lookup(locks->by_address, GSIZE_TO_POINTER(address));
    if (!lock) {
        lock = g_new(struct lock, 1);
        *lock = (struct lock){.id = g_hash_table_size(locks->by_address), .name = OTF2_UNDEFINED_STRING};
        g_hash_table_insert(locks->by_address, GSIZE_TO_POINTER(address), lock);
    }
    return lock;
}

static const char *context_name_caller(const struct context *call, struct definitions *definitions)
{
    return call && call->parent ? region_name(definitions, call->parent->region) : "an unknown function";
}

static OTF2_StringRef locks_name(struct locks *locks, uint64_t address, const struct context *call)
{
    g_autofree char *name = variable_name(locks->process, address);
    if (!name)
        name = g_strdup_printf("a lock taken in %s", context_name_caller(call, locks->definitions));
    return string_define(locks->definitions, name);
}

void locks_name_as(struct locks *locks, uint64_t address, const char *name)
{
    struct lock *lock = locks_find(locks, address);
    if (lock->name == OTF2_UNDEFINED_STRING)
        lock->name = string_define(locks->definitions, name);
}

/* Readers that follow each other share an order. */
static uint32_t lock_advance(struct lock *lock, bool shared)
{
    lock->order += !(shared && lock->is_shared);
    lock->is_shared = shared;
    return lock->order;
}

static uint32_t lock_acquire(struct lock *lock, const struct location *location, uint32_t flags)
{
    uint32_t order = lock_advance(lock, flags & JOURNAL_LOCK_SHARED);
    lock->holder = lock->is_shared ? NULL : location;
    if (flags & JOURNAL_LOCK_PAIRED) {
        if (!lock->paired_orders)
            lock->paired_orders = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(lock->paired_orders, (void *)location, GUINT_TO_POINTER(order));
    }
    return order;
}

static uint32_t lock_release(struct lock *lock, const struct location *location, uint32_t flags)
{
    if (flags & JOURNAL_LOCK_PAIRED) {
        /* A task may release on one thread what it acquired on another. */
        void *order;
        bool is_own = lock->paired_orders && g_hash_table_steal_extended(lock->paired_orders, location, NULL, &order);
        return is_own ? GPOINTER_TO_UINT(order) : lock->order;
    }
    /* Any other release than the known holder's reveals an acquisition that was not recorded. */
    bool shared = flags & JOURNAL_LOCK_SHARED;
    bool is_known = lock->holder == location && !shared;
    lock->holder = NULL;
    return is_known ? lock->order : lock_advance(lock, shared);
}

void locks_write(struct locks *locks, struct location *location, const struct journal_lock *record)
{
    struct lock *lock = locks_find(locks, record->address);
    if (record->head.kind == JOURNAL_LOCK_RELEASE) {
        OTF2_EvtWriter_ThreadReleaseLock(location->writer, NULL, location->time, record->head.detail, lock->id,
                                         lock_release(lock, location, record->flags));
        return;
    }
    if (lock->name == OTF2_UNDEFINED_STRING)
        lock->name = locks_name(locks, record->address, location->context);
    OTF2_AttributeList_AddStringRef(locks->attributes, ATTRIBUTE_LOCK, lock->name);
    OTF2_EvtWriter_ThreadAcquireLock(location->writer, locks->attributes, location->time, record->head.detail, lock->id,
                                     lock_acquire(lock, location, record->flags));
}
