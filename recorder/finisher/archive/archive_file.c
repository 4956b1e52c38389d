#include "recorder/finisher/archive/archive_file.h"

#include "config.h"
#include "recorder/common/report.h"

#include <otf2/OTF2_Pthread_Locks.h>
#include <stdlib.h>
#include <unistd.h>

/* A group must fit into one definition chunk. OTF2 spends up to this much on a member, and on the rest. */
enum { BYTES_PER_MEMBER = 10, GROUP_OVERHEAD = 4096 };

/*
 * OTF2 reports every failure here, so the many calls that write need no checks of their own. There is no way back:
 * after a failed write, the library goes on to use a buffer that it has freed.
 */
static OTF2_ErrorCode failure_exit(void *data, const char *file, uint64_t line, const char *function,
                                   OTF2_ErrorCode code, const char *format, va_list arguments)
{
    (void)data, (void)file, (void)line, (void)function;
    if (code == OTF2_WARNING || code == OTF2_DEPRECATED)
        return code;
    static GMutex first_to_fail;
    g_mutex_lock(&first_to_fail);
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    report("cannot write the archive: %s (%s)", OTF2_Error_GetDescription(code), detail);
    _exit(EXIT_FAILURE);
}

static OTF2_FlushType flush_always(void *data, OTF2_FileType type, OTF2_LocationRef location, void *writer, bool final)
{
    (void)data, (void)type, (void)location, (void)writer, (void) final;
    return OTF2_FLUSH;
}

/* A writer that is refused a second chunk flushes its first. Left alone, it would gather 128 MiB. */
static void *chunk_allocate(void *data, OTF2_FileType type, OTF2_LocationRef location, void **chunk, uint64_t size)
{
    (void)data, (void)type, (void)location;
    return *chunk ? NULL : (*chunk = g_malloc(size));
}

static void chunk_free(void *data, OTF2_FileType type, OTF2_LocationRef location, void **chunk, bool final)
{
    (void)data, (void)type, (void)location, (void) final;
    g_clear_pointer(chunk, g_free);
}

OTF2_Archive *archive_open(const char *folder, const char *name, uint64_t longest_list)
{
    static const OTF2_FlushCallbacks flush = {.otf2_pre_flush = flush_always};
    static const OTF2_MemoryCallbacks memory = {chunk_allocate, chunk_free};
    uint64_t definition_chunk =
        CLAMP(longest_list * BYTES_PER_MEMBER + GROUP_OVERHEAD, OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_MAX);
    OTF2_Error_RegisterCallback(failure_exit, NULL);
    OTF2_Archive *archive = OTF2_Archive_Open(folder, name, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN, definition_chunk,
                                              OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flush, NULL);
    OTF2_Archive_SetMemoryCallbacks(archive, &memory, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Pthread_Archive_SetLockingCallbacks(archive, NULL);
    OTF2_Archive_SetCreator(archive, "tracerec " PRODUCT_VERSION);
    return archive;
}
