#include "recorder/finisher/definitions/creations.h"

#include "common/channel_sum.h"

struct count {
    uint32_t all, before_gap;
    uint64_t gap_until, unknown_until;
};

GHashTable *creation_counts_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

uint32_t creation_count(GHashTable *counts, uint32_t key, struct creation creation)
{
    struct count *count = g_hash_table_lookup(counts, GUINT_TO_POINTER(key));
    if (!count)
        g_hash_table_insert(counts, GUINT_TO_POINTER(key), count = g_new0(struct count, 1));
    if (!creation.is_in_gap && creation.time < count->gap_until)
        count->unknown_until = MAX(count->gap_until, creation.until) + 1;
    if (creation.omitted) {
        count->before_gap = count->all;
        count->all += creation.omitted;
        count->gap_until = MAX(count->gap_until, creation.until);
        return 0;
    }
    uint32_t ordinal = creation.is_in_gap ? count->before_gap + creation.index : count->all++;
    if (creation.time < count->unknown_until || creation.is_confused)
        return tag_hash(creation.rank ^ tag_hash(ordinal ^ creation.time)) | UINT32_C(1) << 31;
    return ordinal;
}
