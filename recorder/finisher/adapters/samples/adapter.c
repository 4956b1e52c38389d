/* Samples, and time off the CPU. */
#include "recorder/finisher/adapters/openmp/adapter.h"
#include "common/search.h"
#include "recorder/common/report.h"
#include "recorder/finisher/adapters/samples/import.h"
#include "recorder/finisher/adapters/samples/scheduling.h"
#include "recorder/finisher/adapters/samples/sums.h"
#include "recorder/format/budget.h"
#include "recorder/format/event_tags.h"
#include "recorder/format/launch.h"

struct thread_samples {
    struct thread *thread;
    const struct sample_index *index; /* NULL until the file is opened, or if there is none */
    OTF2_InterruptGeneratorRef generator;
    OTF2_AttributeList *attributes;
    struct record_file *file;
    struct record_stream stream;
    uint32_t data_count; /* how many of the index's have been taken */
    uint64_t off_cpu_ns; /* measured in the present burst between events, and not yet written */
    struct scheduling scheduling;
    struct sample_sums sums;
    uint32_t event_tag;           /* followed only while there are sums */
    uint64_t sums_time, sums_end; /* the ticks that the latest ones span */
    uint64_t ahead_ns;            /* how much of the next record of time off the CPU has been taken already */
};

static const char *stop_explain(int32_t code)
{
    switch (code) {
    case SAMPLES_DAMAGED:
        return "their file is damaged";
    case JOURNAL_STOP_AT_BUDGET:
        return "it needed more than --budget";
    case JOURNAL_STOP_AT_MAX_SIZE:
        return "it had used its share of --max-size";
    case JOURNAL_STOP_AT_SIGNAL_STACK:
        return "the program gave it a signal stack that they cannot share";
    case JOURNAL_STOP_AT_OLD_LIBC:
        return "tracerec was built with a glibc older than 2.35";
    case JOURNAL_STOP_AT_VALGRIND:
        return "it ran under Valgrind";
    default:
        return g_strerror(code);
    }
}

static void *world_open(const struct conversion *conversion, const struct rank *ranks, uint32_t rank_count)
{
    if (conversion->enter_leave)
        return NULL;
    bool has_warned = false;
    for (const struct rank *rank = ranks; rank < ranks + rank_count; rank++) {
        guint position = 0;
        for (const struct sample_index *index; (index = sample_index_next(rank->process, &position));) {
            /* A process that has stopped recording has said why. */
            if (index->stop_code && !rank->process->stop && !has_warned) {
                report("warning: the samples of a thread of rank %u end early: %s. --sample 0 records none.",
                       rank->number, stop_explain(index->stop_code));
                has_warned = true;
            }
        }
    }
    return conversion->definitions;
}

static bool thread_is_computing(const struct thread *thread)
{
    if (thread->converter->is_paused)
        return false;
    if (thread->depth > 0)
        return thread_call(thread)->is_scope && !omp_thread_is_waiting(thread);
    /* A worker between two teams, and a thread before and after its routine, are nowhere. */
    return thread->index == 0 || thread->routine || thread->location.context;
}

/* Ahead of a sample or an event at `time`. Folded polls have moved up, and so a part may have to wait for the next. */
static void off_cpu_write(struct thread_samples *samples, uint64_t time)
{
    struct location *location = &samples->thread->location;
    uint64_t nanoseconds = MIN(samples->off_cpu_ns, time - MIN(time, location->time));
    if (nanoseconds == 0)
        return;
    location_advance(location, time);
    OTF2_EvtWriter_ParameterUnsignedInt(location->writer, NULL, location->time, PARAMETER_OFF_CPU, nanoseconds);
    samples->off_cpu_ns -= nanoseconds;
}

static const struct context *sample_place(const struct thread_samples *samples, const struct journal_moment *sample,
                                          const struct data_sample *data)
{
    struct thread *thread = samples->thread;
    if (sample->site == 0)
        return thread_place_frames(thread, NULL, 0);
    const GArray *sites = thread->converter->rank->sites;
    uint32_t number = data && data->site ? data->site : sample_index_site(samples->index, sample->site);
    if (number - 1 >= sites->len || !g_array_index(sites, struct site, number - 1).is_sample)
        return NULL;
    const struct site *site = &g_array_index(sites, struct site, number - 1);
    thread_reach_site(thread, site, sample->time);
    return thread_place(thread, site);
}

static void data_describe(const struct data_sample *data, OTF2_AttributeList *attributes,
                          struct definitions *definitions)
{
    OTF2_AttributeList_AddUint8(attributes, ATTRIBUTE_ACCESS, data->access.kind);
    if (!access_has_address(&data->access))
        return;
    OTF2_AttributeList_AddUint64(attributes, ATTRIBUTE_ADDRESS, data->access.address);
    OTF2_AttributeList_AddUint8(attributes, ATTRIBUTE_WIDTH, data->access.width);
    if (!data->object)
        return;
    OTF2_AttributeList_AddStringRef(attributes, ATTRIBUTE_DATA, string_define(definitions, data->object));
    OTF2_AttributeList_AddUint64(attributes, ATTRIBUTE_OFFSET, data->offset);
}

/* `data` is NULL without --data. */
static void sample_write(struct thread_samples *samples, const struct journal_moment *sample, uint64_t time,
                         uint64_t count, const struct data_sample *data)
{
    off_cpu_write(samples, time);
    scheduling_write_wait(&samples->scheduling, samples->thread, time);
    const struct context *context = sample_place(samples, sample, data);
    if (!context)
        return;
    struct location *location = &samples->thread->location;
    location_advance(location, time);
    if (data)
        data_describe(data, samples->attributes, samples->thread->converter->conversion->definitions);
    if (count > 1)
        OTF2_AttributeList_AddUint64(samples->attributes, ATTRIBUTE_SAMPLES, count);
    OTF2_EvtWriter_CallingContextSample(location->writer, samples->attributes, location->time, context->id,
                                        context->depth - location_shared_depth(location, context) + 1,
                                        samples->generator);
    location->context = context;
}

/* What does not fit in before its end is left to count as other time off the CPU. */
static void sleep_write(struct thread_samples *samples, const struct journal_duration *sleep, uint64_t end)
{
    struct location *location = &samples->thread->location;
    off_cpu_write(samples, end - MIN(end, sleep->nanoseconds));
    const struct context *context =
        sample_place(samples, &(struct journal_moment){.site = sleep->sleep_site, .time = sleep->time}, NULL);
    uint64_t nanoseconds = context ? MIN(sleep->nanoseconds, end - MIN(end, location->time)) : 0;
    samples->off_cpu_ns += sleep->nanoseconds - nanoseconds;
    if (nanoseconds == 0)
        return;
    location_advance(location, end);
    OTF2_AttributeList_AddCallingContextRef(samples->attributes, ATTRIBUTE_SLEEPER, context->id);
    OTF2_EvtWriter_ParameterUnsignedInt(location->writer, samples->attributes, location->time, PARAMETER_OFF_CPU,
                                        nanoseconds);
}

/* Not before the thread's first record, since the OpenMP adapter puts the threads in another order. */
static void samples_find_file(struct thread_samples *samples)
{
    const struct thread *thread = samples->thread;
    const struct process *process = thread->converter->rank->process;
    uint32_t number = thread->journal ? thread->journal->number : 0;
    guint position = 0;
    for (const struct sample_index *index; (index = sample_index_next(process, &position));) {
        if (index->thread_number == number && index->period_ns) {
            samples->index = index;
            samples->generator = generator_define(thread->converter->conversion->definitions, index->period_ns);
            samples->file = samples_open(process, number, &samples->stream);
            return;
        }
    }
}

static void off_cpu_take(struct thread_samples *samples, struct journal_duration record, uint64_t end)
{
    if (record.sleep_site)
        sleep_write(samples, &record, end);
    else
        samples->off_cpu_ns += record.nanoseconds;
}

/* ---- What a budget has summed ---- */

/* In the time up to `until`: the sleeps, the other time off the CPU, and then the samples, each after its own part. */
static void parts_write(struct thread_samples *samples, guint first, guint end, uint64_t until, bool is_computing)
{
    const struct sum_part *parts = (const struct sum_part *)samples->sums.parts->data;
    const struct location *location = &samples->thread->location;
    uint64_t count = 0;
    for (guint i = first; i < end; i++)
        count += parts[i].kind == JOURNAL_SUM_OF_SAMPLES ? parts[i].amount : 0;
    for (guint i = first; i < end; i++) {
        const struct sum_part *part = &parts[i];
        uint64_t room = until - MIN(until, location->time);
        if (part->kind > JOURNAL_SUM_OFF_CPU) {
            samples->scheduling.waiting_ns += part->amount;
        } else if (is_computing && part->kind == JOURNAL_SUM_OFF_CPU) {
            struct journal_duration record = {.sleep_site = part->site, .nanoseconds = MIN(part->amount, room)};
            uint64_t time = location->time + record.nanoseconds;
            off_cpu_take(samples, record, time);
            off_cpu_write(samples, time);
        } else if (is_computing && count >= part->amount) {
            uint64_t time = location->time + (uint64_t)((unsigned __int128)room * part->amount / count);
            sample_write(samples, &(struct journal_moment){.site = part->site}, time, part->amount, NULL);
            count -= part->amount;
        }
    }
}

/* Outside gaps. */
static void sums_write_until(struct thread_samples *samples, uint64_t tick, bool is_computing)
{
    struct thread *thread = samples->thread;
    if (samples->sums.pending->len == 0 || thread->gap)
        return;
    uint64_t time = converter_time(thread->converter, tick), period = samples->index->period_ns;
    uint64_t start = MIN(thread->location.time, time);
    sample_sums_take(&samples->sums, (struct interval){tick, time - start, samples->event_tag,
                                                       .is_call = thread->depth > 0 && !thread_call(thread)->is_scope,
                                                       .ends_period = time / period != start / period});
    parts_write(samples, 0, samples->sums.parts->len, time, is_computing);
}

static void sum_take(struct thread_samples *samples, const struct journal_sample_sum *sum)
{
    if (sum->first_time == sum->time && sum->head.detail < JOURNAL_SUM_OTHER_STALLS)
        samples->event_tag = sum->event_tag;
    if (sum->head.detail > JOURNAL_SUM_OFF_CPU)
        scheduling_take(&samples->scheduling, &sum->head, samples->stream);
    if (sum->head.detail < JOURNAL_SUM_OTHER_STALLS)
        sample_sums_add(&samples->sums, *sum);
}

/* In a gap, the records that the file of samples still has count as sums too. */
static void stall_take(struct thread_samples *samples, const struct journal_head *head, bool follows_off_cpu)
{
    uint64_t earlier_ns = samples->scheduling.waiting_ns;
    scheduling_take(&samples->scheduling, head, samples->stream);
    if (!samples->thread->gap || samples->scheduling.waiting_ns == earlier_ns)
        return;
    struct journal_sample_sum sum = sample_sum_of(head);
    sum.head.detail = follows_off_cpu || stall_is_between_calls(head) ? JOURNAL_SUM_CORE_WAIT : JOURNAL_SUM_CALL_WAIT;
    sum.amount = samples->scheduling.waiting_ns - earlier_ns;
    samples->scheduling.waiting_ns = earlier_ns;
    sample_sums_add(&samples->sums, sum);
}

/* The time off the CPU of the next record may reach back beyond a gap's edge. */
static void off_cpu_take_ahead(struct thread_samples *samples, uint64_t tick)
{
    const struct converter *converter = samples->thread->converter;
    const struct journal_moment *record = samples_peek(&samples->stream);
    if (!record || record->head.kind != JOURNAL_OFF_CPU)
        return;
    struct journal_sample_sum sum = sample_sum_of(&record->head);
    uint64_t later_ns = converter_time(converter, record->time) - converter_time(converter, tick);
    sum.amount -= MIN(sum.amount, later_ns + samples->ahead_ns);
    sum.first_time = sum.last_time = tick;
    samples->ahead_ns += sum.amount;
    sample_sums_add(&samples->sums, sum);
}

/* ---- In the order of time ---- */

static void record_write(struct thread_samples *samples, const struct journal_moment *record, bool is_computing)
{
    bool has_data = sample_has_registers(&record->head) && samples->data_count < samples->index->data_count;
    const struct data_sample *data = has_data ? &samples->index->data[samples->data_count++] : NULL;
    struct journal_sample_sum sum = sample_sum_of(&record->head);
    sum.amount -= MIN(sum.amount, samples->ahead_ns);
    samples->ahead_ns = 0;
    uint64_t time = converter_time(samples->thread->converter, record->time);
    if (samples->thread->gap)
        sample_sums_add(&samples->sums, sum);
    else if (is_computing && record->head.kind == JOURNAL_SAMPLE)
        sample_write(samples, record, time, 1, data);
    else if (is_computing)
        off_cpu_take(samples, (struct journal_duration){record->head, sum.site, record->time, sum.amount}, time);
}

/* Takes the records up to a tick. Returns that of the last one, or 0. */
static uint64_t samples_take_until(struct thread_samples *samples, uint64_t limit)
{
    if (!samples->index)
        samples_find_file(samples);
    bool is_computing = thread_is_computing(samples->thread);
    uint64_t tick = 0;
    const struct journal_moment *record;
    for (; (record = samples_peek(&samples->stream)) && record->time <= limit; record_next(&samples->stream)) {
        record_stream_release(&samples->stream);
        const struct journal_sample_sum *sum = (const void *)record;
        if (record->head.kind == JOURNAL_STALL || record->head.kind == JOURNAL_CPUS) {
            stall_take(samples, &record->head, record->time == tick);
            continue;
        }
        bool is_sum = record->head.kind == JOURNAL_SAMPLE_SUM;
        if (samples->sums.due <= record->time && (!is_sum || record->time != samples->sums_time))
            sums_write_until(samples, MIN(record->time, samples->sums_end), is_computing);
        if (is_sum) {
            samples->sums_time = sum->time;
            samples->sums_end = MAX(samples->sums_end, sum->last_time);
            sum_take(samples, sum);
        } else {
            record_write(samples, record, is_computing);
        }
        tick = MAX(tick, is_sum ? MIN(limit, sum->last_time) : record->time);
    }
    sums_write_until(samples, MIN(limit, samples->sums_end), is_computing);
    samples->thread->interleave_from = samples->sums.pending->len > 0 ? 0 : record ? record->time : UINT64_MAX;
    return tick;
}

static void samples_interleave(void *state, const struct journal_head *next, uint64_t tick)
{
    struct thread_samples *samples = state;
    /* The calls of a run of polls are laid end to end, and what was computed between them comes after the last. */
    if (!next || next->kind != JOURNAL_ENTER || !poll_continues_run(samples->thread->stream)) {
        samples_take_until(samples, tick);
        if (next && next->kind == JOURNAL_GAP_BEGIN) {
            off_cpu_take_ahead(samples, tick);
            sums_write_until(samples, tick, thread_is_computing(samples->thread));
        }
        off_cpu_write(samples, converter_time(samples->thread->converter, tick));
        samples->off_cpu_ns = 0;
        scheduling_write_wait(&samples->scheduling, samples->thread, converter_time(samples->thread->converter, tick));
    }
    if (next && record_size(next) >= (next->kind == JOURNAL_OMP_SWITCH ? sizeof(struct journal_omp_switch) : 0))
        samples->event_tag = event_tag_after(samples->event_tag, next);
}

static void gap_survey(void *state, struct thread *thread)
{
    struct thread_samples *samples = state;
    samples_take_until(samples, thread->gap->end_tick);
    off_cpu_take_ahead(samples, thread->gap->end_tick);
    sample_sums_take_for_gap(&samples->sums, thread);
    samples->event_tag = thread->gap->event_tag;
    thread->gap->has_samples = samples->index;
}

static void gap_stay(void *state, struct thread *thread, const struct gap_path *path)
{
    struct thread_samples *samples = state;
    const struct sum_part *parts = (const struct sum_part *)samples->sums.parts->data;
    uint32_t number = path - thread->gap->paths;
    guint first = count_leading(i, samples->sums.parts->len, parts[i].path < number);
    guint end = count_leading(i, samples->sums.parts->len, parts[i].path <= number);
    /* patan drops the samples of a construct that waits. */
    bool is_computing = !thread->converter->is_paused &&
                        (path->call.context ? path->call.is_scope : thread->index == 0 || thread->routine);
    parts_write(samples, first, end, path->until, is_computing);
    samples->off_cpu_ns = 0;
    scheduling_write_wait(&samples->scheduling, thread, path->until);
}

static void *thread_open(G_GNUC_UNUSED void *world, struct thread *thread)
{
    struct thread_samples *samples = g_new(struct thread_samples, 1);
    *samples =
        (struct thread_samples){.thread = thread, .attributes = OTF2_AttributeList_New(), .sums = sample_sums_new()};
    thread->interleave = samples_interleave;
    thread->interleave_state = samples;
    return samples;
}

/* Where the thread's own records are lost, it is not known what it was in. */
static void thread_end(void *state, struct thread *thread)
{
    g_autofree struct thread_samples *samples = state;
    const struct process *process = thread->converter->rank->process;
    if (!thread->stream.damaged) {
        uint64_t tick = samples_take_until(samples, process->exit ? process->exit->time : UINT64_MAX);
        off_cpu_write(samples, converter_time(thread->converter, tick));
        scheduling_write_wait(&samples->scheduling, thread, thread->location.time);
    }
    scheduling_write_totals(&samples->scheduling, thread);
    if (samples->index && samples->index->stop_code && !process->stop) {
        g_autofree char *text =
            g_strdup_printf("the samples of a thread end early: %s", stop_explain(samples->index->stop_code));
        thread_write_warning(thread, text);
    }
    thread->interleave = NULL;
    sample_sums_free(&samples->sums);
    OTF2_AttributeList_Delete(samples->attributes);
    record_file_close(samples->file);
}

/* Its kinds occur only in the files of samples, so it takes no record of a thread file. */
const struct adapter sample_adapter = {.first_kind = JOURNAL_SAMPLE_LAST,
                                       .last_kind = 0,
                                       .process_prepare = samples_import,
                                       .world_open = world_open,
                                       .thread_open = thread_open,
                                       .thread_end = thread_end,
                                       .gap_survey = gap_survey,
                                       .gap_stay = gap_stay};
