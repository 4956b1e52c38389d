#include "analyzer/read/otf2/anchor.h"

#include <errno.h>
#include <inttypes.h>
#include <otf2/OTF2_GeneralDefinitions.h>
#include <stdio.h>

#include "analyzer/read/otf2/record_file.h"

/* libotf2 writes an anchor as a single chunk of the smallest size. */
enum { LARGEST_ANCHOR = OTF2_CHUNK_SIZE_MIN, TRACE_FORMAT = 2 };

static bool is_chunk_size(uint64_t size)
{
    return size >= OTF2_CHUNK_SIZE_MIN && size <= OTF2_CHUNK_SIZE_MAX;
}

/* The machine's name, the creator, a description, properties, an id, and the numbers of snapshots and thumbnails. */
static void anchor_read_tail(struct anchor *anchor, struct fields *fields)
{
    fields_string(fields);
    const char *creator = fields_string(fields);
    anchor->needs_local_definitions = g_str_has_prefix(creator, "Score-P") || g_str_has_prefix(creator, "tracerec ");
    fields_string(fields);
    for (uint64_t strings = 2 * fields_fixed(fields, sizeof(uint32_t)); strings && !fields->is_damaged; strings--)
        fields_string(fields);
    fields_fixed(fields, sizeof(uint64_t));
    fields_fixed(fields, 2 * sizeof(uint32_t));
    /* The marks at the end. */
    fields_fixed(fields, 3);
    anchor->is_cut = fields->is_damaged;
}

static bool anchor_parse(struct anchor *anchor, struct fields *fields, GError **error)
{
    const char *path = anchor->path;
    uint8_t type = fields_u8(fields), byte_order = fields_u8(fields);
    if (type != RECORD_CHUNK_HEADER || strcmp(fields_string(fields), "OTF2") != 0)
        return fail(error, "%s is not the anchor file of an OTF2 trace; give the .otf2 file that the recorder wrote",
                    path);
    if (byte_order == BIG_ENDIAN_MARK)
        return fail(error, "%s was written on a big-endian machine, whose traces patan cannot read", path);
    fields_u8(fields);
    uint8_t format = fields_u8(fields), major = fields_u8(fields), minor = fields_u8(fields);
    fields_u8(fields);
    if (!fields->is_damaged && (format != TRACE_FORMAT || major < 1 || (major == 1 && minor < 2)))
        return fail(error, "%s is in format %u of OTF2 %u.%u; patan reads format %d, from OTF2 1.2 on", path, format,
                    major, minor, TRACE_FORMAT);
    anchor->event_chunk_size = fields_fixed(fields, sizeof(uint64_t));
    anchor->definition_chunk_size = fields_fixed(fields, sizeof(uint64_t));
    uint8_t substrate = fields_u8(fields), compression = fields_u8(fields);
    fields_fixed(fields, sizeof(uint64_t));
    anchor->definition_count = fields_fixed(fields, sizeof(uint64_t));
    if (fields->is_damaged || byte_order != LITTLE_ENDIAN_MARK || !is_chunk_size(anchor->event_chunk_size) ||
        !is_chunk_size(anchor->definition_chunk_size))
        return fail(error, "%s is cut short or damaged; copy the trace again", path);
    if (substrate != OTF2_SUBSTRATE_POSIX || compression != OTF2_COMPRESSION_NONE)
        return fail(error,
                    "%s keeps its events in SION containers or compressed; record plain files, which Score-P writes "
                    "with SCOREP_TRACING_USE_SION=false",
                    path);
    anchor_read_tail(anchor, fields);
    return true;
}

bool anchor_read(struct anchor *anchor, const char *path, GError **error)
{
    *anchor = (struct anchor){.path = path};
    FILE *file = fopen(path, "rbe");
    if (!file)
        return fail(error, "cannot read %s: %s; give the .otf2 file of a trace", path, g_strerror(errno));
    g_autofree uint8_t *bytes = g_malloc0(LARGEST_ANCHOR + FIELDS_PADDING);
    struct fields fields = {bytes, bytes + fread(bytes, 1, LARGEST_ANCHOR, file), false};
    fclose(file);
    return anchor_parse(anchor, &fields, error);
}

static int stem_length(const struct anchor *anchor)
{
    return (int)(strrchr(anchor->path, '.') - anchor->path);
}

char *anchor_definitions_path(const struct anchor *anchor)
{
    return g_strdup_printf("%.*s.def", stem_length(anchor), anchor->path);
}

char *anchor_location_path(const struct anchor *anchor, uint64_t location, const char *ending)
{
    return g_strdup_printf("%.*s/%" PRIu64 ".%s", stem_length(anchor), anchor->path, location, ending);
}
