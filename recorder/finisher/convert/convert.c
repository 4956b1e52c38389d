#include "recorder/finisher/convert/convert.h"

#include "recorder/common/report.h"
#include "recorder/finisher/convert/gap.h"
#include "recorder/finisher/journal/last_seen.h"

const struct loss_phrase loss_phrases[LOSS_KINDS] = {
    [LOSS_UNFOLDED] = {"record",
                       "could not be summed in a gap: the totals are short, and messages may be matched wrongly"},
    [LOSS_UNKNOWN_COMM] = {"operation", "on spawned or connected communicators: timed, but not matched"},
    [LOSS_FREED_RECEIVE] = {"receive request", "freed while active: what arrived there cannot be matched"},
    [LOSS_UNKNOWN_END] = {"request", "handed to another thread in a gap: the totals lack those messages, and after a "
                                     "wildcard nothing more is matched on that communicator"},
    [LOSS_UNKNOWN_START] = {"persistent request", "started by another thread in a gap: the totals lack those messages, "
                                                  "and nothing more is matched on that rank"},
};

/* Threads share requests and communicators, so their records are taken in the order of time. */
static void converter_merge_threads(struct converter *converter)
{
    for (;;) {
        struct thread *earliest = NULL;
        uint64_t first = UINT64_MAX, second = UINT64_MAX;
        for (uint32_t i = 0; i < converter->thread_count; i++) {
            const struct journal_head *head = record_peek(&converter->threads[i].stream);
            if (!head)
                continue;
            uint64_t time = record_tick(head);
            second = MIN(second, MAX(first, time));
            if (time <= first) {
                first = time;
                earliest = &converter->threads[i];
            }
        }
        if (!earliest)
            return;
        thread_convert_until(earliest, second);
    }
}

static void thread_open_file(struct thread *thread, const struct process *process, const struct journal_thread *journal)
{
    thread->journal = journal;
    g_autoptr(GError) error = NULL;
    g_autofree char *path = process_file_path(process, journal->number, JOURNAL_THREAD_SUFFIX);
    thread->file = record_file_open(path, &thread->stream, &error);
    if (!thread->file) {
        report("warning: cannot read %s: %s", path, error->message);
        record_stream_reject(&thread->stream);
    }
}

/* The main thread is a location even if it made no call. */
static void converter_open_threads(struct converter *converter)
{
    const struct process *process = converter->rank->process;
    guint journalled = process ? process->threads->len : 0;
    converter->threads = g_new0(struct thread, journalled + 1);
    converter->thread_count = 1;
    for (guint i = 0; i < journalled; i++) {
        const struct journal_thread *journal = process->threads->pdata[i];
        thread_open_file(&converter->threads[i == 0 && journal->number == 0 ? 0 : converter->thread_count++], process,
                         journal);
    }
    for (uint32_t i = 0; i < converter->thread_count; i++) {
        struct thread *thread = &converter->threads[i];
        thread->converter = converter;
        thread->index = i;
        thread->calls = g_array_new(FALSE, FALSE, sizeof(struct call));
        thread->location = (struct location){
            .writer = OTF2_Archive_GetEvtWriter(converter->conversion->archive, rank_location(converter->rank, i)),
            .attributes = OTF2_AttributeList_New(),
            .enter_leave = converter->conversion->enter_leave};
    }
}

static void thread_close(struct converter *converter, struct thread *thread)
{
    uint64_t event_count = 0;
    OTF2_EvtWriter_GetNumberOfEvents(thread->location.writer, &event_count);
    g_array_append_val(converter->rank->event_counts, event_count);

    OTF2_Archive_CloseEvtWriter(converter->conversion->archive, thread->location.writer);
    OTF2_AttributeList_Delete(thread->location.attributes);
    g_array_unref(thread->calls);
    record_file_close(thread->file);
}

static void converter_open_adapters(struct converter *converter)
{
    for (size_t row = 0; adapters[row]; row++) {
        const struct adapter *adapter = adapters[row];
        void *state = converter->conversion->adapter_states[row];
        if (state && adapter->process_open)
            state = adapter->process_open(state, converter);
        converter->adapter_states[row] = state;
        for (struct thread *thread = converter->threads; state && thread < converter->threads + converter->thread_count;
             thread++)
            thread->adapter_states[row] = adapter->thread_open ? adapter->thread_open(state, thread) : state;
    }
}

static void converter_close_adapters(struct converter *converter)
{
    for (size_t row = 0; adapters[row]; row++)
        if (converter->adapter_states[row] && adapters[row]->process_close)
            adapters[row]->process_close(converter->adapter_states[row]);
}

static void thread_end(struct thread *thread)
{
    thread_cut_gap(thread);
    for (size_t row = 0; adapters[row]; row++)
        if (thread->adapter_states[row] && adapters[row]->thread_end)
            adapters[row]->thread_end(thread->adapter_states[row], thread);
    thread_abandon(thread, 0);
    location_leave_frames(&thread->location);
    for (size_t row = 0; adapters[row]; row++)
        if (thread->adapter_states[row] && adapters[row]->thread_close)
            adapters[row]->thread_close(thread->adapter_states[row], thread);
}

/* A thread that hangs has no event to show for that time. */
static void converter_write_last_seen(struct converter *converter)
{
    uint64_t seen = last_seen_time(converter->rank->process);
    for (struct thread *thread = converter->threads; thread < converter->threads + converter->thread_count; thread++)
        if (!thread->stream.damaged)
            OTF2_EvtWriter_ParameterUnsignedInt(thread->location.writer, NULL, thread->location.time,
                                                PARAMETER_LIVED_ON,
                                                MAX(seen, thread->location.time) - thread->location.time);
}

/* No event refers to these regions, but Scalasca needs them to read ProgramBegin and BufferFlush. */
static void artificial_regions_define(struct definitions *definitions, const char *program)
{
    g_autofree char *name = g_path_get_basename(program);
    struct region_description region = {name, program, .role = OTF2_REGION_ROLE_ARTIFICIAL,
                                        .paradigm = OTF2_PARADIGM_MEASUREMENT_SYSTEM};
    region_define(definitions, &region);
    region.name = region.symbol = "TRACE BUFFER FLUSH";
    region_define(definitions, &region);
}

/* patan repeats them. They have no figures, so that ranks share them. */
static void converter_write_omissions(struct converter *converter)
{
    struct rank *rank = converter->rank;
    for (uint32_t i = 0; i < converter->thread_count; i++)
        rank->damaged |= converter->threads[i].stream.damaged;
    if (rank->damaged || rank->process->damaged)
        thread_write_warning(converter->threads,
                             "a journal was damaged or missing, so the trace lacks the events from there on");
    for (guint i = 0; i < rank->omissions->len; i++)
        thread_write_warning(converter->threads, rank->omissions->pdata[i]);
    for (int kind = 0; kind < LOSS_KINDS; kind++) {
        g_autofree char *text = g_strdup_printf("%ss %s", loss_phrases[kind].noun, loss_phrases[kind].rest);
        if (rank->losses[kind] > 0)
            thread_write_warning(converter->threads, text);
    }
}

static void converter_write_program(struct converter *converter)
{
    struct rank *rank = converter->rank;
    const struct process *process = rank->process;
    struct location *main_thread = &converter->threads[0].location;
    if (converter->conversion->enter_leave)
        artificial_regions_define(converter->conversion->definitions, process->identity->program);
    location_advance(main_thread, converter_time(converter, process->identity->time));
    OTF2_EvtWriter_ProgramBegin(main_thread->writer, NULL, main_thread->time,
                                string_define(converter->conversion->definitions, process->identity->program), 0, NULL);
    for (guint i = 0; i < process->warnings->len; i++)
        thread_write_warning(&converter->threads[0], process->warnings->pdata[i]);
    main_thread->memory = memory_course_open(process);

    converter_open_adapters(converter);
    converter_merge_threads(converter);
    for (uint32_t i = 0; i < converter->thread_count; i++) {
        struct thread *thread = &converter->threads[i];
        thread_end(thread);
        rank->end_time = MAX(rank->end_time, thread->location.time);
    }
    converter_close_adapters(converter);
    converter_write_omissions(converter);
    if (!process->exit && !process->stop)
        converter_write_last_seen(converter);

    /* After a journal's premature end, what the program did until its exit is unknown. */
    bool complete = process->exit && !process->stop && !converter->threads[0].stream.damaged;
    if (complete)
        rank->end_time = MAX(rank->end_time, converter_time(converter, process->exit->time));
    memory_course_close(&main_thread->memory, main_thread->writer, main_thread->time, rank->end_time);
    if (process->stop)
        OTF2_EvtWriter_MeasurementOnOff(main_thread->writer, NULL, rank->end_time, OTF2_MEASUREMENT_OFF);
    OTF2_EvtWriter_ProgramEnd(main_thread->writer, NULL, rank->end_time,
                              complete ? process->exit->code : OTF2_UNDEFINED_INT64);
}

void rank_convert(struct rank *rank, const struct conversion *conversion)
{
    struct converter converter = {.conversion = conversion, .rank = rank};
    converter_open_threads(&converter);
    if (rank->process)
        converter_write_program(&converter);
    for (uint32_t i = 0; i < converter.thread_count; i++)
        thread_close(&converter, &converter.threads[i]);
    g_free(converter.threads);
}
