/* Policy for MPI-IO. */
#pragma once

#include "recorder/inject/adapters/mpi/call.h"

#include <string.h>

enum { FILE_NAME_MAX = JOURNAL_APPEND_MAX - sizeof(struct journal_file_open) - 1 };

static inline OTF2_IoAccessMode access_mode_encode(int mode)
{
    if (mode & MPI_MODE_RDONLY)
        return OTF2_IO_ACCESS_MODE_READ_ONLY;
    return mode & MPI_MODE_WRONLY ? OTF2_IO_ACCESS_MODE_WRITE_ONLY : OTF2_IO_ACCESS_MODE_READ_WRITE;
}

static inline void file_open_note(struct journal *journal, MPI_Comm comm, const char *name, int mode)
{
    size_t length = name ? strnlen(name, FILE_NAME_MAX) : 0;
    size_t size = journal_size_align(sizeof(struct journal_file_open) + length + 1);
    struct journal_file_open *record = memset(journal_reserve(journal, size), 0, size);
    record->head = journal_head_make(JOURNAL_FILE_OPEN, access_mode_encode(mode), size);
    record->creation_flags = (mode & MPI_MODE_CREATE ? OTF2_IO_CREATION_FLAG_CREATE : 0) |
                             (mode & MPI_MODE_EXCL ? OTF2_IO_CREATION_FLAG_EXCLUSIVE : 0) |
                             (mode & MPI_MODE_SEQUENTIAL ? OTF2_IO_CREATION_FLAG_NO_SEEK : 0) |
                             (mode & MPI_MODE_UNIQUE_OPEN ? OTF2_IO_CREATION_FLAG_UNIQUE : 0);
    record->status_flags = (mode & MPI_MODE_APPEND ? OTF2_IO_STATUS_FLAG_APPEND : 0) |
                           (mode & MPI_MODE_DELETE_ON_CLOSE ? OTF2_IO_STATUS_FLAG_DELETE_ON_CLOSE : 0);
    record->comm = comm_encode(comm);
    if (name)
        memcpy(record->name, name, length);
    journal_commit(journal, size);
}

static inline void file_note(struct journal *journal, enum journal_file_action action, enum journal_mode mode,
                             bool collective, uint64_t handle, uint64_t bytes)
{
    JOURNAL_APPEND(journal, journal_file, JOURNAL_FILE, action, .mode = mode, .collective = collective,
                   .handle = handle, .bytes = bytes);
}
