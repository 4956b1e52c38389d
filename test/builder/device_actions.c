/*
 * As Score-P writes them. A launch names its stream on its enter, with "into stream=S" as its first action; other calls
 * do so on their leave, with "on".
 */
#include "actions.h"

OTF2_ErrorCode add_stream(struct builder *builder, char **words)
{
    uint32_t rank = g_array_index(builder->locations, struct built_location, builder->locations->len - 1).rank;
    return OTF2_AttributeList_AddLocationRef(builder->attributes, ATTRIBUTE_STREAM,
                                             location_id(rank, FIRST_STREAM + ARGUMENT("stream", 0)));
}

bool device_action_write(struct builder *builder, char **words, enum phase phase, OTF2_TimeStamp tick)
{
    ON_LEAVE("into", OTF2_SUCCESS);
    ON_LEAVE("on", add_stream(builder, words));
    ON_LEAVE("event", OTF2_AttributeList_AddUint64(builder->attributes, ATTRIBUTE_EVENT, ARGUMENT("id", 0)));
    ON_ENTER("site", OTF2_EvtWriter_ParameterUnsignedInt(EVENT, PARAMETER_LAUNCH_SITE, ARGUMENT("id", 0)));
    ON_BOTH("copy",
            (strcmp(words[1], "to") == 0 ? OTF2_EvtWriter_RmaGet : OTF2_EvtWriter_RmaPut)(EVENT, 0, 0,
                                                                                          ARGUMENT("bytes", 8), 0),
            OTF2_EvtWriter_RmaOpCompleteBlocking(EVENT, 0, 0));
    return false;
}
