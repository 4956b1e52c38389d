/* Communicators, windows and files, and the counts on them. */
#include "common/channel_sum.h"
#include "recorder/inject/fold/mpi/state.h"

struct entry {
    struct fold_key key;
    struct item *item;
};

static struct entry *entry_get(struct mpi_fold *mpi, struct fold_table *table, struct fold_key key)
{
    return fold_table_get(mpi->fold, table, key, sizeof(struct entry));
}

static struct fold_key object_key(enum journal_object_kind kind, uint64_t handle)
{
    return (struct fold_key){handle, kind, 0};
}

/* ---- Counts ---- */

static struct fold_key count_key(const struct item *object, enum journal_count_kind kind, int32_t peer, int32_t tag,
                                 uint64_t sum)
{
    uint64_t rest = kind <= JOURNAL_COUNT_RECEIVES    ? tag_class(tag)
                    : kind == JOURNAL_COUNT_CREATIONS ? sum << 32 | (uint32_t)tag
                                                      : 0;
    return (struct fold_key){(uintptr_t)object, (uint64_t)(uint32_t)peer << 8 | kind, rest};
}

static struct item *count_new(struct mpi_fold *mpi, struct item *object, enum journal_count_kind kind, int32_t peer,
                              int32_t tag, uint64_t time)
{
    struct item *item = item_new(mpi);
    item->count =
        (struct journal_gap_count){journal_head_make((enum journal_kind)JOURNAL_GAP_COUNT, kind, sizeof item->count),
                                   .peer = peer, .time = time, .tag = tag};
    item->object = object;
    item_list(mpi, item);
    if (object && item->next) {
        item->count.handle = object->made.handle;
        item->sibling = object->counts;
        object->counts = item;
    }
    return item;
}

static inline struct item *count_find(struct mpi_fold *mpi, struct item *object, enum journal_count_kind kind,
                                      int32_t peer, int32_t tag, uint64_t sum, uint64_t time)
{
    struct entry *entry = entry_get(mpi, &mpi->counts, count_key(object, kind, peer, tag, sum));
    if (__builtin_expect(!entry->item, 0)) {
        entry->item = count_new(mpi, object, kind, peer, tag, time);
        entry->item->count.sum = kind == JOURNAL_COUNT_CREATIONS ? sum : 0;
    }
    if (time > entry->item->count.until)
        entry->item->count.until = time;
    return entry->item;
}

/* The archive does not describe a communicator that reaches into another world. */
static bool object_is_counted(const struct item *object)
{
    return !object || !object->is_known || object->made.group || object->made.head.detail != JOURNAL_OBJECT_COMM;
}

void count_add(struct mpi_fold *mpi, struct item *object, enum journal_count_kind kind, int32_t peer, uint64_t time)
{
    if (mpi_in_gap(mpi) && object_is_counted(object))
        count_find(mpi, object, kind, peer, 0, 0, time)->count.count++;
}

struct journal_gap_count *count_message(struct mpi_fold *mpi, struct item *comm, enum journal_count_kind kind,
                                        int32_t peer, int32_t tag, int number, uint64_t time)
{
    if (!mpi_in_gap(mpi) || !object_is_counted(comm))
        return NULL;
    struct journal_gap_count *count = &count_find(mpi, comm, kind, peer, tag, 0, time)->count;
    count->count += number;
    count->sum += number * tag_hash(tag);
    count->tag = tag;
    return count;
}

void count_lock(struct mpi_fold *mpi, struct item *window, int32_t target, enum journal_window_action action,
                uint64_t time)
{
    if (!mpi_in_gap(mpi))
        return;
    bool unlocks = action == JOURNAL_WINDOW_UNLOCK;
    const struct entry *lock = fold_table_find(&mpi->counts, count_key(window, JOURNAL_COUNT_LOCK, target, 0, 0));
    if (unlocks && lock && lock->item->count.count > 0) {
        lock->item->count.count = 0;
        return;
    }
    struct item *item =
        count_find(mpi, window, unlocks ? JOURNAL_COUNT_UNLOCK : JOURNAL_COUNT_LOCK, target, 0, 0, time);
    item->count.count = 1;
    item->count.tag = action;
}

/* ---- Objects ---- */

/* A listed object refers to itself. */
static bool object_is_unused(const struct item *object)
{
    return object->is_over && object->references == (object->next != NULL);
}

/* Its whole life lay in the gap, so no other record of this thread can depend on it. */
static void object_drop(struct mpi_fold *mpi, struct item *object)
{
    uint64_t arrivals = 0;
    mpi->routed_sums = NULL;
    for (struct item *item; (item = object->counts); item_free(mpi, item)) {
        object->counts = item->sibling;
        const struct journal_gap_count *count = &item->count;
        uint8_t kind = count->head.detail;
        if (kind == JOURNAL_COUNT_WINDOW_COLLECTIVES || kind == JOURNAL_COUNT_FENCES ||
            kind == JOURNAL_COUNT_FILE_COLLECTIVES)
            arrivals += count->count;
        void *entry = fold_table_find(&mpi->counts, count_key(object, kind, count->peer, count->tag, count->sum));
        if (entry)
            fold_table_remove(&mpi->counts, entry);
    }
    struct item *parent = object->object;
    if (arrivals > 0 && mpi_in_gap(mpi))
        count_find(mpi, parent, JOURNAL_COUNT_ARRIVALS, 0, 0, 0, object->made.time)->count.count += arrivals;
    item_free(mpi, object);
    object_unreference(mpi, parent);
}

void object_settle(struct mpi_fold *mpi, struct item *object)
{
    if (mpi->fold->error || !object_is_unused(object))
        return;
    if (object->next)
        object_drop(mpi, object);
    else if (!object->counts)
        item_free(mpi, object);
}

void object_forget_count(struct mpi_fold *mpi, struct item *object)
{
    object->counts = object->counts->sibling;
    if (!object->next)
        object_settle(mpi, object);
}

static void object_end(struct mpi_fold *mpi, struct item *object)
{
    object->is_over = true;
    mpi->last_object = NULL;
    object_settle(mpi, object);
}

struct item *object_look_up(struct mpi_fold *mpi, enum journal_object_kind kind, uint64_t handle)
{
    struct entry *entry = entry_get(mpi, &mpi->objects, object_key(kind, handle));
    if (!entry->item) {
        entry->item = item_new(mpi);
        entry->item->made = (struct journal_gap_object){{JOURNAL_GAP_OBJECT, kind, 0}, .handle = handle};
    }
    return mpi->last_object = entry->item;
}

struct item *object_add(struct mpi_fold *mpi, const struct journal_gap_object *record)
{
    struct item *object = item_new(mpi);
    object->made = *record;
    object->made.head = journal_head_make((enum journal_kind)JOURNAL_GAP_OBJECT, record->head.detail, sizeof *record);
    object->is_known = true;
    item_list(mpi, object);
    if (object->next) {
        object->object = object_find(mpi, JOURNAL_OBJECT_COMM, record->parent);
        object->object->references++;
        object->references++;
    }
    struct entry *entry = entry_get(mpi, &mpi->objects, object_key(record->head.detail, record->handle));
    struct item *replaced = entry->item;
    entry->item = object;
    if (replaced)
        object_end(mpi, replaced);
    return object;
}

static struct item *creations_find(struct mpi_fold *mpi, const struct journal_gap_object *record)
{
    return count_find(mpi, object_find(mpi, JOURNAL_OBJECT_COMM, record->parent),
                      JOURNAL_COUNT_CREATIONS + record->head.detail, (int32_t)record->group, record->tag,
                      record->remote_group, record->time);
}

struct item *object_create(struct mpi_fold *mpi, struct journal_gap_object record)
{
    if (mpi_in_gap(mpi))
        record.index = creations_find(mpi, &record)->count.count++;
    return object_add(mpi, &record);
}

void object_release(struct mpi_fold *mpi, struct item *object, uint64_t time)
{
    enum journal_object_kind kind = object->made.head.detail;
    if (mpi_in_gap(mpi) && (object->is_known || foreign_fits(mpi)))
        count_new(mpi, object, JOURNAL_COUNT_RELEASE, 0, kind, time)->count.count = 1;
    /* Another thread's stays, or each one that got its handle would have counts of its own. */
    if (!object->is_known)
        return;
    void *entry = fold_table_find(&mpi->objects, object_key(kind, object->made.handle));
    if (entry)
        fold_table_remove(&mpi->objects, entry);
    object_end(mpi, object);
}

/* ---- Merging ---- */

/* The `references` of a count of creations: how many it had before the input's present gap. */
void object_merge(struct mpi_fold *mpi, const struct journal_gap_object *record)
{
    if (record->head.detail > JOURNAL_OBJECT_FILE)
        return;
    struct journal_gap_object renumbered = *record;
    struct item *creations = creations_find(mpi, record);
    renumbered.index += creations->references;
    object_add(mpi, &renumbered);
}

void count_merge(struct mpi_fold *mpi, const struct journal_gap_count *record)
{
    enum journal_count_kind kind = record->head.detail;
    enum journal_object_kind on = kind == JOURNAL_COUNT_RELEASE            ? (enum journal_object_kind)(record->tag & 3)
                                  : kind == JOURNAL_COUNT_FILE_COLLECTIVES ? JOURNAL_OBJECT_FILE
                                  : kind > JOURNAL_COUNT_FILES             ? JOURNAL_OBJECT_WINDOW
                                                                           : JOURNAL_OBJECT_COMM;
    struct item *object = kind <= JOURNAL_COUNT_RELEASE ? object_find(mpi, on, record->handle) : NULL;
    if (kind == JOURNAL_COUNT_COMPACT_COMM) {
        mpi->compact_comm = record->handle;
        mpi->has_new_compact_comm = true;
    } else if (kind == JOURNAL_COUNT_RELEASE) {
        object_release(mpi, object, record->time);
    } else if (kind == JOURNAL_COUNT_LOCK || kind == JOURNAL_COUNT_UNLOCK) {
        count_lock(mpi, object, record->peer, record->tag, record->time);
    } else {
        struct item *item = count_find(mpi, object, kind, record->peer, record->tag, record->sum, record->time);
        item->references = item->count.count;
        item->count.count += record->count;
        item->count.sum += kind == JOURNAL_COUNT_CREATIONS ? 0 : record->sum;
        item->count.tag = record->tag;
        item->count.until = record->until;
    }
}
