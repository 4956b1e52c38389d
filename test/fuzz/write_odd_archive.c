/* write-odd-archive KIND: writes trace.otf2, with what the builder's scripts cannot say. */
#include <glib.h>
#include <otf2/otf2.h>
#include <string.h>

#include "analyzer/read/otf2/event_records.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" /* Old archives have such records. */

enum { NAME_MAIN, NAME_LONG, MANY = 100000 };

static OTF2_Archive *archive;
static OTF2_GlobalDefWriter *definitions;
static OTF2_EvtWriter *events;
static OTF2_TimeStamp now;

/* Of every size, and often small enough to be mapped. */
static uint64_t draw(void)
{
    uint64_t bits = (uint64_t)g_random_int() << 32 | g_random_int();
    int choice = g_random_int_range(0, 8);
    return choice == 0 ? UINT64_MAX : choice < 4 ? bits % 20 : bits >> g_random_int_range(0, 64);
}

static OTF2_AttributeList *attributes_draw(OTF2_AttributeList *list)
{
    now += g_random_int_range(0, 3) * 1000;
    if (g_random_int_range(0, 20) == 0)
        for (int type = g_random_int_range(1, 26); type <= OTF2_TYPE_LOCATION_GROUP; type++)
            OTF2_AttributeList_AddAttribute(list, type, type, (OTF2_AttributeValue){.uint64 = draw()});
    return list;
}

static void write_translations(void)
{
    OTF2_Archive_OpenDefFiles(archive);
    OTF2_DefWriter *local = OTF2_Archive_GetDefWriter(archive, 0);
    for (int type = 0; type < OTF2_MAPPING_MAX; type++) {
        bool is_sparse = type % 2;
        OTF2_IdMap *map = OTF2_IdMap_Create(is_sparse ? OTF2_ID_MAP_SPARSE : OTF2_ID_MAP_DENSE, 16);
        for (uint64_t id = 0; id < (type ? 15 : 30000); id += 1 + is_sparse)
            OTF2_IdMap_AddIdPair(map, id, (type + 1) * 1000 + id);
        OTF2_DefWriter_WriteMappingTable(local, type, map);
        OTF2_IdMap_Free(map);
    }
    for (uint64_t i = 1; i < 6; i++)
        OTF2_DefWriter_WriteClockOffset(local, i * 5000001, g_random_int_range(-9999, 9999), 0);
}

/* Random fields in every record that is decoded and in some that are skipped, over several chunks. */
static void write_every_record(void)
{
    static const OTF2_StringRef arguments[200] = {3, 4};
    static const OTF2_Type types[] = {OTF2_TYPE_UINT64, OTF2_TYPE_DOUBLE};
    OTF2_AttributeList *list = OTF2_AttributeList_New();
    now = 100000;
#define FIELD_DRAW(type, name, mapping) , (type)draw()
#define WRITE(name, ...) (attributes_draw(list), OTF2_EvtWriter_##name(events, list, now __VA_ARGS__));
#define RECORD(number, name, FIELDS) WRITE(name, FIELDS(FIELD_DRAW))
    for (int round = 0; round < 600; round++) {
        EVENT_RECORDS(RECORD)
        OTF2_MetricValue values[] = {{.unsigned_int = draw()}, {.floating_point = g_random_double()}};
        WRITE(Metric, , draw(), 2, types, values)
        WRITE(ProgramBegin, , draw(), round % G_N_ELEMENTS(arguments), arguments)
        WRITE(BufferFlush, , now)
        WRITE(OmpFork, , draw())
        WRITE(OmpJoin, )
        WRITE(OmpAcquireLock, , draw(), draw())
        WRITE(OmpReleaseLock, , draw(), draw())
        WRITE(OmpTaskCreate, , draw())
        WRITE(OmpTaskSwitch, , draw())
        WRITE(OmpTaskComplete, , draw())
        WRITE(CommCreate, , draw())
        WRITE(RmaCollectiveBegin, )
    }
    OTF2_AttributeList_Delete(list);
    write_translations();
}

/* Context i is called by `first_parent` + i, around the end; each is visited once. */
static void write_contexts(uint32_t count, uint32_t first_parent, OTF2_RegionRef region)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t parent = first_parent + i;
        OTF2_GlobalDefWriter_WriteCallingContext(definitions, i, region, OTF2_UNDEFINED_SOURCE_CODE_LOCATION,
                                                 parent == count ? 0 : parent);
        OTF2_EvtWriter_CallingContextEnter(events, NULL, now++, i, 1);
        OTF2_EvtWriter_CallingContextLeave(events, NULL, now++, i);
    }
}

/* The same deep context below one program after the other. */
static void write_call_paths(void)
{
    enum { DEPTH = 5000 };
    write_contexts(DEPTH, OTF2_UNDEFINED_CALLING_CONTEXT, 0);
    for (OTF2_StringRef name = NAME_LONG + 1; name < MANY; name++) {
        OTF2_GlobalDefWriter_WriteString(definitions, name, "program");
        OTF2_EvtWriter_ProgramBegin(events, NULL, now++, name, 0, NULL);
        OTF2_EvtWriter_CallingContextEnter(events, NULL, now++, DEPTH - 1, 1);
        OTF2_EvtWriter_ProgramEnd(events, NULL, now++, 0);
    }
}

static void write_long_name(void)
{
    g_autofree char *name = g_strnfill(MANY, 'x');
    OTF2_GlobalDefWriter_WriteString(definitions, NAME_LONG, name);
    OTF2_GlobalDefWriter_WriteRegion(definitions, 1, NAME_LONG, 0, 0, 0, OTF2_PARADIGM_COMPILER, 0, 0, 0, 0);
    write_contexts(1, OTF2_UNDEFINED_CALLING_CONTEXT, 1);
}

static OTF2_FlushType always_flush(G_GNUC_UNUSED void *data, G_GNUC_UNUSED OTF2_FileType type,
                                   G_GNUC_UNUSED OTF2_LocationRef location, G_GNUC_UNUSED void *caller,
                                   G_GNUC_UNUSED bool is_final)
{
    return OTF2_FLUSH;
}

int main(int argc, char **argv)
{
    static const OTF2_FlushCallbacks flush = {always_flush, NULL};
    const char *kind = argc == 2 ? argv[1] : "";
    g_random_set_seed(1);
    archive = OTF2_Archive_Open(".", "trace", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_MIN,
                                OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flush, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_OpenEvtFiles(archive);
    events = OTF2_Archive_GetEvtWriter(archive, 0);
    definitions = OTF2_Archive_GetGlobalDefWriter(archive);
    OTF2_GlobalDefWriter_WriteClockProperties(definitions, 1000000000, 0, 0, 0);
    OTF2_GlobalDefWriter_WriteString(definitions, NAME_MAIN, "main");
    OTF2_GlobalDefWriter_WriteRegion(definitions, 0, NAME_MAIN, 0, 0, 0, OTF2_PARADIGM_COMPILER, 0, 0, 0, 0);
    /* An absurd number of events, in a process that is not defined. */
    OTF2_GlobalDefWriter_WriteLocation(definitions, 0, NAME_MAIN, OTF2_LOCATION_TYPE_CPU_THREAD, UINT64_MAX - 1, 7);
    if (strcmp(kind, "every-record") == 0)
        write_every_record();
    else if (strcmp(kind, "cycle") == 0)
        write_contexts(MANY, 1, 0);
    else if (strcmp(kind, "deep") == 0)
        write_contexts(MANY, OTF2_UNDEFINED_CALLING_CONTEXT, 0);
    else if (strcmp(kind, "dangling") == 0)
        write_contexts(1, MANY, MANY);
    else if (strcmp(kind, "call-paths") == 0)
        write_call_paths();
    else if (strcmp(kind, "long-name") == 0)
        write_long_name();
    else
        g_error("unknown kind of archive: %s", kind);
    return OTF2_Archive_Close(archive) != OTF2_SUCCESS;
}
