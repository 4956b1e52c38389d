#include "recorder/finisher/clocks/sync_points.h"

#include <stdatomic.h>

enum { SAMPLE_MAX = 4096 };

struct sync_point {
    uint64_t key; /* first, for g_int64_hash */
    struct sync_point_times times;
};

struct sample {
    GMutex lock;
    _Atomic uint64_t key_limit; /* it has all synchronisation points with a key up to this */
    GHashTable *sync_points;
};

struct sync_points {
    uint32_t host_count;
    struct sample samples[];
};

static GHashTable *table_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

static void table_merge(GHashTable *table, struct sync_point sync_point)
{
    struct sync_point *known = g_hash_table_lookup(table, &sync_point);
    if (known) {
        known->times.last_enter = MAX(known->times.last_enter, sync_point.times.last_enter);
        known->times.first_leave = MIN(known->times.first_leave, sync_point.times.first_leave);
    } else {
        g_hash_table_add(table, g_memdup2(&sync_point, sizeof sync_point));
    }
}

struct sync_points *sync_points_new(uint32_t host_count)
{
    struct sync_points *sync_points = g_malloc0(sizeof *sync_points + host_count * sizeof *sync_points->samples);
    sync_points->host_count = host_count;
    for (struct sample *sample = sync_points->samples; sample < sync_points->samples + host_count; sample++) {
        g_mutex_init(&sample->lock);
        sample->key_limit = UINT64_MAX;
        sample->sync_points = table_new();
    }
    return sync_points;
}

void sync_points_free(struct sync_points *sync_points)
{
    for (uint32_t host = 0; host < sync_points->host_count; host++) {
        g_mutex_clear(&sync_points->samples[host].lock);
        g_hash_table_unref(sync_points->samples[host].sync_points);
    }
    g_free(sync_points);
}

static gboolean sync_point_is_dropped(void *sync_point, void *unused, void *sample)
{
    (void)unused;
    return ((const struct sync_point *)sync_point)->key > ((struct sample *)sample)->key_limit;
}

static void sample_narrow(struct sample *sample, uint64_t key_limit)
{
    sample->key_limit = key_limit;
    g_hash_table_foreach_remove(sample->sync_points, sync_point_is_dropped, sample);
}

static void sample_add(struct sample *sample, struct sync_point sync_point)
{
    if (sync_point.key > sample->key_limit)
        return;
    g_mutex_lock(&sample->lock);
    if (sync_point.key <= sample->key_limit)
        table_merge(sample->sync_points, sync_point);
    while (g_hash_table_size(sample->sync_points) > SAMPLE_MAX)
        sample_narrow(sample, sample->key_limit / 2);
    g_mutex_unlock(&sample->lock);
}

void sync_points_add(struct sync_points *sync_points, uint32_t host, uint64_t comm, uint32_t ordinal,
                     struct sync_point_times times)
{
    /* An odd factor keeps keys distinct, and 2^64 over the golden ratio spreads the sample evenly over the run. */
    struct sync_point sync_point = {((comm << 32 | comm >> 32) + ordinal) * UINT64_C(0x9e3779b97f4a7c15), times};
    sample_add(&sync_points->samples[host], sync_point);
}

void sync_points_pack(const struct sync_points *sync_points, struct pack_buffer *buffer)
{
    for (const struct sample *sample = sync_points->samples; sample < sync_points->samples + sync_points->host_count;
         sample++) {
        pack_buffer_put_number(buffer, sample->key_limit);
        pack_buffer_put_number(buffer, g_hash_table_size(sample->sync_points));
        GHashTableIter iterator;
        g_hash_table_iter_init(&iterator, sample->sync_points);
        for (struct sync_point *sync_point; g_hash_table_iter_next(&iterator, (void **)&sync_point, NULL);)
            pack_buffer_put(buffer, sync_point, sizeof *sync_point);
    }
}

void sync_points_unpack(struct sync_points *sync_points, struct pack_buffer *buffer)
{
    for (struct sample *sample = sync_points->samples; sample < sync_points->samples + sync_points->host_count;
         sample++) {
        uint64_t key_limit = pack_buffer_take_number(buffer);
        if (key_limit < sample->key_limit)
            sample_narrow(sample, key_limit);
        for (uint64_t left = pack_buffer_take_number(buffer); left > 0; left--)
            sample_add(sample, *(const struct sync_point *)pack_buffer_take(buffer, NULL));
    }
}

/* Returns false if the host has no synchronisation point in common with the reference. */
static bool sample_fit(const struct sample *sample, GHashTable *reference, struct skew *skew)
{
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(struct sync_point_pair));
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, sample->sync_points);
    for (struct sync_point *own; g_hash_table_iter_next(&iterator, (void **)&own, NULL);) {
        const struct sync_point *other = g_hash_table_lookup(reference, own);
        if (other)
            g_array_append_vals(pairs, &(struct sync_point_pair){own->times, other->times}, 1);
    }
    *skew = skew_fit((const struct sync_point_pair *)pairs->data, pairs->len);
    return pairs->len > 0;
}

static void sample_join(const struct sample *sample, const struct skew *skew, GHashTable *reference)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, sample->sync_points);
    for (struct sync_point *own; g_hash_table_iter_next(&iterator, (void **)&own, NULL);) {
        struct sync_point corrected = *own;
        corrected.times.last_enter += skew_at(skew, own->times.last_enter);
        corrected.times.first_leave += skew_at(skew, own->times.first_leave);
        table_merge(reference, corrected);
    }
}

/* Each host is fitted to all that were fitted before it, so that it agrees with those too. */
struct skew *sync_points_fit(const struct sync_points *sync_points)
{
    struct skew *skews = g_new0(struct skew, sync_points->host_count);
    g_autofree bool *is_fitted = g_new0(bool, sync_points->host_count);
    g_autoptr(GHashTable) reference = table_new();
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (uint32_t host = 0; host < sync_points->host_count; host++) {
            const struct sample *sample = &sync_points->samples[host];
            if (is_fitted[host] || !(sample_fit(sample, reference, &skews[host]) || host == 0))
                continue;
            sample_join(sample, &skews[host], reference);
            is_fitted[host] = has_grown = true;
        }
    }
    return skews;
}
