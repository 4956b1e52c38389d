/* Converts the records of format/io.h. */
#include "recorder/finisher/convert/gap.h"
#include "recorder/format/io.h"

#include <string.h>

/* Each opening has a handle while it lasts. Then that serves again, so a loop of openings needs one definition. */
struct handle_pool {
    GArray *unused;             /* OTF2_IoHandleRef */
    OTF2_IoHandleRef inherited; /* for all descriptors whose opening was not seen */
};

struct file {
    const struct journal_io_file *record;
    struct handle_pool pools[2]; /* by is_stdio */
};

struct opening {
    const struct file *file;
    struct handle_pool *pool;
    OTF2_IoHandleRef handle;
};

struct process_state {
    struct converter *converter;
    GArray *files;        /* by number, from 1 */
    GHashTable *openings; /* by descriptor */
    uint32_t handle_count;
    uint64_t operation_count;
    bool has_summed_opens;
};

/* What is written when a call returns. */
struct ending {
    const struct journal_io *record;
    struct opening opening;
    uint64_t operation;
};

struct thread_state {
    struct process_state *process;
    struct ending endings[2];
    unsigned ending_count;
};

/* ---- Call paths ---- */

/* Of the C library's frames only the outermost says anything, such as fprintf. The same goes for a language's runtime.
 */
static const struct context *call_drop_system(const struct context *call, struct definitions *definitions)
{
    const struct context *caller = call->parent;
    while (caller && caller->parent && region_is_system(definitions, caller->region) &&
           region_is_system(definitions, caller->parent->region))
        caller = caller->parent;
    return context_define(definitions, caller, call->region, call->position);
}

static void *world_open(const struct conversion *conversion, const struct rank *ranks, uint32_t rank_count)
{
    for (const struct rank *rank = ranks; rank < ranks + rank_count; rank++) {
        for (guint i = 0; i < rank->sites->len; i++) {
            const struct journal_site *record = rank->process->sites->pdata[i];
            struct site *site = &g_array_index(rank->sites, struct site, i);
            if (!journal_role_accesses_files(record->paradigm, record->role))
                continue;
            site->context = call_drop_system(site->context, conversion->definitions);
            site->may_be_nested = context_is_truncation(context_root(site->context), conversion->definitions);
        }
    }
    return conversion->definitions;
}

/* ---- Handles ---- */

static void file_clear(void *data)
{
    struct file *file = data;
    for (size_t i = 0; i < G_N_ELEMENTS(file->pools); i++)
        g_clear_pointer(&file->pools[i].unused, g_array_unref);
}

static void *process_open(G_GNUC_UNUSED void *world, struct converter *converter)
{
    struct process_state *process = g_new(struct process_state, 1);
    *process = (struct process_state){.converter = converter,
                                      .files = g_array_new(FALSE, FALSE, sizeof(struct file)),
                                      .openings = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_array_set_clear_func(process->files, file_clear);
    const GPtrArray *records = converter->rank->process->adapter_records;
    for (guint i = 0; i < records->len; i++) {
        const struct handle_pool empty = {NULL, OTF2_UNDEFINED_IO_HANDLE};
        struct file file = {records->pdata[i], {empty, empty}};
        if (file.record->head.kind == JOURNAL_IO_FILE)
            g_array_append_val(process->files, file);
    }
    return process;
}

static void process_close(void *state)
{
    struct process_state *process = state;
    g_array_unref(process->files);
    g_hash_table_unref(process->openings);
    g_free(process);
}

static OTF2_IoHandleRef handle_define(struct process_state *process, const struct opening *opening, bool is_inherited)
{
    const struct journal_io_file *file = opening->file->record;
    struct private_handle handle = {process->converter->rank->number, process->handle_count++,
                                    opening->pool == opening->file->pools ? IO_PARADIGM_POSIX : IO_PARADIGM_ISOC,
                                    file->head.detail, is_inherited};
    return private_handle_define(comms_resources(process->converter->conversion->comms), handle, file->path);
}

/* Its handle is undefined unless the descriptor was seen to be opened. */
static struct opening opening_find(struct process_state *process, const struct journal_io *record)
{
    struct file *file = &g_array_index(process->files, struct file, record->file - 1);
    const struct opening *known = g_hash_table_lookup(process->openings, GINT_TO_POINTER(record->descriptor));
    if (known && record->head.detail != JOURNAL_IO_OPEN &&
        (known->file == file || strcmp(known->file->record->path, file->record->path) == 0))
        return *known;
    return (struct opening){file, &file->pools[record->is_stdio != 0], OTF2_UNDEFINED_IO_HANDLE};
}

static void opening_begin(struct process_state *process, struct location *location, int descriptor,
                          struct opening opening)
{
    GArray *unused = opening.pool->unused;
    if (unused && unused->len > 0) {
        opening.handle = g_array_index(unused, OTF2_IoHandleRef, unused->len - 1);
        g_array_set_size(unused, unused->len - 1);
    } else {
        opening.handle = handle_define(process, &opening, false);
    }
    g_hash_table_insert(process->openings, GINT_TO_POINTER(descriptor), g_memdup2(&opening, sizeof opening));
    const struct journal_io_file *file = opening.file->record;
    OTF2_EvtWriter_IoCreateHandle(location->writer, NULL, location->time, opening.handle, file->head.detail,
                                  file->creation_flags, file->status_flags);
}

static OTF2_IoHandleRef handle_inherit(struct process_state *process, const struct opening *opening)
{
    if (opening->pool->inherited == OTF2_UNDEFINED_IO_HANDLE)
        opening->pool->inherited = handle_define(process, opening, true);
    return opening->pool->inherited;
}

/* Only the end of a handle can name the file of a close, so one whose opening lies in a gap ends a handle too. */
static void opening_end(struct process_state *process, struct location *location, struct opening opening)
{
    if (opening.handle == OTF2_UNDEFINED_IO_HANDLE && process->has_summed_opens) {
        opening.handle = handle_inherit(process, &opening);
        opening.pool->inherited = OTF2_UNDEFINED_IO_HANDLE;
    }
    if (opening.handle == OTF2_UNDEFINED_IO_HANDLE)
        return;
    OTF2_EvtWriter_IoDestroyHandle(location->writer, NULL, location->time, opening.handle);
    if (!opening.pool->unused)
        opening.pool->unused = g_array_new(FALSE, FALSE, sizeof(OTF2_IoHandleRef));
    g_array_append_val(opening.pool->unused, opening.handle);
}

/* ---- Calls ---- */

static void *thread_open(void *process, G_GNUC_UNUSED struct thread *thread)
{
    struct thread_state *state = g_new0(struct thread_state, 1);
    state->process = process;
    return state;
}

static void thread_close(void *state, G_GNUC_UNUSED struct thread *thread)
{
    g_free(state);
}

static void operation_begin(struct process_state *process, struct location *location, struct ending *ending)
{
    static const OTF2_IoOperationMode modes[] = {[JOURNAL_IO_READ] = OTF2_IO_OPERATION_MODE_READ,
                                                 [JOURNAL_IO_WRITE] = OTF2_IO_OPERATION_MODE_WRITE,
                                                 [JOURNAL_IO_SYNC] = OTF2_IO_OPERATION_MODE_FLUSH};
    struct opening *opening = &ending->opening;
    if (opening->handle == OTF2_UNDEFINED_IO_HANDLE)
        opening->handle = handle_inherit(process, opening);
    ending->operation = process->operation_count++;
    OTF2_EvtWriter_IoOperationBegin(location->writer, NULL, location->time, opening->handle,
                                    modes[ending->record->head.detail], OTF2_IO_OPERATION_FLAG_NONE,
                                    ending->record->bytes, ending->operation);
}

extern const struct adapter io_adapter;

/* A thread may be cancelled in a call, or jump out of it. Only if the recording ends there is it stuck. */
static bool call_was_left(struct thread *thread)
{
    const struct call *call = thread_call(thread);
    return call->ending == CALL_FAILS || (call->ending == CALL_IS_CUT_OFF &&
                                          (thread->converter->rank->process->exit || record_peek(&thread->stream)));
}

static void thread_take(void *data, struct thread *thread, const struct journal_head *head)
{
    struct thread_state *state = data;
    struct process_state *process = state->process;
    const struct journal_io *record = (const struct journal_io *)head;
    if (thread->depth == 0 || thread_call(thread)->is_scope)
        return;
    struct call *call = thread_call(thread);
    if (call->ending != CALL_RETURNS) {
        const struct journal_head *next = record_peek(&thread->stream);
        if ((!next || next->kind != JOURNAL_IO) && call_was_left(thread))
            thread_leave(thread);
        return;
    }
    if (!call->owner) {
        call->owner = &io_adapter;
        call->owner_state = state;
        state->ending_count = 0;
    }
    if (record->file - 1 >= process->files->len || head->detail >= JOURNAL_IO_OTHER || call->owner != &io_adapter ||
        state->ending_count == G_N_ELEMENTS(state->endings))
        return;

    struct ending *ending = &state->endings[state->ending_count++];
    *ending = (struct ending){.record = record, .opening = opening_find(process, record)};
    /* Before a close returns, another thread may get the descriptor for a new file. */
    if (head->detail == JOURNAL_IO_CLOSE)
        g_hash_table_remove(process->openings, GINT_TO_POINTER(record->descriptor));
    else if (head->detail != JOURNAL_IO_OPEN)
        operation_begin(process, &thread->location, ending);
}

static void call_leave(void *data, struct thread *thread)
{
    struct thread_state *state = data;
    struct location *location = &thread->location;
    for (const struct ending *ending = state->endings; ending < state->endings + state->ending_count; ending++) {
        if (ending->record->head.detail == JOURNAL_IO_OPEN)
            opening_begin(state->process, location, ending->record->descriptor, ending->opening);
        else if (ending->record->head.detail == JOURNAL_IO_CLOSE)
            opening_end(state->process, location, ending->opening);
        else
            OTF2_EvtWriter_IoOperationComplete(location->writer, NULL, location->time, ending->opening.handle,
                                               ending->record->bytes, ending->operation);
    }
    state->ending_count = 0;
    /* The span of a run is time spent waiting only if its calls are polls. */
    if (OTF2_AttributeList_TestAttributeByID(location->attributes, ATTRIBUTE_SPAN))
        OTF2_AttributeList_RemoveAttribute(location->attributes, ATTRIBUTE_SPAN);
}

static void gap_sum(void *data, struct thread *thread, const struct gap_path *path, const struct journal_gap_sum *sum)
{
    struct process_state *process = ((struct thread_state *)data)->process;
    struct location *location = &thread->location;
    process->has_summed_opens |= sum->tag == JOURNAL_IO_OPEN;
    if (sum->key[0] - 1 < process->files->len) {
        struct file *file = &g_array_index(process->files, struct file, sum->key[0] - 1);
        struct opening opening = {.file = file, .pool = &file->pools[sum->key[1] & 1]};
        OTF2_AttributeList_AddIoHandleRef(location->attributes, ATTRIBUTE_FILE, handle_inherit(process, &opening));
    }
    gap_write_file(thread, path, sum->tag, sum->amounts);
}

static const uint16_t sizes[UINT8_MAX + 1] = {[JOURNAL_IO] = sizeof(struct journal_io)};

const struct adapter io_adapter = {.first_kind = JOURNAL_IO,
                                   .last_kind = JOURNAL_IO,
                                   .sizes = sizes,
                                   .world_open = world_open,
                                   .process_open = process_open,
                                   .process_close = process_close,
                                   .thread_open = thread_open,
                                   .thread_take = thread_take,
                                   .gap_sum = gap_sum,
                                   .call_leave = call_leave,
                                   .thread_close = thread_close};
