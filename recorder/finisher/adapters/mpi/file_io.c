/* MPI-IO. */
#include "recorder/finisher/adapters/mpi/calls.h"

struct open_file {
    OTF2_IoHandleRef id;
    OTF2_CommRef comm;
    struct transfer split; /* MPI allows one split access at a time */
};

void file_open_begin(struct mpi_call *call, struct mpi_state *state, struct location *location,
                     const struct journal_file_open *record)
{
    call->subject = &record->head;
    call->comm = mpi_call_find_comm(call, state, record->comm);
    mpi_call_await_members(call, state, location, call->comm);
}

OTF2_IoHandleRef file_add(struct mpi_state *state, OTF2_CommRef comm, uint64_t handle, const char *name,
                          struct creation creation)
{
    if (comm == OTF2_UNDEFINED_COMM || !name) {
        g_hash_table_remove(state->files, GSIZE_TO_POINTER(handle));
        return OTF2_UNDEFINED_IO_HANDLE;
    }
    struct open_file file = {resource_create(&state->resource_counts, RESOURCE_FILE, comm, creation, name),
                             .comm = comm};
    g_hash_table_insert(state->files, GSIZE_TO_POINTER(handle), g_memdup2(&file, sizeof file));
    return file.id;
}

void file_create(const struct mpi_call *call, struct mpi_state *state, struct location *location, uint64_t handle)
{
    const struct journal_file_open *record = (const struct journal_file_open *)call->subject;
    const char *name = record_text(&record->head, record->name);
    file_name_add(state, name);
    OTF2_IoHandleRef id = file_add(state, call->comm, handle, name, mpi_creation(state, location->time, handle));
    if (id != OTF2_UNDEFINED_IO_HANDLE)
        OTF2_EvtWriter_IoCreateHandle(location->writer, NULL, location->time, id, record->head.detail,
                                      record->creation_flags, record->status_flags);
}

OTF2_IoHandleRef file_find(const struct mpi_state *state, uint64_t handle)
{
    const struct open_file *file = g_hash_table_lookup(state->files, GSIZE_TO_POINTER(handle));
    return file ? file->id : OTF2_UNDEFINED_IO_HANDLE;
}

void file_name_add(struct mpi_state *state, const char *name)
{
    if (name)
        g_hash_table_insert(state->file_names, GSIZE_TO_POINTER(journal_file_name_hash(name, SIZE_MAX)),
                            (char *)g_intern_string(name));
}

const char *file_name_find(const struct mpi_state *state, uint64_t hash)
{
    return g_hash_table_lookup(state->file_names, GSIZE_TO_POINTER(hash));
}

OTF2_IoHandleRef file_name_define(struct mpi_state *state, uint64_t hash)
{
    const char *name = file_name_find(state, hash);
    struct private_handle handle = {state->rank->number, name ? g_quark_from_static_string(name) : 0,
                                    .paradigm = IO_PARADIGM_MPI};
    return name ? private_handle_define(state->resource_counts.resources, handle, name) : OTF2_UNDEFINED_IO_HANDLE;
}

static void file_access(struct mpi_call *call, struct mpi_state *state, struct location *location,
                        const struct journal_file *record, struct open_file *file)
{
    struct transfer transfer = {.kind = REQUEST_IO,
                                .comm = record->collective ? file->comm : OTF2_UNDEFINED_COMM,
                                .resource = file->id,
                                .bytes = record->bytes};
    transfer_start(&transfer, &state->transfers, location);
    bool blocking = record->mode == JOURNAL_BLOCKING;
    OTF2_IoOperationMode mode =
        record->head.detail == JOURNAL_FILE_READ ? OTF2_IO_OPERATION_MODE_READ : OTF2_IO_OPERATION_MODE_WRITE;
    OTF2_IoOperationFlag flags = (record->collective ? OTF2_IO_OPERATION_FLAG_COLLECTIVE : 0) |
                                 (blocking ? 0 : OTF2_IO_OPERATION_FLAG_NON_BLOCKING);
    OTF2_EvtWriter_IoOperationBegin(location->writer, NULL, location->time, file->id, mode, flags, record->bytes,
                                    transfer.id);
    if (!blocking)
        OTF2_EvtWriter_IoOperationIssued(location->writer, NULL, location->time, file->id, transfer.id);
    *(record->mode == JOURNAL_SPLIT ? &file->split : &call->transfer) = transfer;
}

void file_call_begin(struct mpi_call *call, struct mpi_state *state, struct location *location,
                     const struct journal_file *record)
{
    struct open_file *file = g_hash_table_lookup(state->files, GSIZE_TO_POINTER(record->handle));
    if (!file)
        return;
    if (call->ending == CALL_IS_CUT_OFF) {
        if (record->collective && record->mode != JOURNAL_IMMEDIATE)
            mpi_call_await_members(call, state, location, file->comm);
        return;
    }

    switch (record->head.detail) {
    case JOURNAL_FILE_READ:
    case JOURNAL_FILE_WRITE:
        file_access(call, state, location, record, file);
        break;
    case JOURNAL_FILE_END_SPLIT:
        call->transfer = file->split;
        file->split.active = false;
        break;
    case JOURNAL_FILE_CLOSE:
        /* Before the call returns, another thread may get the handle for a new file. */
        call->subject = &record->head;
        call->transfer.resource = file->id;
        g_hash_table_remove(state->files, GSIZE_TO_POINTER(record->handle));
        break;
    default:
        break;
    }
}
