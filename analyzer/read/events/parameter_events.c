/* What tracerec says in OTF2's parameter records. */
#include "analyzer/read/events/reader.h"

enum { MOST_REMARKS = 1000 };

static bool is_parameter(const struct reader *reader, OTF2_ParameterRef id, enum known_parameter which)
{
    return id == reader->definitions->parameters[which];
}

/* A reading gives only what has changed. It is no step of the thread's, so the reader's time stays. */
static void memory_note(struct reader *reader, OTF2_TimeStamp tick, enum memory_kind kind, uint64_t bytes)
{
    struct location *location = reader->location;
    patan_time time = definitions_time(reader->definitions, tick);
    struct memory_reading last = location->memory.count ? *array_last(&location->memory) : (struct memory_reading){0};
    if (!location->memory.count || time > last.time) {
        last.time = time;
        *array_push(&location->memory) = last;
    }
    array_last(&location->memory)->bytes[kind] = (int64_t)MIN(bytes, MOST_MEMORY);
}

static void iterations_note(struct reader *reader, uint32_t position, uint64_t count)
{
    uint64_t earlier = location_iteration_count(reader->location);
    if (count > 0)
        *array_push(&reader->location->iterations) = (struct iterations){earlier + count, position};
}

void on_ParameterUnsignedInt(EVENT, OTF2_ParameterRef id, uint64_t value)
{
    for (enum memory_kind kind = 0; kind < MEMORY_KINDS; kind++) {
        if (is_parameter(data, id, PARAMETER_MEMORY + kind)) {
            memory_note(data, tick, kind, value);
            return;
        }
    }
    struct reader *reader = reader_at(data, tick);
    if (is_parameter(reader, id, PARAMETER_OFF_CPU))
        sample_events_off_cpu(reader, value, attribute_value(reader, attributes, ATTRIBUTE_SLEEPER));
    else if (is_parameter(reader, id, PARAMETER_CORE_WAIT))
        placement_events_core_wait(reader, value);
    else if (is_parameter(reader, id, PARAMETER_CPU_TIME))
        reader->location->facts.cpu_time = (patan_time)MIN(value, TIME_LIMIT);
    else if (is_parameter(reader, id, PARAMETER_LIVED_ON))
        reader->last_seen = reader->now + (patan_time)MIN(value, TIME_LIMIT / 2);
    else if (is_parameter(reader, id, PARAMETER_GAP_TIME))
        gap_events_stay(reader, attributes);
    else if (is_parameter(reader, id, PARAMETER_GAP_SUM))
        gap_events_sum(reader, value, attributes);
    else if (is_parameter(reader, id, PARAMETER_GAP_FILE) && reader->is_in_gap)
        file_events_sum(reader, value, attributes);
    else if (is_parameter(reader, id, PARAMETER_GAP_ITERATIONS) && reader->is_in_gap)
        iterations_note(reader, array_last(&reader->location->gaps)->first, MIN(value, UINT32_MAX));
    else if (is_parameter(reader, id, PARAMETER_MASTER))
        team_events_name_master(reader, value);
    else if (is_parameter(reader, id, PARAMETER_GAP_BEGIN))
        gap_events_begin(reader);
    else if (is_parameter(reader, id, PARAMETER_GAP_COUNT))
        omission_events_count(reader, value, attributes);
    else if (is_parameter(reader, id, PARAMETER_GAP_TRAFFIC))
        omission_events_traffic(reader, value, attributes);
    else if (is_parameter(reader, id, PARAMETER_GAP_RESUME))
        gap_events_resume(reader);
    else if (is_parameter(reader, id, PARAMETER_GAP_END))
        gap_events_end(reader);
    else if (is_parameter(reader, id, PARAMETER_LAUNCH_SITE))
        device_events_note_id(reader, value);
}

void on_ParameterInt(EVENT, OTF2_ParameterRef id, G_GNUC_UNUSED int64_t value)
{
    struct reader *reader = reader_at(data, tick);
    if (is_parameter(reader, id, PARAMETER_ITERATION))
        iterations_note(reader, reader_mark(reader), 1);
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
