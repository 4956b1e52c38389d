/* Samples, and time off the CPU. */
#include "recorder/finisher/adapters/openmp/adapter.h"
#include "recorder/common/report.h"
#include "recorder/finisher/adapters/samples/import.h"
#include "recorder/finisher/adapters/samples/scheduling.h"
#include "recorder/finisher/convert/thread.h"
#include "recorder/format/budget.h"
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
static void sample_write(struct thread_samples *samples, const struct journal_moment *sample,
                         const struct data_sample *data)
{
    uint64_t time = converter_time(samples->thread->converter, sample->time);
    off_cpu_write(samples, time);
    scheduling_write_wait(&samples->scheduling, samples->thread, time);
    const struct context *context = sample_place(samples, sample, data);
    if (!context)
        return;
    struct location *location = &samples->thread->location;
    location_advance(location, time);
    if (data)
        data_describe(data, samples->attributes, samples->thread->converter->conversion->definitions);
    OTF2_EvtWriter_CallingContextSample(location->writer, samples->attributes, location->time, context->id,
                                        context->depth - location_shared_depth(location, context) + 1,
                                        samples->generator);
    location->context = context;
}

/* What does not fit in before its end is left to count as other time off the CPU. */
static void sleep_write(struct thread_samples *samples, const struct journal_duration *sleep)
{
    struct location *location = &samples->thread->location;
    uint64_t end = converter_time(samples->thread->converter, sleep->time);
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
        if (record->head.kind == JOURNAL_STALL || record->head.kind == JOURNAL_CPUS) {
            scheduling_take(&samples->scheduling, &record->head, samples->stream);
            continue;
        }
        tick = record->time;
        bool has_data = sample_has_registers(&record->head) && samples->data_count < samples->index->data_count;
        const struct data_sample *data = has_data ? &samples->index->data[samples->data_count++] : NULL;
        if (is_computing && record->head.kind == JOURNAL_SAMPLE)
            sample_write(samples, record, data);
        else if (is_computing && ((const struct journal_duration *)record)->sleep_site)
            sleep_write(samples, (const struct journal_duration *)record);
        else if (is_computing)
            samples->off_cpu_ns += ((const struct journal_duration *)record)->nanoseconds;
    }
    samples->thread->interleave_from = record ? record->time : UINT64_MAX;
    return tick;
}

static void samples_interleave(void *state, const struct journal_head *next, uint64_t tick)
{
    struct thread_samples *samples = state;
    /* The calls of a run of polls are laid end to end, and what was computed between them comes after the last. */
    if (next && next->kind == JOURNAL_ENTER && poll_continues_run(samples->thread->stream))
        return;
    samples_take_until(samples, tick);
    off_cpu_write(samples, converter_time(samples->thread->converter, tick));
    samples->off_cpu_ns = 0;
    scheduling_write_wait(&samples->scheduling, samples->thread, converter_time(samples->thread->converter, tick));
}

static void *thread_open(G_GNUC_UNUSED void *world, struct thread *thread)
{
    struct thread_samples *samples = g_new(struct thread_samples, 1);
    *samples = (struct thread_samples){.thread = thread, .attributes = OTF2_AttributeList_New()};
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
    OTF2_AttributeList_Delete(samples->attributes);
    record_file_close(samples->file);
}

/* Its kinds occur only in the files of samples, so it takes no record of a thread file. */
const struct adapter sample_adapter = {.first_kind = JOURNAL_SAMPLE_LAST,
                                       .last_kind = 0,
                                       .process_prepare = samples_import,
                                       .world_open = world_open,
                                       .thread_open = thread_open,
                                       .thread_end = thread_end};
