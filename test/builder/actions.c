/* The records that a script's actions stand for. */
#include <string.h>

#include "state.h"

#define EVENT builder->events, NULL, tick
#define ARGUMENT(key, otherwise) argument(words, key, otherwise)
#define ENVELOPE(peer) ARGUMENT(peer, 0), ARGUMENT("comm", 0), ARGUMENT("tag", 0), ARGUMENT("bytes", 8)
#define REQUEST ARGUMENT("req", 1)
#define IS(word) (strcmp(words[0], word) == 0)

static const char *const collectives[] = {
    [OTF2_COLLECTIVE_OP_BARRIER] = "barrier",
    [OTF2_COLLECTIVE_OP_BCAST] = "bcast",
    [OTF2_COLLECTIVE_OP_GATHER] = "gather",
    [OTF2_COLLECTIVE_OP_ALLTOALLV] = "alltoallv",
    [OTF2_COLLECTIVE_OP_ALLREDUCE] = "allreduce",
    [OTF2_COLLECTIVE_OP_REDUCE] = "reduce",
    [OTF2_COLLECTIVE_OP_SCAN] = "scan",
    [OTF2_COLLECTIVE_OP_CREATE_HANDLE] = "create",
    [OTF2_COLLECTIVE_OP_DESTROY_HANDLE] = "destroy",
};

/* "allreduce" is a blocking operation; "allreduce req=3" completes what "start req=3" began. */
static bool write_collective(struct builder *builder, char **words, enum phase phase, OTF2_TimeStamp tick)
{
    OTF2_CollectiveOp op = 0;
    while (op < G_N_ELEMENTS(collectives) && g_strcmp0(collectives[op], words[0]) != 0)
        op++;
    if (op == G_N_ELEMENTS(collectives))
        return false;
    int64_t bytes = op == OTF2_COLLECTIVE_OP_BARRIER ? 0 : 8, request = ARGUMENT("req", 0);
    uint32_t communicator = ARGUMENT("comm", 0), root = ARGUMENT("root", OTF2_COLLECTIVE_ROOT_NONE);
    uint64_t sent = ARGUMENT("sent", bytes), received = ARGUMENT("received", bytes);
    if (phase == AT_ENTER && !request)
        OTF2_EvtWriter_MpiCollectiveBegin(EVENT);
    else if (phase == AT_LEAVE && !request)
        OTF2_EvtWriter_MpiCollectiveEnd(EVENT, op, communicator, root, sent, received);
    else if (phase == AT_LEAVE)
        OTF2_EvtWriter_NonBlockingCollectiveComplete(EVENT, op, communicator, root, sent, received, request);
    return true;
}

/* These return whether they know the action, and write it if `now`. */
static bool write_opening(struct builder *builder, char **words, bool now, OTF2_TimeStamp tick)
{
#define ACTION(word, ...) \
    if (IS(word))         \
    return !now || (__VA_ARGS__) == OTF2_SUCCESS
    ACTION("program", OTF2_EvtWriter_ProgramBegin(EVENT, define_string(builder, "/usr/bin/app"), 0, NULL));
    ACTION("flush", OTF2_EvtWriter_BufferFlush(EVENT, builder_tick(builder, ARGUMENT("until", 0))));
    ACTION("enter", OTF2_EvtWriter_Enter(EVENT, define_region(builder, words[1])));
    ACTION("send", OTF2_EvtWriter_MpiSend(EVENT, ENVELOPE("to")));
    ACTION("isend", OTF2_EvtWriter_MpiIsend(EVENT, ENVELOPE("to"), REQUEST));
    ACTION("post", OTF2_EvtWriter_MpiIrecvRequest(EVENT, REQUEST));
    ACTION("start", OTF2_EvtWriter_NonBlockingCollectiveRequest(EVENT, REQUEST));
    ACTION("issue", OTF2_EvtWriter_IoOperationIssued(EVENT, 0, REQUEST));
    ACTION("put", OTF2_EvtWriter_RmaPut(EVENT, 0, ARGUMENT("to", 0), ARGUMENT("bytes", 8), REQUEST));
    ACTION("get", OTF2_EvtWriter_RmaGet(EVENT, 0, ARGUMENT("to", 0), ARGUMENT("bytes", 8), REQUEST));
    ACTION("atomic", OTF2_EvtWriter_RmaAtomic(EVENT, 0, ARGUMENT("to", 0), OTF2_RMA_ATOMIC_TYPE_SWAP, 8, 8, REQUEST));
    return false;
}

static OTF2_ErrorCode add_envelope(struct builder *builder, char **words)
{
    OTF2_AttributeList_AddUint32(builder->attributes, ATTRIBUTE_PEER, ARGUMENT("from", 0));
    OTF2_AttributeList_AddUint32(builder->attributes, ATTRIBUTE_TAG, ARGUMENT("tag", 0));
    return OTF2_AttributeList_AddCommRef(builder->attributes, ATTRIBUTE_COMM, ARGUMENT("comm", 0));
}

static bool write_closing(struct builder *builder, char **words, bool now, OTF2_TimeStamp tick)
{
    ACTION("exit", OTF2_EvtWriter_ProgramEnd(EVENT, 0));
    ACTION("leave", OTF2_EvtWriter_Leave(EVENT, define_region(builder, words[1])));
    ACTION("recv", OTF2_EvtWriter_MpiRecv(EVENT, ENVELOPE("from")));
    ACTION("irecv", OTF2_EvtWriter_MpiIrecv(EVENT, ENVELOPE("from"), REQUEST));
    ACTION("done", OTF2_EvtWriter_MpiIsendComplete(EVENT, REQUEST));
    ACTION("cancelled", OTF2_EvtWriter_MpiRequestCancelled(EVENT, REQUEST));
    ACTION("transferred", OTF2_EvtWriter_IoOperationComplete(EVENT, 0, 8, REQUEST));
    ACTION("found", add_envelope(builder, words));
    return false;
}

void action_write(struct builder *builder, char **words, enum phase phase, int64_t time)
{
    OTF2_TimeStamp tick = builder_tick(builder, ARGUMENT("at", time));
    if (!write_collective(builder, words, phase, tick) && !write_opening(builder, words, phase == AT_ENTER, tick) &&
        !write_closing(builder, words, phase == AT_LEAVE, tick))
        g_error("trace script: cannot write '%s' at %" G_GINT64_FORMAT, words[0], time);
}
