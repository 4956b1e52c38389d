/* What tracerec says in OTF2's parameter records. */
#include "analyzer/read/events/reader.h"

enum { MOST_REMARKS = 1000 };

static bool is_parameter(const struct reader *reader, OTF2_ParameterRef id, enum known_parameter which)
{
    return id == reader->definitions->parameters[which];
}

void on_ParameterUnsignedInt(EVENT, OTF2_ParameterRef id, uint64_t value)
{
    struct reader *reader = reader_at(data, tick);
    if (is_parameter(reader, id, PARAMETER_OFF_CPU))
        sample_events_off_cpu(reader, value);
    else if (is_parameter(reader, id, PARAMETER_CORE_WAIT))
        placement_events_core_wait(reader, value);
    else if (is_parameter(reader, id, PARAMETER_CPU_TIME))
        reader->location->facts.cpu_time = (patan_time)MIN(value, TIME_LIMIT);
}

void on_ParameterInt(EVENT, OTF2_ParameterRef id, G_GNUC_UNUSED int64_t value)
{
    struct reader *reader = reader_at(data, tick);
    if (is_parameter(reader, id, PARAMETER_ITERATION))
        *array_push(&reader->location->iterations) = reader_mark(reader);
}

void on_ParameterString(EVENT, OTF2_ParameterRef id, OTF2_StringRef value)
{
    struct reader *reader = reader_at(data, tick);
    struct remark remark = {id_map_get(&reader->definitions->raw.strings.by_id, value), reader->location->info.rank,
                            is_parameter(reader, id, PARAMETER_WARNING)};
    if (remark.text != NONE && is_parameter(reader, id, PARAMETER_CPUS))
        reader->location->facts.cpus = remark.text + 1;
    if (remark.text != NONE && (remark.is_warning || is_parameter(reader, id, PARAMETER_THROTTLED)) &&
        reader->location->remarks.count < MOST_REMARKS)
        *array_push(&reader->location->remarks) = remark;
}
