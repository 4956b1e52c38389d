/* The counters of --counters, as one synchronous metric class. */
#include "recorder/common/report.h"
#include "recorder/finisher/convert/gap.h"
#include "recorder/format/counters.h"

#include <string.h>

/* Those that ran on every thread of the world. Any other would show zeros where it did not. */
struct world_counters {
    struct definitions *definitions;
    uint32_t count;
    const char *names[COUNTERS_MAX];
};

struct process_counters {
    uint32_t count;
    uint32_t indexes[COUNTERS_MAX]; /* of the world's counters, in this process's readings */
    uint32_t value_count;           /* that a reading must have */
    const struct journal_last_reading *last;
};

struct thread_counters {
    const struct process_counters *process;
    const struct journal_last_reading *last;
    struct reading reading;
};

static const struct journal_counter *counter_record(const struct journal_head *head, uint8_t kind)
{
    const struct journal_counter *record = (const struct journal_counter *)head;
    bool is_sound = head->kind == kind && record_size(head) > sizeof *record && record_text(head, record->text);
    return is_sound && record->index < COUNTERS_MAX ? record : NULL;
}

/* The record of that kind with that text, or with that index if the text is NULL. */
static const struct journal_counter *process_find(const struct process *process, uint8_t kind, const char *text,
                                                  uint32_t index)
{
    for (guint i = 0; i < process->adapter_records->len; i++) {
        const struct journal_counter *record = counter_record(process->adapter_records->pdata[i], kind);
        if (record && (text ? strcmp(record->text, text) == 0 : record->index == index))
            return record;
    }
    return NULL;
}

/* NULL if the counter ran, or the process recorded nothing that it could belong to. */
static const char *process_explain_failure(const struct process *process, const char *name)
{
    const struct journal_counter *counter = process_find(process, JOURNAL_COUNTER, name, 0);
    if (!counter)
        return process->threads->len > 0 ? "it was not asked for there. Give all ranks the same --counters" : NULL;
    const struct journal_counter *failure = process_find(process, JOURNAL_COUNTER_FAILURE, NULL, counter->index);
    return failure ? failure->text : NULL;
}

static bool counter_check(const char *name, const struct rank *ranks, uint32_t rank_count)
{
    const struct rank *first = NULL;
    uint32_t failed = 0, present = 0;
    for (const struct rank *rank = ranks; rank < ranks + rank_count; rank++) {
        present += rank->process != NULL;
        const char *reason = rank->process ? process_explain_failure(rank->process, name) : NULL;
        if (reason)
            g_ptr_array_add(rank->omissions, g_strdup_printf("counter %s is left out: %s", name, reason));
        if (reason && failed++ == 0)
            first = rank;
    }
    if (!first)
        return true;
    const char *reason = process_explain_failure(first->process, name);
    if (failed == present)
        report("warning: counter %s is left out: %s.", name, reason);
    else
        report("warning: counter %s is left out, as %u of %u ranks lack it. Rank %u on %s: %s.", name, failed, present,
               first->number, first->process->identity->host, reason);
    return false;
}

static void *world_open(const struct conversion *conversion, const struct rank *ranks, uint32_t rank_count)
{
    struct world_counters world = {.definitions = conversion->definitions};
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (const struct rank *rank = ranks; rank < ranks + rank_count; rank++) {
        for (guint i = 0; rank->process && i < rank->process->adapter_records->len; i++) {
            const struct journal_counter *counter =
                counter_record(rank->process->adapter_records->pdata[i], JOURNAL_COUNTER);
            if (counter && g_hash_table_add(seen, (void *)counter->text) &&
                counter_check(counter->text, ranks, rank_count) && world.count < COUNTERS_MAX)
                world.names[world.count++] = counter->text;
        }
    }
    return world.count > 0 ? g_memdup2(&world, sizeof world) : NULL;
}

static void world_define(void *state, OTF2_GlobalDefWriter *writer)
{
    const struct world_counters *world = state;
    OTF2_MetricMemberRef members[COUNTERS_MAX];
    for (uint32_t i = 0; i < world->count; i++) {
        members[i] = i;
        OTF2_StringRef name = string_define(world->definitions, world->names[i]);
        OTF2_GlobalDefWriter_WriteMetricMember(writer, i, name, name, OTF2_METRIC_TYPE_PAPI,
                                               OTF2_METRIC_ACCUMULATED_START, OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL, 0,
                                               string_define(world->definitions, "#"));
    }
    OTF2_GlobalDefWriter_WriteMetricClass(writer, COUNTER_CLASS, world->count, members, OTF2_METRIC_SYNCHRONOUS,
                                          OTF2_RECORDER_KIND_CPU);
}

static void *process_open(void *state, struct converter *converter)
{
    const struct world_counters *world = state;
    const struct process *process = converter->rank->process;
    struct process_counters counters = {.count = world->count};
    for (uint32_t i = 0; i < world->count; i++) {
        const struct journal_counter *counter = process_find(process, JOURNAL_COUNTER, world->names[i], 0);
        if (!counter)
            return NULL;
        counters.indexes[i] = counter->index;
        counters.value_count = MAX(counters.value_count, counter->index + 1);
    }
    for (guint i = 0; i < process->adapter_records->len; i++) {
        const struct journal_head *head = process->adapter_records->pdata[i];
        if (head->kind == JOURNAL_LAST_READING &&
            record_size(head) >= sizeof *counters.last + counters.value_count * sizeof(uint64_t))
            counters.last = (const struct journal_last_reading *)head;
    }
    return g_memdup2(&counters, sizeof counters);
}

static void *thread_open(void *process, struct thread *thread)
{
    struct thread_counters *counters = g_new0(struct thread_counters, 1);
    counters->process = process;
    counters->last = thread->index == 0 ? counters->process->last : NULL;
    return counters;
}

static void thread_set_reading(struct thread_counters *counters, struct thread *thread, const uint64_t *values)
{
    counters->reading.count = counters->process->count;
    for (uint32_t i = 0; i < counters->process->count; i++)
        counters->reading.values[i].unsigned_int = values[counters->process->indexes[i]];
    thread->location.reading = &counters->reading;
}

static void thread_take(void *state, struct thread *thread, const struct journal_head *head)
{
    struct thread_counters *counters = state;
    const struct journal_last_reading *last = (const struct journal_last_reading *)head;
    const uint64_t *values =
        head->kind == JOURNAL_READING ? ((const struct journal_reading *)head)->values : last->values;
    if ((const char *)(values + counters->process->value_count) > (const char *)head + record_size(head)) {
        record_stream_reject(&thread->stream);
    } else if (head->kind == JOURNAL_READING) {
        thread_set_reading(counters, thread, values);
        counters->last = NULL;
    } else {
        counters->last = last;
    }
}

static void gap_begin(G_GNUC_UNUSED void *state, struct thread *thread)
{
    location_count(&thread->location);
}

/* Its tag is the index of its first counter. */
static void gap_sum(void *state, struct thread *thread, G_GNUC_UNUSED const struct gap_path *path,
                    const struct journal_gap_sum *sum)
{
    struct thread_counters *counters = state;
    counters->reading.count = counters->process->count;
    for (uint32_t i = 0; i < counters->process->count; i++)
        if (counters->process->indexes[i] - sum->tag < JOURNAL_SUM_AMOUNTS)
            counters->reading.values[i].unsigned_int += sum->amounts[counters->process->indexes[i] - sum->tag];
    thread->location.reading = &counters->reading;
}

static void gap_stay(G_GNUC_UNUSED void *state, struct thread *thread, const struct gap_path *path)
{
    if (path->sums || path->until > path->from)
        location_count_at(&thread->location, path->until);
}

static void thread_close(void *state, struct thread *thread)
{
    g_autofree struct thread_counters *counters = state;
    if (counters->last) {
        thread_set_reading(counters, thread, counters->last->values);
        location_count_at(&thread->location, converter_time(thread->converter, counters->last->time));
    }
    thread->location.reading = NULL;
}

static const uint16_t sizes[UINT8_MAX + 1] = {
    [JOURNAL_READING] = sizeof(struct journal_reading),
    [JOURNAL_LAST_READING] = sizeof(struct journal_last_reading),
};

const struct adapter counter_adapter = {
    .first_kind = JOURNAL_READING,
    .last_kind = JOURNAL_LAST_READING,
    .sizes = sizes,
    .world_open = world_open,
    .world_define = world_define,
    .world_close = g_free,
    .process_open = process_open,
    .process_close = g_free,
    .thread_open = thread_open,
    .thread_take = thread_take,
    .gap_begin = gap_begin,
    .gap_sum = gap_sum,
    .gap_stay = gap_stay,
    .thread_close = thread_close,
};
