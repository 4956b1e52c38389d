/* The records that a script's actions stand for. */
#include <string.h>

#include "actions.h"
#include "common/channel_sum.h"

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
    if (phase == AT_LEAVE && argument_text(words, "sources"))
        OTF2_AttributeList_AddGroupRef(builder->attributes, ATTRIBUTE_SOURCES,
                                       define_ranks(builder, argument_text(words, "sources")));
    if (phase == AT_ENTER && !request)
        OTF2_EvtWriter_MpiCollectiveBegin(EVENT);
    else if (phase == AT_LEAVE && !request)
        OTF2_EvtWriter_MpiCollectiveEnd(EVENT, op, communicator, root, sent, received);
    else if (phase == AT_LEAVE)
        OTF2_EvtWriter_NonBlockingCollectiveComplete(EVENT, op, communicator, root, sent, received, request);
    return true;
}

/* "sample main>f access=2 address=64 data=counts offset=0" writes eight bytes. */
static OTF2_ErrorCode write_sample(struct builder *builder, char **words, OTF2_TimeStamp tick)
{
    OTF2_CallingContextRef context = define_context(builder, words[1]);
    if (argument_text(words, "access"))
        OTF2_AttributeList_AddUint8(builder->attributes, ATTRIBUTE_ACCESS, ARGUMENT("access", 0));
    if (argument_text(words, "address")) {
        OTF2_AttributeList_AddUint64(builder->attributes, ATTRIBUTE_ADDRESS, ARGUMENT("address", 0));
        OTF2_AttributeList_AddUint8(builder->attributes, ATTRIBUTE_WIDTH, 8);
    }
    if (argument_text(words, "data")) {
        OTF2_AttributeList_AddStringRef(builder->attributes, ATTRIBUTE_DATA,
                                        define_string(builder, argument_text(words, "data")));
        OTF2_AttributeList_AddUint64(builder->attributes, ATTRIBUTE_OFFSET, ARGUMENT("offset", 0));
    }
    return OTF2_EvtWriter_CallingContextSample(EVENT, context, 2, 0);
}

/* In a gap: "sends peer=1 tags=7+7+8", "receives" alone for uncounted ones, or "collectives count=3". */
static OTF2_ErrorCode write_count(struct builder *builder, char **words, uint8_t counted, OTF2_TimeStamp tick)
{
    g_auto(GStrv) tags = g_strsplit(argument_text(words, "tags") ?: "", "+", -1);
    uint64_t sum = 0;
    for (char **tag = tags; *tag; tag++)
        sum += tag_hash(g_ascii_strtoull(*tag, NULL, 10));
    if (*tags) {
        OTF2_AttributeList_AddUint32(builder->attributes, ATTRIBUTE_PEER, ARGUMENT("peer", 0));
        OTF2_AttributeList_AddUint32(builder->attributes, ATTRIBUTE_TAG, g_ascii_strtoull(*tags, NULL, 10));
        OTF2_AttributeList_AddUint64(builder->attributes, ATTRIBUTE_TAG_SUM, sum);
    }
    OTF2_AttributeList_AddCommRef(builder->attributes, ATTRIBUTE_COMM, ARGUMENT("comm", 0));
    OTF2_AttributeList_AddUint8(builder->attributes, ATTRIBUTE_COUNTED, counted);
    return OTF2_EvtWriter_ParameterUnsignedInt(EVENT, PARAMETER_GAP_COUNT, ARGUMENT("count", g_strv_length(tags)));
}

/* These return whether they know the action, and write it if `now`. */
static bool write_opening(struct builder *builder, char **words, bool now, OTF2_TimeStamp tick)
{
    ACTION("program", OTF2_EvtWriter_ProgramBegin(EVENT, define_string(builder, "/usr/bin/app"), 0, NULL));
    ACTION("flush", OTF2_EvtWriter_BufferFlush(EVENT, builder_tick(builder, ARGUMENT("until", 0))));
    ACTION("enter", OTF2_EvtWriter_Enter(EVENT, define_region(builder, words[1])));
    ACTION("sample", write_sample(builder, words, tick));
    ACTION("slept", OTF2_AttributeList_AddCallingContextRef(builder->attributes, ATTRIBUTE_SLEEPER,
                                                            define_context(builder, words[1]))
                        ?: OTF2_EvtWriter_ParameterUnsignedInt(EVENT, PARAMETER_OFF_CPU, ARGUMENT("for", 0)));
    ACTION("off", OTF2_EvtWriter_ParameterUnsignedInt(EVENT, PARAMETER_OFF_CPU, ARGUMENT("for", 0)));
    ACTION("stall", OTF2_EvtWriter_ParameterUnsignedInt(EVENT, PARAMETER_CORE_WAIT, ARGUMENT("for", 0)));
    ACTION("cpus", OTF2_EvtWriter_ParameterString(EVENT, PARAMETER_CPUS, define_string(builder, words[1])));
    ACTION("lived", OTF2_EvtWriter_ParameterUnsignedInt(EVENT, PARAMETER_LIVED_ON, ARGUMENT("for", 0)));
    ACTION("ran", OTF2_EvtWriter_ParameterUnsignedInt(EVENT, PARAMETER_CPU_TIME, ARGUMENT("for", 0)));
    ACTION("iteration", OTF2_EvtWriter_ParameterInt(EVENT, PARAMETER_ITERATION, 0));
    ACTION("throttled", OTF2_EvtWriter_ParameterString(EVENT, PARAMETER_THROTTLED, define_string(builder, words[1])));
    ACTION("warning", OTF2_EvtWriter_ParameterString(EVENT, PARAMETER_WARNING, define_string(builder, words[1])));
    ACTION("memory", OTF2_EvtWriter_ParameterUnsignedInt(EVENT, PARAMETER_RESIDENT, ARGUMENT("resident", 0))
        ?: OTF2_EvtWriter_ParameterUnsignedInt(EVENT, PARAMETER_PRIVATE, ARGUMENT("private", 0))
        ?: OTF2_EvtWriter_ParameterUnsignedInt(EVENT, PARAMETER_ALLOCATED, ARGUMENT("allocated", 0)));
    /* These are for nonsense. A gap that makes sense is a statement. */
    ACTION("gap_begin", OTF2_EvtWriter_ParameterUnsignedInt(EVENT, PARAMETER_GAP_BEGIN, 0));
    ACTION("gap_time", OTF2_AttributeList_AddCallingContextRef(builder->attributes, ATTRIBUTE_CONTEXT, define_context(builder, words[1]))
        ?: OTF2_AttributeList_AddUint8(builder->attributes, ATTRIBUTE_EDGE, ARGUMENT("order", 0))
        ?: OTF2_AttributeList_AddUint64(builder->attributes, ATTRIBUTE_VISITS, ARGUMENT("req", 0))
        ?: OTF2_EvtWriter_ParameterUnsignedInt(EVENT, PARAMETER_GAP_TIME, 0));
    ACTION("gap_resume", OTF2_EvtWriter_ParameterUnsignedInt(EVENT, PARAMETER_GAP_RESUME, 0));
    ACTION("gap_end", OTF2_EvtWriter_ParameterUnsignedInt(EVENT, PARAMETER_GAP_END, 0));
    ACTION("resume", OTF2_EvtWriter_MeasurementOnOff(EVENT, OTF2_MEASUREMENT_ON));
    ACTION("sends", write_count(builder, words, 0, tick));
    ACTION("receives", write_count(builder, words, 1, tick));
    ACTION("collectives", write_count(builder, words, 2, tick));
    ACTION("send", OTF2_EvtWriter_MpiSend(EVENT, ENVELOPE("to")));
    ACTION("isend", OTF2_EvtWriter_MpiIsend(EVENT, ENVELOPE("to"), REQUEST));
    ACTION("post", OTF2_EvtWriter_MpiIrecvRequest(EVENT, REQUEST));
    ACTION("start", OTF2_AttributeList_AddCommRef(builder->attributes, ATTRIBUTE_COMM, ARGUMENT("comm", 0))
                        ?: OTF2_EvtWriter_NonBlockingCollectiveRequest(EVENT, REQUEST));
    return false;
}

/* A negative peer or tag is a wildcard. */
static OTF2_ErrorCode add_envelope(struct builder *builder, char **words)
{
    int64_t peer = ARGUMENT("from", ARGUMENT("to", -1)), tag = ARGUMENT("tag", 0);
    if (peer >= 0)
        OTF2_AttributeList_AddUint32(builder->attributes, ATTRIBUTE_PEER, peer);
    if (tag >= 0)
        OTF2_AttributeList_AddUint32(builder->attributes, ATTRIBUTE_TAG, tag);
    return OTF2_AttributeList_AddCommRef(builder->attributes, ATTRIBUTE_COMM, ARGUMENT("comm", 0));
}

/* "pending to=1" is a send, "pending from=1" a receive, and "pending" alone a collective. */
static OTF2_ErrorCode write_pending(struct builder *builder, char **words, OTF2_TimeStamp tick)
{
    add_envelope(builder, words);
    OTF2_AttributeList_AddUint8(builder->attributes, ATTRIBUTE_PENDING,
                                ARGUMENT("to", -2) > -2     ? 1
                                : ARGUMENT("from", -2) > -2 ? 2
                                                            : 3);
    return OTF2_EvtWriter_MpiRequestTest(EVENT, ARGUMENT("req", 0));
}

static bool write_closing(struct builder *builder, char **words, bool now, OTF2_TimeStamp tick)
{
    ACTION("exit", OTF2_EvtWriter_ProgramEnd(EVENT, ARGUMENT("status", OTF2_UNDEFINED_INT64)));
    ACTION("tested", OTF2_EvtWriter_MpiRequestTest(EVENT, REQUEST));
    ACTION("stop", OTF2_EvtWriter_MeasurementOnOff(EVENT, OTF2_MEASUREMENT_OFF));
    ACTION("pending", write_pending(builder, words, tick));
    ACTION("unfinished", OTF2_AttributeList_AddUint8(builder->attributes, ATTRIBUTE_UNFINISHED, 1));
    ACTION("polls", OTF2_AttributeList_AddUint64(builder->attributes, ATTRIBUTE_POLLS, ARGUMENT("count", 1)));
    ACTION("leave", OTF2_EvtWriter_Leave(EVENT, define_region(builder, words[1])));
    ACTION("recv", OTF2_EvtWriter_MpiRecv(EVENT, ENVELOPE("from")));
    ACTION("irecv", OTF2_EvtWriter_MpiIrecv(EVENT, ENVELOPE("from"), REQUEST));
    ACTION("done", OTF2_EvtWriter_MpiIsendComplete(EVENT, REQUEST));
    ACTION("cancelled", OTF2_EvtWriter_MpiRequestCancelled(EVENT, REQUEST));
    ACTION("found", add_envelope(builder, words));
    return false;
}

void action_write(struct builder *builder, char **words, enum phase phase, int64_t time)
{
    OTF2_TimeStamp tick = builder_tick(builder, ARGUMENT("at", time));
    if (!write_collective(builder, words, phase, tick) && !write_opening(builder, words, phase == AT_ENTER, tick) &&
        !write_closing(builder, words, phase == AT_LEAVE, tick) && !thread_action_write(builder, words, phase, tick) &&
        !object_action_write(builder, words, phase, tick) && !device_action_write(builder, words, phase, tick))
        g_error("trace script: cannot write '%s' at %" G_GINT64_FORMAT, words[0], time);
}
