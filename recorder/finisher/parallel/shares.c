#include "recorder/finisher/parallel/shares.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

char *share_path(const char *folder, struct share share)
{
    return g_strdup_printf("%s/%u", folder, share.index);
}

static char *share_results_path(const char *folder, struct share share)
{
    return g_strdup_printf("%s/%u/parcel", folder, share.index);
}

void share_save(const char *folder, struct share share, const struct conversion *conversion, const struct rank *ranks,
                uint32_t rank_count)
{
    struct pack_buffer buffer = {.bytes = g_byte_array_new()};
    definitions_pack(conversion->definitions, &buffer);
    comms_pack(conversion->comms, &buffer);
    if (conversion->sync_points)
        sync_points_pack(conversion->sync_points, &buffer);
    for (uint32_t i = share.index; i < rank_count; i += share.count) {
        pack_buffer_put(&buffer, ranks[i].event_counts->data, ranks[i].event_counts->len * sizeof(uint64_t));
        pack_buffer_put_number(&buffer, ranks[i].end_time);
        pack_buffer_put(&buffer, ranks[i].losses, sizeof ranks[i].losses);
        pack_buffer_put_number(&buffer, ranks[i].damaged);
        pack_buffer_put_number(&buffer, ranks[i].has_gaps);
    }
    g_autofree char *path = share_results_path(folder, share);
    pack_buffer_save(&buffer, path);
    g_byte_array_unref(buffer.bytes);
}

void share_load(const char *folder, struct share share, const struct conversion *conversion, struct rank *ranks,
                uint32_t rank_count, struct renumbering *renumbering)
{
    g_autofree char *path = share_results_path(folder, share);
    struct pack_buffer buffer = pack_buffer_load(path);
    definitions_unpack(conversion->definitions, &buffer, renumbering);
    comms_unpack(conversion->comms, &buffer, renumbering);
    if (conversion->sync_points)
        sync_points_unpack(conversion->sync_points, &buffer);
    for (uint32_t i = share.index; i < rank_count; i += share.count) {
        size_t size;
        const uint64_t *event_counts = pack_buffer_take(&buffer, &size);
        g_array_append_vals(ranks[i].event_counts, event_counts, size / sizeof *event_counts);
        ranks[i].end_time = pack_buffer_take_number(&buffer);
        memcpy(ranks[i].losses, pack_buffer_take(&buffer, NULL), sizeof ranks[i].losses);
        ranks[i].damaged = pack_buffer_take_number(&buffer);
        ranks[i].has_gaps = pack_buffer_take_number(&buffer);
    }
    g_byte_array_unref(buffer.bytes);
}

void share_move_events(const char *folder, struct share share, const struct rank *rank, const char *destination)
{
    g_autofree char *source = share_path(folder, share);
    for (guint thread = 0; thread < rank->event_counts->len; thread++) {
        g_autofree char *name = g_strdup_printf("%" PRIu64 ".evt", rank_location(rank, thread));
        g_autofree char *from = g_build_filename(source, SHARE_ARCHIVE_NAME, name, NULL);
        g_autofree char *to = g_build_filename(destination, name, NULL);
        if (rename(from, to) != 0)
            share_fail(from, g_strerror(errno));
    }
}
