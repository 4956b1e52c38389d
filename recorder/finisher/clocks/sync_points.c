#include "recorder/finisher/clocks/sync_points.h"

#include <stdatomic.h>

enum { SAMPLE_MAX = 4096 };

struct meeting {
    uint64_t key; /* first, for g_int64_hash */
    struct meeting_times times;
};

struct sample {
    GMutex lock;
    _Atomic uint64_t key_limit; /* it has all meetings with a key up to this */
    GHashTable *meetings;
};

struct meetings {
    uint32_t host_count;
    struct sample samples[];
};

static GHashTable *table_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

static void table_merge(GHashTable *table, struct meeting meeting)
{
    struct meeting *known = g_hash_table_lookup(table, &meeting);
    if (known) {
        known->times.last_enter = MAX(known->times.last_enter, meeting.times.last_enter);
        known->times.first_leave = MIN(known->times.first_leave, meeting.times.first_leave);
    } else {
        g_hash_table_add(table, g_memdup2(&meeting, sizeof meeting));
    }
}

struct meetings *meetings_new(uint32_t host_count)
{
    struct meetings *meetings = g_malloc0(sizeof *meetings + host_count * sizeof *meetings->samples);
    meetings->host_count = host_count;
    for (struct sample *sample = meetings->samples; sample < meetings->samples + host_count; sample++) {
        g_mutex_init(&sample->lock);
        sample->key_limit = UINT64_MAX;
        sample->meetings = table_new();
    }
    return meetings;
}

void meetings_free(struct meetings *meetings)
{
    for (uint32_t host = 0; host < meetings->host_count; host++) {
        g_mutex_clear(&meetings->samples[host].lock);
        g_hash_table_unref(meetings->samples[host].meetings);
    }
    g_free(meetings);
}

static gboolean meeting_is_dropped(void *meeting, void *unused, void *sample)
{
    (void)unused;
    return ((const struct meeting *)meeting)->key > ((struct sample *)sample)->key_limit;
}

static void sample_narrow(struct sample *sample, uint64_t key_limit)
{
    sample->key_limit = key_limit;
    g_hash_table_foreach_remove(sample->meetings, meeting_is_dropped, sample);
}

static void sample_add(struct sample *sample, struct meeting meeting)
{
    if (meeting.key > sample->key_limit)
        return;
    g_mutex_lock(&sample->lock);
    if (meeting.key <= sample->key_limit)
        table_merge(sample->meetings, meeting);
    while (g_hash_table_size(sample->meetings) > SAMPLE_MAX)
        sample_narrow(sample, sample->key_limit / 2);
    g_mutex_unlock(&sample->lock);
}

void meetings_add(struct meetings *meetings, uint32_t host, uint64_t comm, uint32_t ordinal, struct meeting_times times)
{
    /* An odd factor keeps keys distinct, and 2^64 over the golden ratio spreads the sample evenly over the run. */
    struct meeting meeting = {((comm << 32 | comm >> 32) + ordinal) * UINT64_C(0x9e3779b97f4a7c15), times};
    sample_add(&meetings->samples[host], meeting);
}

void meetings_pack(const struct meetings *meetings, struct parcel *parcel)
{
    for (const struct sample *sample = meetings->samples; sample < meetings->samples + meetings->host_count; sample++) {
        parcel_put_number(parcel, sample->key_limit);
        parcel_put_number(parcel, g_hash_table_size(sample->meetings));
        GHashTableIter iterator;
        g_hash_table_iter_init(&iterator, sample->meetings);
        for (struct meeting *meeting; g_hash_table_iter_next(&iterator, (void **)&meeting, NULL);)
            parcel_put(parcel, meeting, sizeof *meeting);
    }
}

void meetings_unpack(struct meetings *meetings, struct parcel *parcel)
{
    for (struct sample *sample = meetings->samples; sample < meetings->samples + meetings->host_count; sample++) {
        uint64_t key_limit = parcel_take_number(parcel);
        if (key_limit < sample->key_limit)
            sample_narrow(sample, key_limit);
        for (uint64_t left = parcel_take_number(parcel); left > 0; left--)
            sample_add(sample, *(const struct meeting *)parcel_take(parcel, NULL));
    }
}

/* Returns false if the host has no meeting in common with the reference. */
static bool sample_fit(const struct sample *sample, GHashTable *reference, struct skew *skew)
{
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(struct meeting_pair));
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, sample->meetings);
    for (struct meeting *own; g_hash_table_iter_next(&iterator, (void **)&own, NULL);) {
        const struct meeting *other = g_hash_table_lookup(reference, own);
        if (other)
            g_array_append_vals(pairs, &(struct meeting_pair){own->times, other->times}, 1);
    }
    *skew = skew_fit((const struct meeting_pair *)pairs->data, pairs->len);
    return pairs->len > 0;
}

static void sample_join(const struct sample *sample, const struct skew *skew, GHashTable *reference)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, sample->meetings);
    for (struct meeting *own; g_hash_table_iter_next(&iterator, (void **)&own, NULL);) {
        struct meeting corrected = *own;
        corrected.times.last_enter += skew_at(skew, own->times.last_enter);
        corrected.times.first_leave += skew_at(skew, own->times.first_leave);
        table_merge(reference, corrected);
    }
}

/* Each host is fitted to all that were fitted before it, so that it agrees with those too. */
struct skew *meetings_fit(const struct meetings *meetings)
{
    struct skew *skews = g_new0(struct skew, meetings->host_count);
    g_autofree bool *is_fitted = g_new0(bool, meetings->host_count);
    g_autoptr(GHashTable) reference = table_new();
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (uint32_t host = 0; host < meetings->host_count; host++) {
            const struct sample *sample = &meetings->samples[host];
            if (is_fitted[host] || !(sample_fit(sample, reference, &skews[host]) || host == 0))
                continue;
            sample_join(sample, &skews[host], reference);
            is_fitted[host] = has_grown = true;
        }
    }
    return skews;
}
