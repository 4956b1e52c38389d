#include "recorder/finisher/definitions/resources.h"

#include "recorder/finisher/definitions/comms.h"
#include "recorder/finisher/definitions/id_table.h"

enum { FILE_SCOPE_MACHINE = 0 };

struct resource_key {
    OTF2_CommRef comm;
    uint32_t owner; /* tells the ranks' MPI_COMM_SELF apart */
    uint32_t ordinal;
    /* Of a private handle. The key has no padding, as it is compared as bytes. */
    uint16_t paradigm;
    uint8_t is_inherited;
    OTF2_IoAccessMode inherited_mode;
};

struct resource_name {
    uint32_t rank;
    const char *text; /* interned */
};

struct resources {
    GMutex lock;
    struct id_table keys[RESOURCE_KINDS];
    GArray *names[RESOURCE_KINDS];
};

struct resources *resources_new(void)
{
    struct resources *resources = g_new0(struct resources, 1);
    g_mutex_init(&resources->lock);
    for (int kind = 0; kind < RESOURCE_KINDS; kind++)
        resources->names[kind] = g_array_new(FALSE, TRUE, sizeof(struct resource_name));
    return resources;
}

void resources_free(struct resources *resources)
{
    g_mutex_clear(&resources->lock);
    for (int kind = 0; kind < RESOURCE_KINDS; kind++) {
        id_table_clear(&resources->keys[kind]);
        g_array_unref(resources->names[kind]);
    }
    g_free(resources);
}

static OTF2_CommRef resource_comm(const struct resources *resources, enum resource_kind kind, uint32_t id)
{
    return ((const struct resource_key *)id_table_get(&resources->keys[kind], id, NULL))->comm;
}

static OTF2_StringRef resource_define_name(const struct resources *resources, enum resource_kind kind, uint32_t id,
                                           struct definitions *definitions)
{
    return string_define(definitions, g_array_index(resources->names[kind], struct resource_name, id).text);
}

static void io_paradigm_write(enum io_paradigm paradigm, OTF2_IoParadigmRef id, struct definitions *definitions,
                              OTF2_GlobalDefWriter *writer)
{
    static const struct {
        const char *identification, *name;
        OTF2_IoParadigmClass class;
        OTF2_IoParadigmFlag flags;
    } paradigms[] = {
        [IO_PARADIGM_MPI] = {"MPI-IO", "MPI-IO", OTF2_IO_PARADIGM_CLASS_PARALLEL, 0},
        [IO_PARADIGM_POSIX] = {"POSIX", "POSIX I/O", OTF2_IO_PARADIGM_CLASS_SERIAL, OTF2_IO_PARADIGM_FLAG_OS},
        [IO_PARADIGM_ISOC] = {"ISOC", "ISO C I/O", OTF2_IO_PARADIGM_CLASS_SERIAL, 0}};
    OTF2_StringRef identification = string_define(definitions, paradigms[paradigm].identification);
    OTF2_GlobalDefWriter_WriteIoParadigm(writer, id, identification,
                                         string_define(definitions, paradigms[paradigm].name),
                                         paradigms[paradigm].class, paradigms[paradigm].flags, 0, NULL, NULL, NULL);
}

static void files_write(const struct resources *resources, struct definitions *definitions,
                        OTF2_GlobalDefWriter *writer)
{
    struct id_table files = {0}, paradigms = {0};
    for (uint32_t id = 0; id < resources->names[RESOURCE_FILE]->len; id++) {
        const struct resource_key *key = id_table_get(&resources->keys[RESOURCE_FILE], id, NULL);
        uint32_t known = id_table_count(&paradigms);
        OTF2_IoParadigmRef paradigm = id_table_add(&paradigms, &key->paradigm, sizeof key->paradigm);
        if (paradigm == known)
            io_paradigm_write(key->paradigm, paradigm, definitions, writer);
        OTF2_StringRef name = resource_define_name(resources, RESOURCE_FILE, id, definitions);
        known = id_table_count(&files);
        OTF2_IoFileRef file = id_table_add(&files, &name, sizeof name);
        if (file == known)
            OTF2_GlobalDefWriter_WriteIoRegularFile(writer, file, name, FILE_SCOPE_MACHINE);
        OTF2_GlobalDefWriter_WriteIoHandle(writer, id, name, file, paradigm,
                                           key->is_inherited ? OTF2_IO_HANDLE_FLAG_PRE_CREATED
                                                             : OTF2_IO_HANDLE_FLAG_NONE,
                                           key->comm, OTF2_UNDEFINED_IO_HANDLE);
        if (key->is_inherited)
            OTF2_GlobalDefWriter_WriteIoPreCreatedHandleState(writer, id, key->inherited_mode,
                                                              OTF2_IO_STATUS_FLAG_NONE);
    }
    id_table_clear(&files);
    id_table_clear(&paradigms);
}

void resources_write(const struct resources *resources, struct definitions *definitions, OTF2_GlobalDefWriter *writer)
{
    for (uint32_t id = 0; id < resources->names[RESOURCE_WINDOW]->len; id++)
        OTF2_GlobalDefWriter_WriteRmaWin(writer, id, resource_define_name(resources, RESOURCE_WINDOW, id, definitions),
                                         resource_comm(resources, RESOURCE_WINDOW, id),
                                         OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS);
    files_write(resources, definitions, writer);
}

void resource_counts_init(struct resource_counts *counts, struct resources *resources)
{
    counts->resources = resources;
    for (int kind = 0; kind < RESOURCE_KINDS; kind++)
        counts->by_comm[kind] = creation_counts_new();
}

void resource_counts_clear(struct resource_counts *counts)
{
    for (int kind = 0; kind < RESOURCE_KINDS; kind++)
        g_hash_table_unref(counts->by_comm[kind]);
}

static uint32_t resources_add(struct resources *resources, enum resource_kind kind, struct resource_key key,
                              uint32_t rank, const char *name)
{
    g_mutex_lock(&resources->lock);
    uint32_t id = id_table_add(&resources->keys[kind], &key, sizeof key);
    g_array_set_size(resources->names[kind], id_table_count(&resources->keys[kind]));
    struct resource_name *known = &g_array_index(resources->names[kind], struct resource_name, id);
    if (!known->text || rank < known->rank)
        *known = (struct resource_name){rank, g_intern_string(name)};
    g_mutex_unlock(&resources->lock);
    return id;
}

uint32_t resource_create(struct resource_counts *counts, enum resource_kind kind, OTF2_CommRef comm,
                         struct creation creation, const char *name)
{
    struct resource_key key = {.comm = comm,
                               .owner = comm == COMM_SELF ? creation.rank : 0,
                               .ordinal = creation_count(counts->by_comm[kind], comm, creation)};
    return creation.omitted ? OTF2_UNDEFINED_UINT32 : resources_add(counts->resources, kind, key, creation.rank, name);
}

OTF2_IoHandleRef private_handle_define(struct resources *resources, struct private_handle handle, const char *path)
{
    struct resource_key key = {OTF2_UNDEFINED_COMM, handle.rank,         handle.ordinal,
                               handle.paradigm,     handle.is_inherited, handle.inherited_mode};
    return resources_add(resources, RESOURCE_FILE, key, handle.rank, path);
}

void resources_pack(const struct resources *resources, struct pack_buffer *buffer)
{
    for (int kind = 0; kind < RESOURCE_KINDS; kind++) {
        pack_buffer_put_number(buffer, resources->names[kind]->len);
        for (uint32_t id = 0; id < resources->names[kind]->len; id++) {
            const struct resource_name *name = &g_array_index(resources->names[kind], struct resource_name, id);
            pack_buffer_put(buffer, id_table_get(&resources->keys[kind], id, NULL), sizeof(struct resource_key));
            pack_buffer_put_number(buffer, name->rank);
            pack_buffer_put(buffer, name->text, strlen(name->text) + 1);
        }
    }
}

void resources_unpack(struct resources *resources, struct pack_buffer *buffer, struct renumbering *renumbering)
{
    static const OTF2_MappingType types[] = {
        [RESOURCE_WINDOW] = OTF2_MAPPING_RMA_WIN, [RESOURCE_FILE] = OTF2_MAPPING_IO_HANDLE};
    for (int kind = 0; kind < RESOURCE_KINDS; kind++) {
        for (uint64_t left = pack_buffer_take_number(buffer); left > 0; left--) {
            struct resource_key key = *(const struct resource_key *)pack_buffer_take(buffer, NULL);
            key.comm = renumbering_find(renumbering, OTF2_MAPPING_COMM, key.comm);
            uint32_t rank = pack_buffer_take_number(buffer);
            renumbering_add(renumbering, types[kind],
                            resources_add(resources, kind, key, rank, pack_buffer_take(buffer, NULL)));
        }
    }
}
