#include "analyzer/read/definitions/raw_definitions.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "analyzer/read/otf2/record_file.h"
#include "analyzer/support/text.h"

/* The timeline keeps a location in 24 bits, and a call tree tells regions from PROGRAM_REGION. */
enum { MAX_LOCATIONS = (1 << 24) - 1, MAX_DEFINITIONS = 1 << 28, MAX_STRING_LENGTH = 1 << 16 };

/* Of two definitions with one id, the first counts. */
#define definition_add(table, key, ...) (void)array_find_or_add(table, &(table)->by_id, key, __VA_ARGS__)

#define definitions_free(table) (array_free(table), id_map_free(&(table)->by_id))

enum { MOST_FIELDS = 10 };

/*
 * Reads one field into `values` for each letter of the layout: b for a byte, w for 32 bits and l for 64. Those after a
 * question mark came with later versions of OTF2, and have all bits set if they are missing.
 */
static void fields_scan(struct fields *fields, const char *layout, uint64_t values[static MOST_FIELDS])
{
    bool is_optional = false;
    for (size_t i = 0; *layout; layout++) {
        if (*layout == '?')
            is_optional = true;
        else if (is_optional && !fields_remain(fields))
            values[i++] = UINT64_MAX;
        else
            values[i++] = *layout == 'b' ? fields_u8(fields) : *layout == 'w' ? fields_u32(fields) : fields_u64(fields);
    }
}

static void read_string(struct raw_definitions *raw, uint32_t id, struct fields *fields)
{
    const char *string = fields_string(fields);
    size_t length = strlen(string);
    raw->cut_strings += length > MAX_STRING_LENGTH;
    g_autofree char *valid = g_utf8_make_valid(string, (gssize)MIN(length, MAX_STRING_LENGTH));
    definition_add(&raw->strings, id, g_string_chunk_insert_const(raw->text, valid));
}

static void read_group(struct raw_definitions *raw, uint32_t id, struct fields *fields)
{
    struct raw_group group = {.id = id};
    for (uint64_t count = fields_count(fields, sizeof(uint32_t)); count; count--)
        *array_push(&group.members) = fields_u64(fields);
    group.type = fields_u8(fields);
    group.paradigm = fields_u8(fields);
    group.flags = fields_u32(fields);
    /* Kept apart from the ids, since some recorders give this list the id of another group. */
    if (group.type == OTF2_GROUP_TYPE_COMM_LOCATIONS) {
        if (!raw->paradigm_locations[group.paradigm].count)
            array_move(&raw->paradigm_locations[group.paradigm], &group.members);
    } else if (id_map_get(&raw->groups.by_id, id) == NONE) {
        id_map_put(&raw->groups.by_id, id, raw->groups.count);
        *array_push(&raw->groups) = group;
        return;
    }
    array_free(&group.members);
}

static void read_metric_class(struct raw_definitions *raw, uint32_t id, struct fields *fields)
{
    struct raw_metric_class class = {0};
    for (uint64_t count = fields_count(fields, sizeof(uint8_t)); count; count--)
        *array_push(&class.members) = fields_u32(fields);
    if (fields_u8(fields) != OTF2_METRIC_ASYNCHRONOUS && id_map_get(&raw->metric_classes.by_id, id) == NONE) {
        id_map_put(&raw->metric_classes.by_id, id, raw->metric_classes.count);
        *array_push(&raw->metric_classes) = class;
    } else {
        array_free(&class.members);
    }
}

static void read_property(raw_property_array *properties, struct raw_property property, struct fields *fields)
{
    if (property.type == OTF2_TYPE_STRING || property.type == OTF2_TYPE_UINT32)
        property.value = fields_u32(fields);
    else if (property.type == OTF2_TYPE_UINT64)
        property.value = fields_u64(fields);
    else
        return;
    *array_push(properties) = property;
}

enum definition_type {
    DEFINE_CLOCK = 5,
    DEFINE_STRING = 10,
    DEFINE_ATTRIBUTE = 11,
    DEFINE_NODE = 12,
    DEFINE_PROCESS = 13,
    DEFINE_LOCATION = 14,
    DEFINE_REGION = 15,
    DEFINE_GROUP = 18,
    DEFINE_METRIC_MEMBER = 19,
    DEFINE_METRIC_CLASS = 20,
    DEFINE_COMMUNICATOR = 22,
    DEFINE_PARAMETER = 23,
    DEFINE_WINDOW = 24,
    DEFINE_NODE_PROPERTY = 26,
    DEFINE_PROCESS_PROPERTY = 28,
    DEFINE_SITE = 33,
    DEFINE_CONTEXT = 34,
    DEFINE_SAMPLER = 36,
    DEFINE_FILE = 38,
    DEFINE_DIRECTORY = 39,
    DEFINE_HANDLE = 40,
    DEFINE_INTER_COMMUNICATOR = 43
};

/* As far as they are needed. "Old" fields were replaced by later ones. */
static const char *const layouts[UINT8_MAX + 1] = {
    [DEFINE_CLOCK] = "ll?ll",             /* ticks per second, first tick, length, date */
    [DEFINE_STRING] = "w",                /* id; then the text */
    [DEFINE_ATTRIBUTE] = "ww",            /* id, name */
    [DEFINE_NODE] = "ww",                 /* id, name */
    [DEFINE_PROCESS] = "wwbw?w",          /* id, name, type, node, creator */
    [DEFINE_LOCATION] = "lwblw",          /* id, name, type, events, process */
    [DEFINE_REGION] = "wwwbwwwwbb",       /* id, name, description, old, file, lines (2), symbol, role, paradigm */
    [DEFINE_GROUP] = "wwb",               /* id, name, old; then the members, type, paradigm, flags */
    [DEFINE_METRIC_MEMBER] = "wwwbbb",    /* id, name, description, source, mode, type */
    [DEFINE_METRIC_CLASS] = "w",          /* id; then the members, occurrence */
    [DEFINE_COMMUNICATOR] = "www",        /* id, name, group */
    [DEFINE_PARAMETER] = "ww",            /* id, name */
    [DEFINE_WINDOW] = "www",              /* id, name, communicator */
    [DEFINE_NODE_PROPERTY] = "www?b",     /* node, name, old, type; then the value */
    [DEFINE_PROCESS_PROPERTY] = "www?b",  /* process, name, old, type; then the value */
    [DEFINE_SITE] = "www",                /* id, file, line */
    [DEFINE_CONTEXT] = "wwww",            /* id, region, site, parent */
    [DEFINE_SAMPLER] = "wwbbll",          /* id, name, mode, base, exponent, period */
    [DEFINE_FILE] = "ww",                 /* id, name */
    [DEFINE_DIRECTORY] = "ww",            /* id, name */
    [DEFINE_HANDLE] = "wwwbww",           /* id, name, file, paradigm, flags, communicator */
    [DEFINE_INTER_COMMUNICATOR] = "wwww", /* id, name, groups (2) */
};

static void read_definition(uint8_t type, struct fields *fields, void *context)
{
    struct raw_definitions *raw = context;
    if (++raw->count > MAX_DEFINITIONS || raw->locations.count > MAX_LOCATIONS)
        fields_fail(fields);
    uint64_t field[MOST_FIELDS] = {0};
    fields_scan(fields, layouts[type] ?: "", field);
    uint64_t id = field[0];
    switch (type) {
    case DEFINE_CLOCK:
        raw->ticks_per_second = field[0];
        raw->first_tick = field[1];
        raw->first_realtime = field[3];
        break;
    case DEFINE_STRING:
        read_string(raw, id, fields);
        break;
    case DEFINE_ATTRIBUTE:
        definition_add(&raw->attributes, id, .id = id, .name = field[1]);
        break;
    case DEFINE_NODE:
        definition_add(&raw->nodes, id, .name = field[1]);
        break;
    case DEFINE_PROCESS:
        definition_add(&raw->processes, id, .id = id,
                       .creator =
                           field[2] == OTF2_LOCATION_GROUP_TYPE_ACCELERATOR ? field[4] : OTF2_UNDEFINED_LOCATION_GROUP,
                       .node = field[3]);
        break;
    case DEFINE_LOCATION:
        definition_add(&raw->locations, id, .id = id, .name = field[1], .type = field[2], .event_count = field[3],
                       .process = field[4]);
        break;
    case DEFINE_REGION:
        definition_add(&raw->regions, id, .id = id, .name = field[1], .description = field[2], .file = field[4],
                       .line = field[5], .role = field[8], .paradigm = field[9]);
        break;
    case DEFINE_GROUP:
        read_group(raw, id, fields);
        break;
    case DEFINE_METRIC_MEMBER:
        definition_add(&raw->metric_members, id, .id = id, .name = field[1], .description = field[2], .mode = field[4],
                       .type = field[5]);
        break;
    case DEFINE_METRIC_CLASS:
        read_metric_class(raw, id, fields);
        break;
    case DEFINE_COMMUNICATOR:
    case DEFINE_INTER_COMMUNICATOR:
        definition_add(&raw->communicators, id, .id = id, .name = field[1], .group = field[2],
                       .second_group = type == DEFINE_COMMUNICATOR ? OTF2_UNDEFINED_GROUP : field[3]);
        break;
    case DEFINE_PARAMETER:
        definition_add(&raw->parameters, id, .id = id, .name = field[1]);
        break;
    case DEFINE_WINDOW:
        definition_add(&raw->windows, id, .id = id, .communicator = field[2]);
        break;
    case DEFINE_NODE_PROPERTY:
    case DEFINE_PROCESS_PROPERTY:
        read_property(type == DEFINE_NODE_PROPERTY ? &raw->node_properties : &raw->process_properties,
                      (struct raw_property){.owner = id, .name = field[1], .type = field[3]}, fields);
        break;
    case DEFINE_SITE:
        definition_add(&raw->sites, id, .id = id, .file = field[1], .line = field[2]);
        break;
    case DEFINE_CONTEXT:
        definition_add(&raw->contexts, id, .id = id, .region = field[1], .site = field[2], .parent = field[3]);
        break;
    case DEFINE_SAMPLER:
        if (field[2] == OTF2_INTERRUPT_GENERATOR_MODE_TIME)
            raw->sample_period =
                (double)field[5] * pow(field[3] == OTF2_BASE_BINARY ? 2 : 10, (double)(int64_t)field[4]);
        break;
    case DEFINE_FILE:
    case DEFINE_DIRECTORY:
        definition_add(&raw->file_names, id, .id = id, .name = field[1]);
        break;
    case DEFINE_HANDLE:
        definition_add(&raw->handles, id, .id = id, .name = field[1], .file = field[2]);
        definition_add(&raw->files, id, .id = id, .communicator = field[5]);
        break;
    default:
        break;
    }
}

/* Each walk goes up until it meets a context that a walk has passed; if that was the same walk, it has found a cycle.
 */
static void contexts_mark_cycles(struct raw_definitions *raw)
{
    struct raw_context *contexts = raw->contexts.items;
    g_autofree uint32_t *walks = g_new0(uint32_t, raw->contexts.count);
    for (uint32_t first = 0; first < raw->contexts.count; first++) {
        uint32_t i = first;
        for (; i != NONE && !walks[i]; i = id_map_get(&raw->contexts.by_id, contexts[i].parent))
            walks[i] = first + 1;
        if (i != NONE && (walks[i] == first + 1 || contexts[i].is_cyclic))
            for (i = first; !contexts[i].is_cyclic; i = id_map_get(&raw->contexts.by_id, contexts[i].parent))
                contexts[i].is_cyclic = true;
    }
}

bool raw_definitions_read(struct raw_definitions *raw, const struct anchor *anchor, GStringChunk *text,
                          GPtrArray *warnings, GError **error)
{
    *raw = (struct raw_definitions){.text = text};
    g_autofree char *path = anchor_definitions_path(anchor);
    struct record_file file;
    if (!record_file_open(&file, path, anchor->definition_chunk_size))
        return fail(error,
                    "cannot read %s (%s); a trace is the .otf2 file, the .def file and the folder of the "
                    "same name, so copy all three",
                    path, g_strerror(errno));
    bool is_whole = record_file_read_definitions(&file, read_definition, raw);
    record_file_close(&file);
    if (raw->locations.count > MAX_LOCATIONS || raw->count > MAX_DEFINITIONS)
        return fail(error, "%s has over %d threads or %d definitions, which are patan's limits; trace a smaller run",
                    path, MAX_LOCATIONS, MAX_DEFINITIONS);
    if (!is_whole)
        return fail(error, "%s is cut short or damaged, and the events mean nothing without it; copy the trace again",
                    path);
    if (!raw->ticks_per_second)
        return fail(error, "%s does not say how fast its clock runs; record the trace again", anchor->path);
    if (!raw->locations.count)
        return fail(error, "%s has no threads in it; record the trace again", anchor->path);
    if (raw->count < anchor->definition_count)
        warn(warnings,
             "%s has fewer definitions than its anchor says: threads or names may be missing; copy the trace again",
             path);
    if (raw->cut_strings) {
        g_autofree char *count = text_count(raw->cut_strings, "name");
        warn(warnings, "%s longer than 65,536 bytes: the rest is left out", count);
    }
    contexts_mark_cycles(raw);
    return true;
}

void raw_definitions_free(struct raw_definitions *raw)
{
    array_each (group, &raw->groups)
        array_free(&group->members);
    for (size_t i = 0; i < G_N_ELEMENTS(raw->paradigm_locations); i++)
        array_free(&raw->paradigm_locations[i]);
    array_free(&raw->node_properties);
    array_free(&raw->process_properties);
    definitions_free(&raw->strings);
    definitions_free(&raw->regions);
    definitions_free(&raw->sites);
    definitions_free(&raw->contexts);
    definitions_free(&raw->nodes);
    definitions_free(&raw->processes);
    definitions_free(&raw->locations);
    definitions_free(&raw->groups);
    definitions_free(&raw->communicators);
    definitions_free(&raw->attributes);
    definitions_free(&raw->parameters);
    definitions_free(&raw->windows);
    definitions_free(&raw->files);
    definitions_free(&raw->handles);
    definitions_free(&raw->file_names);
    array_each (class, &raw->metric_classes)
        array_free(&class->members);
    definitions_free(&raw->metric_members);
    definitions_free(&raw->metric_classes);
}

const char *raw_string(const struct raw_definitions *raw, OTF2_StringRef id, const char *otherwise)
{
    const char *const *string = definition_find(&raw->strings, id);
    return string && **string ? *string : otherwise;
}
