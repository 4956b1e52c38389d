/* Operations on window 0 and on file 0, both of which the world shares; or with file=NAME on a file of the rank's. */
#include "actions.h"

#define TARGET 0, ARGUMENT("to", OTF2_UNDEFINED_UINT32)
#define TRANSFER 0, ARGUMENT("to", 0)
#define WINDOW_COLLECTIVE(word, operation)                                                    \
    ON_BOTH(word, OTF2_EvtWriter_RmaCollectiveBegin(EVENT),                                   \
            OTF2_EvtWriter_RmaCollectiveEnd(EVENT, operation, OTF2_RMA_SYNC_LEVEL_PROCESS, 0, \
                                            OTF2_COLLECTIVE_ROOT_NONE, 0, 0))
#define HANDLE define_handle(builder, argument_text(words, "file"))
#define FILE_BEGIN(mode, flags)                                                                             \
    OTF2_EvtWriter_IoOperationBegin(EVENT, HANDLE, OTF2_IO_OPERATION_MODE_##mode,                           \
                                    (flags) | (ARGUMENT("all", 0) ? OTF2_IO_OPERATION_FLAG_COLLECTIVE : 0), \
                                    ARGUMENT("asked", ARGUMENT("bytes", 8)), REQUEST)
#define FILE_COMPLETE OTF2_EvtWriter_IoOperationComplete(EVENT, HANDLE, ARGUMENT("bytes", 8), REQUEST)

bool object_action_write(struct builder *builder, char **words, enum phase phase, OTF2_TimeStamp tick)
{
    WINDOW_COLLECTIVE("window", OTF2_COLLECTIVE_OP_CREATE_HANDLE);
    WINDOW_COLLECTIVE("free", OTF2_COLLECTIVE_OP_DESTROY_HANDLE);
    WINDOW_COLLECTIVE("fence", OTF2_COLLECTIVE_OP_BARRIER);
    ON_LEAVE("group", OTF2_EvtWriter_RmaGroupSync(EVENT, 0, 0, define_ranks(builder, words[1])));
    ON_ENTER("lock", OTF2_EvtWriter_RmaRequestLock(EVENT, TARGET, 0,
                                                   ARGUMENT("shared", 0) ? OTF2_LOCK_SHARED : OTF2_LOCK_EXCLUSIVE));
    ON_LEAVE("unlock", OTF2_EvtWriter_RmaReleaseLock(EVENT, TARGET, 0));
    ON_LEAVE("sync", OTF2_EvtWriter_RmaSync(EVENT, TARGET, OTF2_RMA_SYNC_TYPE_MEMORY));
    ON_ENTER("put", OTF2_EvtWriter_RmaPut(EVENT, TRANSFER, ARGUMENT("bytes", 8), REQUEST));
    ON_ENTER("get", OTF2_EvtWriter_RmaGet(EVENT, TRANSFER, ARGUMENT("bytes", 8), REQUEST));
    ON_ENTER("atomic", OTF2_EvtWriter_RmaAtomic(EVENT, TRANSFER, OTF2_RMA_ATOMIC_TYPE_SWAP, 8, 8, REQUEST));

    ON_LEAVE("open", OTF2_EvtWriter_IoCreateHandle(EVENT, HANDLE, OTF2_IO_ACCESS_MODE_READ_WRITE, 0, 0));
    ON_LEAVE("close", OTF2_EvtWriter_IoDestroyHandle(EVENT, HANDLE));
    ON_LEAVE("seek", OTF2_EvtWriter_IoSeek(EVENT, HANDLE, 0, OTF2_IO_SEEK_FROM_START, 0));
    ON_BOTH("read", FILE_BEGIN(READ, 0), FILE_COMPLETE);
    ON_BOTH("write", FILE_BEGIN(WRITE, 0), FILE_COMPLETE);
    ON_BOTH("fsync", FILE_BEGIN(FLUSH, 0), FILE_COMPLETE);
    ON_BOTH("issue", FILE_BEGIN(WRITE, OTF2_IO_OPERATION_FLAG_NON_BLOCKING),
            OTF2_EvtWriter_IoOperationIssued(EVENT, HANDLE, REQUEST));
    ON_LEAVE("transferred", FILE_COMPLETE);
    return false;
}
