#include "analyzer/read/raw_definitions.h"

#include <math.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter" /* The callbacks' signatures are libotf2's. */
/* NOLINTBEGIN(misc-unused-parameters) */

/* Of two definitions with one id, the first counts. */
#define definition_add(table, id, ...)                                       \
    do {                                                                     \
        if (id_map_get(&(table)->by_id, id) == NONE) {                       \
            id_map_put(&(table)->by_id, id, (table)->count);                 \
            *array_push(table) = (__typeof__(*(table)->items)){__VA_ARGS__}; \
        }                                                                    \
    } while (0)

#define definitions_free(table) (array_free(table), id_map_free(&(table)->by_id))

static OTF2_CallbackCode on_clock(void *data, uint64_t resolution, uint64_t offset, uint64_t length, uint64_t date)
{
    struct raw_definitions *raw = data;
    raw->ticks_per_second = resolution;
    raw->first_tick = offset;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *data, OTF2_StringRef id, const char *string)
{
    struct raw_definitions *raw = data;
    g_autofree char *valid = g_utf8_make_valid(string, -1);
    definition_add(&raw->strings, id, g_string_chunk_insert_const(raw->text, valid));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_region(void *data, OTF2_RegionRef id, OTF2_StringRef name, OTF2_StringRef canonical,
                                   OTF2_StringRef description, OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t first_line, uint32_t last_line)
{
    definition_add(&((struct raw_definitions *)data)->regions, id, id, name, description, file, first_line, role,
                   paradigm);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_site(void *data, OTF2_SourceCodeLocationRef id, OTF2_StringRef file, uint32_t line)
{
    definition_add(&((struct raw_definitions *)data)->sites, id, id, file, line);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_context(void *data, OTF2_CallingContextRef id, OTF2_RegionRef region,
                                    OTF2_SourceCodeLocationRef site, OTF2_CallingContextRef parent)
{
    definition_add(&((struct raw_definitions *)data)->contexts, id, region, site, parent);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_node(void *data, OTF2_SystemTreeNodeRef id, OTF2_StringRef name, OTF2_StringRef class,
                                 OTF2_SystemTreeNodeRef parent)
{
    definition_add(&((struct raw_definitions *)data)->nodes, id, name);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_process(void *data, OTF2_LocationGroupRef id, OTF2_StringRef name,
                                    OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef node,
                                    OTF2_LocationGroupRef creator)
{
    if (type != OTF2_LOCATION_GROUP_TYPE_ACCELERATOR)
        creator = OTF2_UNDEFINED_LOCATION_GROUP;
    definition_add(&((struct raw_definitions *)data)->processes, id, id, creator, node);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_location(void *data, OTF2_LocationRef id, OTF2_StringRef name, OTF2_LocationType type,
                                     uint64_t event_count, OTF2_LocationGroupRef process)
{
    definition_add(&((struct raw_definitions *)data)->locations, id, id, name, type, process, event_count);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_group(void *data, OTF2_GroupRef id, OTF2_StringRef name, OTF2_GroupType type,
                                  OTF2_Paradigm paradigm, OTF2_GroupFlag flags, uint32_t count, const uint64_t *members)
{
    struct raw_definitions *raw = data;
    /* Kept apart from the ids, since some recorders give this list the id of another group. */
    if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS) {
        if (!raw->paradigm_locations[paradigm].count)
            for (uint32_t i = 0; i < count; i++)
                *array_push(&raw->paradigm_locations[paradigm]) = members[i];
    } else if (id_map_get(&raw->groups.by_id, id) == NONE) {
        definition_add(&raw->groups, id, .id = id, .type = type, .paradigm = paradigm, .flags = flags);
        struct raw_group *group = array_last(&raw->groups);
        for (uint32_t i = 0; i < count; i++)
            *array_push(&group->members) = members[i];
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_communicator(void *data, OTF2_CommRef id, OTF2_StringRef name, OTF2_GroupRef group,
                                         OTF2_CommRef parent, OTF2_CommFlag flags)
{
    definition_add(&((struct raw_definitions *)data)->communicators, id, id, name, group, OTF2_UNDEFINED_GROUP);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_inter_communicator(void *data, OTF2_CommRef id, OTF2_StringRef name, OTF2_GroupRef first,
                                               OTF2_GroupRef second, OTF2_CommRef common, OTF2_CommFlag flags)
{
    definition_add(&((struct raw_definitions *)data)->communicators, id, id, name, first, second);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_window(void *data, OTF2_RmaWinRef id, OTF2_StringRef name, OTF2_CommRef communicator,
                                   OTF2_RmaWinFlag flags)
{
    definition_add(&((struct raw_definitions *)data)->windows, id, id, communicator);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_file(void *data, OTF2_IoHandleRef id, OTF2_StringRef name, OTF2_IoFileRef file,
                                 OTF2_IoParadigmRef paradigm, OTF2_IoHandleFlag flags, OTF2_CommRef communicator,
                                 OTF2_IoHandleRef parent)
{
    definition_add(&((struct raw_definitions *)data)->files, id, id, communicator);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_attribute(void *data, OTF2_AttributeRef id, OTF2_StringRef name, OTF2_StringRef description,
                                      OTF2_Type type)
{
    definition_add(&((struct raw_definitions *)data)->attributes, id, id, name);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_parameter(void *data, OTF2_ParameterRef id, OTF2_StringRef name, OTF2_ParameterType type)
{
    definition_add(&((struct raw_definitions *)data)->parameters, id, id, name);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_sampler(void *data, OTF2_InterruptGeneratorRef id, OTF2_StringRef name,
                                    OTF2_InterruptGeneratorMode mode, OTF2_Base base, int64_t exponent, uint64_t period)
{
    if (mode == OTF2_INTERRUPT_GENERATOR_MODE_TIME)
        ((struct raw_definitions *)data)->sample_period =
            (double)period * pow(base == OTF2_BASE_BINARY ? 2 : 10, (double)exponent);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_metric_member(void *data, OTF2_MetricMemberRef id, OTF2_StringRef name,
                                          OTF2_StringRef description, OTF2_MetricType source, OTF2_MetricMode mode,
                                          OTF2_Type type, OTF2_Base base, int64_t exponent, OTF2_StringRef unit)
{
    definition_add(&((struct raw_definitions *)data)->metric_members, id, id, name, description, mode, type);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_metric_class(void *data, OTF2_MetricRef id, uint8_t count,
                                         const OTF2_MetricMemberRef *members, OTF2_MetricOccurrence occurrence,
                                         OTF2_RecorderKind recorder)
{
    struct raw_definitions *raw = data;
    if (occurrence != OTF2_METRIC_ASYNCHRONOUS && id_map_get(&raw->metric_classes.by_id, id) == NONE) {
        definition_add(&raw->metric_classes, id, .members = {0});
        struct raw_metric_class *class = array_last(&raw->metric_classes);
        for (uint8_t i = 0; i < count; i++)
            *array_push(&class->members) = members[i];
    }
    return OTF2_CALLBACK_SUCCESS;
}

/* NOLINTEND(misc-unused-parameters) */

static void register_callbacks(OTF2_Reader *archive, OTF2_GlobalDefReader *reader, struct raw_definitions *raw)
{
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, on_string);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, on_region);
    OTF2_GlobalDefReaderCallbacks_SetSourceCodeLocationCallback(callbacks, on_site);
    OTF2_GlobalDefReaderCallbacks_SetCallingContextCallback(callbacks, on_context);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(callbacks, on_node);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(callbacks, on_process);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(callbacks, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(callbacks, on_communicator);
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(callbacks, on_inter_communicator);
    OTF2_GlobalDefReaderCallbacks_SetAttributeCallback(callbacks, on_attribute);
    OTF2_GlobalDefReaderCallbacks_SetParameterCallback(callbacks, on_parameter);
    OTF2_GlobalDefReaderCallbacks_SetInterruptGeneratorCallback(callbacks, on_sampler);
    OTF2_GlobalDefReaderCallbacks_SetMetricMemberCallback(callbacks, on_metric_member);
    OTF2_GlobalDefReaderCallbacks_SetMetricClassCallback(callbacks, on_metric_class);
    OTF2_GlobalDefReaderCallbacks_SetRmaWinCallback(callbacks, on_window);
    OTF2_GlobalDefReaderCallbacks_SetIoHandleCallback(callbacks, on_file);
    OTF2_Reader_RegisterGlobalDefCallbacks(archive, reader, callbacks, raw);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
}

bool raw_definitions_read(struct raw_definitions *raw, const char *anchor, GStringChunk *text, GError **error)
{
    *raw = (struct raw_definitions){.text = text};
    g_autoptr(OTF2_Reader) archive = archive_open(anchor, error);
    if (!archive)
        return false;
    OTF2_GlobalDefReader *reader = OTF2_Reader_GetGlobalDefReader(archive);
    if (reader)
        register_callbacks(archive, reader, raw);
    uint64_t count;
    if (!reader || OTF2_Reader_ReadAllGlobalDefinitions(archive, reader, &count) != OTF2_SUCCESS) {
        int stem = (int)(strrchr(anchor, '.') - anchor);
        return fail(error,
                    "cannot read %.*s.def (%s); a trace is the .otf2 file, the .def file and the folder of the "
                    "same name, so copy all three",
                    stem, anchor, archive_take_complaint());
    }
    if (!raw->ticks_per_second)
        return fail(error, "%s does not say how fast its clock runs; record the trace again", anchor);
    if (!raw->locations.count)
        return fail(error, "%s has no threads in it; record the trace again", anchor);
    return true;
}

void raw_definitions_free(struct raw_definitions *raw)
{
    array_each (group, &raw->groups)
        array_free(&group->members);
    for (size_t i = 0; i < G_N_ELEMENTS(raw->paradigm_locations); i++)
        array_free(&raw->paradigm_locations[i]);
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
