#include "recorder/finisher/adapters/samples/scheduling.h"

#include <string.h>

#include "recorder/finisher/adapters/samples/import.h"

static void waiting_parts_find(double parts[2], struct record_stream stream)
{
    double asleep_ns[2] = {0};
    parts[0] = parts[1] = 0;
    for (const struct journal_moment *record; (record = samples_peek(&stream)); record_next(&stream)) {
        if (record->head.kind != JOURNAL_STALL)
            continue;
        double nanoseconds = (double)((const struct journal_duration *)record)->nanoseconds;
        if (record->head.detail == JOURNAL_STALL_DELAY) {
            stall_delay_share(parts, nanoseconds, asleep_ns);
            return;
        }
        if (stall_has_sleep(&record->head))
            asleep_ns[record->head.detail == JOURNAL_STALL_COMPUTING] += nanoseconds;
    }
}

/* MPI_Init and OpenMP's runtimes move a thread about before they settle, so the CPUs that it kept longest count. */
static void cpus_end(struct scheduling *scheduling, uint64_t tick)
{
    uint64_t ticks = tick - MIN(tick, scheduling->cpus.time);
    if (ticks >= scheduling->longest_ticks) {
        scheduling->longest_cpus = scheduling->cpus;
        scheduling->longest_ticks = ticks;
    }
}

void scheduling_take(struct scheduling *scheduling, const struct journal_head *head, struct record_stream rest)
{
    const struct journal_duration *stall = (const void *)head;
    scheduling->last_tick = MAX(scheduling->last_tick, stall->time);
    if (head->kind == JOURNAL_SAMPLE_SUM) {
        const struct journal_sample_sum *sum = (const void *)head;
        scheduling->last_tick = MAX(scheduling->last_tick, sum->last_time);
        scheduling->stalled_ns += sum->amount;
    } else if (head->kind == JOURNAL_CPUS) {
        const struct journal_cpus *cpus = (const void *)head;
        if (scheduling->cpus.head.kind)
            cpus_end(scheduling, cpus->time);
        else
            scheduling->first_tick = cpus->time;
        memcpy(&scheduling->cpus, cpus, MIN(record_size(head), sizeof *cpus));
    } else if (head->detail == JOURNAL_STALL_DELAY) {
        scheduling->knows_part = false;
    } else if (stall_has_sleep(head)) {
        if (!scheduling->knows_part)
            waiting_parts_find(scheduling->waiting_parts, record_stream_scan(rest));
        scheduling->knows_part = true;
        scheduling->waiting_ns += (uint64_t)((double)MIN(stall->nanoseconds, INT64_MAX) *
                                             scheduling->waiting_parts[head->detail == JOURNAL_STALL_COMPUTING]);
        scheduling->stalled_ns += stall->nanoseconds;
    } else {
        scheduling->waiting_ns += stall->nanoseconds;
        scheduling->stalled_ns += stall->nanoseconds;
    }
}

void scheduling_write_wait(struct scheduling *scheduling, struct thread *thread, uint64_t time)
{
    struct location *location = &thread->location;
    /* A call that stands for folded polls ends before its record's time. */
    if (!scheduling->waiting_ns || (thread->depth > 0 && thread_call(thread)->poll_end))
        return;
    if (location->time && !thread->converter->is_paused) {
        location_advance(location, time);
        OTF2_EvtWriter_ParameterUnsignedInt(location->writer, NULL, location->time, PARAMETER_CORE_WAIT,
                                            scheduling->waiting_ns);
    }
    scheduling->waiting_ns = 0;
}

/* "0-3,8" */
static char *cpus_spell(const struct journal_cpus *cpus)
{
    size_t count = 8 * MIN(record_size(&cpus->head) - offsetof(struct journal_cpus, mask), sizeof cpus->mask);
    GString *text = g_string_new(NULL);
    for (size_t first = 0, end; first < count; first = end + 1) {
        for (end = first; end < count && cpus->mask[end / 8] >> end % 8 & 1;)
            end++;
        if (end > first)
            g_string_append_printf(text, "%s%zu", text->len ? "," : "", first);
        if (end > first + 1)
            g_string_append_printf(text, "-%zu", end - 1);
    }
    return g_string_free(text, FALSE);
}

void scheduling_write_totals(struct scheduling *scheduling, struct thread *thread)
{
    const struct converter *converter = thread->converter;
    const struct location *location = &thread->location;
    if (!scheduling->cpus.head.kind || !location->time)
        return;
    cpus_end(scheduling, scheduling->last_tick);
    g_autofree char *cpus = cpus_spell(&scheduling->longest_cpus);
    OTF2_EvtWriter_ParameterString(location->writer, NULL, location->time, PARAMETER_CPUS,
                                   string_define(converter->conversion->definitions, cpus));
    uint64_t until = MAX(location->time, converter_time(converter, scheduling->last_tick));
    uint64_t life = until - MIN(until, converter_time(converter, scheduling->first_tick));
    OTF2_EvtWriter_ParameterUnsignedInt(location->writer, NULL, location->time, PARAMETER_CPU_TIME,
                                        life - MIN(life, scheduling->stalled_ns));
}
