/* What tracerec says in OTF2's parameter records. */
#include "analyzer/read/reader.h"

enum { MOST_REMARKS = 1000 };

static bool is_parameter(const struct reader *reader, OTF2_ParameterRef id, enum known_parameter which)
{
    return id == reader->definitions->parameters[which];
}

static OTF2_CallbackCode on_unsigned(EVENT, OTF2_ParameterRef id, uint64_t value)
{
    struct reader *reader = reader_at(data, tick);
    if (is_parameter(reader, id, PARAMETER_OFF_CPU))
        sample_events_off_cpu(reader, value);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_integer(EVENT, OTF2_ParameterRef id, G_GNUC_UNUSED int64_t value)
{
    struct reader *reader = reader_at(data, tick);
    if (is_parameter(reader, id, PARAMETER_ITERATION))
        *array_push(&reader->location->iterations) = reader_mark(reader);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(EVENT, OTF2_ParameterRef id, OTF2_StringRef value)
{
    struct reader *reader = reader_at(data, tick);
    struct remark remark = {id_map_get(&reader->definitions->raw.strings.by_id, value), reader->location->info.rank,
                            is_parameter(reader, id, PARAMETER_WARNING)};
    if (remark.text != NONE && (remark.is_warning || is_parameter(reader, id, PARAMETER_THROTTLED)) &&
        reader->location->remarks.count < MOST_REMARKS)
        *array_push(&reader->location->remarks) = remark;
    return OTF2_CALLBACK_SUCCESS;
}

void parameter_events_register(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetParameterUnsignedIntCallback(callbacks, on_unsigned);
    OTF2_EvtReaderCallbacks_SetParameterIntCallback(callbacks, on_integer);
    OTF2_EvtReaderCallbacks_SetParameterStringCallback(callbacks, on_string);
}
