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

void file_create(const struct mpi_call *call, struct mpi_state *state, struct location *location, uint64_t handle)
{
    const struct journal_file_open *record = (const struct journal_file_open *)call->subject;
    const char *name = record_text(&record->head, record->name);
    if (call->comm == OTF2_UNDEFINED_COMM || !name) {
        g_hash_table_remove(state->files, GSIZE_TO_POINTER(handle));
        return;
    }
    struct open_file file = {.comm = call->comm};
    file.id = resource_create(&state->resource_counts, RESOURCE_FILE, file.comm, state->rank->number, name);
    g_hash_table_insert(state->files, GSIZE_TO_POINTER(handle), g_memdup2(&file, sizeof file));
    OTF2_EvtWriter_IoCreateHandle(location->writer, NULL, location->time, file.id, record->head.detail,
                                  record->creation_flags, record->status_flags);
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
