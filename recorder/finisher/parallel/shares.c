#include "recorder/finisher/parallel/shares.h"

#include "recorder/common/report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

char *share_path(const char *folder, struct share share)
{
    return g_strdup_printf("%s/%u", folder, share.index);
}

static char *share_parcel_path(const char *folder, struct share share)
{
    return g_strdup_printf("%s/%u/parcel", folder, share.index);
}

void share_save(const char *folder, struct share share, const struct conversion *conversion, const struct rank *ranks,
                uint32_t rank_count)
{
    struct parcel parcel = parcel_new();
    definitions_pack(conversion->definitions, &parcel);
    comms_pack(conversion->comms, &parcel);
    if (conversion->meetings)
        meetings_pack(conversion->meetings, &parcel);
    for (uint32_t i = share.index; i < rank_count; i += share.count) {
        parcel_put(&parcel, ranks[i].event_counts->data, ranks[i].event_counts->len * sizeof(uint64_t));
        parcel_put(&parcel, ranks[i].streams->data, ranks[i].streams->len * sizeof(struct device_stream));
        parcel_put_number(&parcel, ranks[i].end_time);
        parcel_put_number(&parcel, ranks[i].unknown_comm_count);
        parcel_put_number(&parcel, ranks[i].freed_receive_count);
        parcel_put_number(&parcel, ranks[i].damaged);
    }
    g_autofree char *path = share_parcel_path(folder, share);
    parcel_save(&parcel, path);
    parcel_clear(&parcel);
}

void share_load(const char *folder, struct share share, const struct conversion *conversion, struct rank *ranks,
                uint32_t rank_count, struct renumbering *renumbering)
{
    g_autofree char *path = share_parcel_path(folder, share);
    struct parcel parcel = parcel_load(path);
    definitions_unpack(conversion->definitions, &parcel, renumbering);
    comms_unpack(conversion->comms, &parcel, renumbering);
    if (conversion->meetings)
        meetings_unpack(conversion->meetings, &parcel);
    for (uint32_t i = share.index; i < rank_count; i += share.count) {
        size_t size;
        const uint64_t *event_counts = parcel_take(&parcel, &size);
        g_array_append_vals(ranks[i].event_counts, event_counts, size / sizeof *event_counts);
        const struct device_stream *streams = parcel_take(&parcel, &size);
        g_array_append_vals(ranks[i].streams, streams, size / sizeof *streams);
        ranks[i].end_time = parcel_take_number(&parcel);
        ranks[i].unknown_comm_count = parcel_take_number(&parcel);
        ranks[i].freed_receive_count = parcel_take_number(&parcel);
        ranks[i].damaged = parcel_take_number(&parcel);
    }
    parcel_clear(&parcel);
}

void share_move_events(const char *folder, struct share share, const struct rank *rank, const char *destination)
{
    g_autofree char *source = share_path(folder, share);
    for (guint thread = 0; thread < rank->event_counts->len; thread++) {
        g_autofree char *name = g_strdup_printf("%" PRIu64 ".evt", rank_location(rank, thread));
        g_autofree char *from = g_build_filename(source, SHARE_ARCHIVE_NAME, name, NULL);
        g_autofree char *to = g_build_filename(destination, name, NULL);
        if (rename(from, to) != 0) {
            report("cannot write the archive: %s: %s", from, g_strerror(errno));
            _exit(EXIT_FAILURE);
        }
    }
}
