/* Teams, tasks, locks, pthreads and counters. Task 0 is the thread's own. */
#include "actions.h"

#define TEAM (100 + ARGUMENT("team", 0))
#define TASK TEAM, 0, ARGUMENT("task", 0)
#define LOCK OTF2_PARADIGM_OPENMP, ARGUMENT("lock", 0), ARGUMENT("order", 0)

static OTF2_ErrorCode write_acquire(struct builder *builder, char **words, OTF2_TimeStamp tick)
{
    if (argument_text(words, "name"))
        OTF2_AttributeList_AddStringRef(builder->attributes, ATTRIBUTE_LOCK,
                                        define_string(builder, argument_text(words, "name")));
    return OTF2_EvtWriter_ThreadAcquireLock(EVENT, LOCK);
}

/* With gaps: "begin fork=1 size=2 [barriers=3] [in=CONTEXT]". */
static OTF2_ErrorCode write_team_begin(struct builder *builder, char **words, OTF2_TimeStamp tick)
{
    if (argument_text(words, "fork")) {
        OTF2_AttributeList_AddUint64(builder->attributes, ATTRIBUTE_FORK, ARGUMENT("fork", 0));
        OTF2_AttributeList_AddUint32(builder->attributes, ATTRIBUTE_TEAM_SIZE, ARGUMENT("size", 2));
        OTF2_AttributeList_AddUint32(builder->attributes, ATTRIBUTE_BARRIERS, ARGUMENT("barriers", 0));
    }
    if (argument_text(words, "in"))
        OTF2_AttributeList_AddCallingContextRef(builder->attributes, ATTRIBUTE_CONTEXT,
                                                define_context(builder, argument_text(words, "in")));
    return OTF2_EvtWriter_ThreadTeamBegin(EVENT, TEAM);
}

static OTF2_ErrorCode write_counts(struct builder *builder, char **words, OTF2_TimeStamp tick)
{
    OTF2_Type types[UINT8_MAX];
    OTF2_MetricValue values[UINT8_MAX];
    uint8_t count = 0;
    for (; words[count + 1]; count++) {
        types[count] = OTF2_TYPE_UINT64;
        values[count].unsigned_int = g_ascii_strtoull(words[count + 1], NULL, 10);
    }
    return OTF2_EvtWriter_Metric(EVENT, 0, count, types, values);
}

bool thread_action_write(struct builder *builder, char **words, enum phase phase, OTF2_TimeStamp tick)
{
    ON_ENTER("fork", OTF2_EvtWriter_ThreadFork(EVENT, OTF2_PARADIGM_OPENMP, 0));
    ON_ENTER("begin", write_team_begin(builder, words, tick));
    ON_ENTER("worker", OTF2_EvtWriter_ParameterUnsignedInt(EVENT, PARAMETER_MASTER, 0));
    ON_LEAVE("end", OTF2_EvtWriter_ThreadTeamEnd(EVENT, TEAM));
    ON_LEAVE("join", OTF2_EvtWriter_ThreadJoin(EVENT, OTF2_PARADIGM_OPENMP));
    ON_LEAVE("spawn", OTF2_EvtWriter_ThreadTaskCreate(EVENT, TASK));
    ON_LEAVE("switch", OTF2_EvtWriter_ThreadTaskSwitch(EVENT, TASK));
    ON_LEAVE("complete", OTF2_EvtWriter_ThreadTaskComplete(EVENT, TASK));
    ON_LEAVE("acquire", write_acquire(builder, words, tick));
    ON_ENTER("release", OTF2_EvtWriter_ThreadReleaseLock(EVENT, LOCK));
    ON_LEAVE("object", OTF2_AttributeList_AddUint64(builder->attributes, ATTRIBUTE_OBJECT, ARGUMENT("id", 0)));
    ON_ENTER("launch", OTF2_EvtWriter_ThreadCreate(EVENT, TEAM, ARGUMENT("id", 0)));
    ON_ENTER("launched", OTF2_EvtWriter_ThreadBegin(EVENT, TEAM, ARGUMENT("id", 0)));
    ON_LEAVE("finish", OTF2_EvtWriter_ThreadEnd(EVENT, TEAM, ARGUMENT("id", 0)));
    ON_LEAVE("joined", OTF2_EvtWriter_ThreadWait(EVENT, TEAM, ARGUMENT("id", 0)));
    ON_ENTER("count", write_counts(builder, words, tick));
    return false;
}
