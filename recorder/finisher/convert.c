#include "recorder/finisher/convert.h"

#include "recorder/finisher/convert_mpi.h"
#include "recorder/finisher/poll_run.h"
#include "recorder/finisher/report.h"

struct call {
    const struct context *context;
    uint64_t poll_end; /* of a call that stands for fruitless polls: the tick at which it is left; else 0 */
    struct mpi_call mpi;
};

struct thread {
    GBytes *contents;
    struct record_stream stream;
    struct location location;
    GArray *calls; /* the first `depth` are in progress; the others wait to be used again */
    uint32_t depth;
    struct poll_layout polls;
};

struct converter {
    const struct conversion *conversion;
    struct rank *rank;
    struct mpi_state mpi;
    struct thread *threads;
    uint32_t thread_count;
};

static bool record_is_result(const struct journal_head *head)
{
    return head->kind >= JOURNAL_FIRST_RESULT && head->kind <= JOURNAL_LAST_RESULT;
}

static uint64_t converter_time(const struct converter *converter, uint64_t tick)
{
    return clock_convert(&converter->rank->process->clock, tick);
}

static const struct site *converter_site(const struct converter *converter, const struct journal_head *enter)
{
    const GArray *sites = converter->rank->sites;
    uint32_t index = ((const struct journal_moment *)enter)->site - 1;
    return index < sites->len ? &g_array_index(sites, struct site, index) : NULL;
}

static struct call *thread_call(const struct thread *thread)
{
    return &g_array_index(thread->calls, struct call, thread->depth - 1);
}

/* Reads ahead to the end of the call that the thread has just entered. */
static enum call_ending thread_foresee(const struct converter *converter, const struct thread *thread,
                                       const struct journal_head **first_result)
{
    struct record_stream stream = thread->stream;
    uint32_t depth = thread->depth;
    *first_result = NULL;
    for (const struct journal_head *head; (head = record_next(&stream));) {
        if (head->kind == JOURNAL_ENTER) {
            const struct site *site = converter_site(converter, head);
            if (!site)
                break;
            if (site->nesting < thread->depth)
                return CALL_FAILS;
            depth = MIN(depth, site->nesting) + 1;
        } else if (head->kind == JOURNAL_RETURN && depth-- == thread->depth) {
            const struct journal_head *next = record_next(&stream);
            if (next && next->kind == JOURNAL_FLUSH)
                next = record_next(&stream);
            *first_result = next && record_is_result(next) ? next : NULL;
            return head->detail == JOURNAL_RETURN_FAILED ? CALL_FAILS : CALL_RETURNS;
        }
    }
    return CALL_IS_CUT_OFF;
}

static void thread_leave(struct converter *converter, struct thread *thread)
{
    struct call *call = thread_call(thread);
    mpi_call_end(&call->mpi, &converter->mpi, &thread->location);
    location_leave(&thread->location, call->context);
    thread->depth--;
}

/* Ends calls that never returned: the process died in them, or an error handler threw or jumped out. */
static void thread_abandon_calls(struct converter *converter, struct thread *thread, uint32_t depth)
{
    while (thread->depth > depth) {
        OTF2_AttributeList_AddUint8(thread->location.attributes, ATTRIBUTE_UNFINISHED, 1);
        thread_leave(converter, thread);
    }
}

static void thread_enter(struct converter *converter, struct thread *thread, const struct journal_moment *enter)
{
    const struct site *site = converter_site(converter, &enter->head);
    if (!site) {
        record_stream_reject(&thread->stream);
        return;
    }
    if (enter == thread->polls.stray_enter)
        return;
    thread_abandon_calls(converter, thread, site->nesting);
    const struct context *context = site->context;
    if (thread->depth > 0)
        context = site_nest(site, thread_call(thread)->context, converter->conversion->definitions);

    if (thread->depth++ == thread->calls->len) {
        struct call unused = {.mpi.taken = g_ptr_array_new()};
        g_array_append_val(thread->calls, unused);
    }
    const struct journal_head *first_result;
    enum call_ending ending = thread_foresee(converter, thread, &first_result);
    struct call *call = thread_call(thread);
    call->context = context;
    call->poll_end = 0;
    uint64_t time = enter->time;
    bool stuck = ending == CALL_IS_CUT_OFF;
    if (first_result && first_result->kind == JOURNAL_POLLS) {
        const struct journal_polls *polls = (const struct journal_polls *)first_result;
        time = poll_layout_place(&thread->polls, enter, polls);
        call->poll_end = time + polls->duration;
        const struct process *process = converter->rank->process;
        stuck = !process->exit && !process->stop && poll_is_last(thread->stream, &thread->polls, polls);
    }
    location_enter(&thread->location, converter_time(converter, time), context);
    mpi_call_begin(&call->mpi, ending, first_result, stuck);
}

static void thread_write_flush(struct converter *converter, struct thread *thread, const struct journal_flush *flush)
{
    struct location *location = &thread->location;
    location_advance(location, converter_time(converter, flush->time));
    uint64_t start = location->time;
    location_advance(location, converter_time(converter, flush->end_time));
    OTF2_EvtWriter_BufferFlush(location->writer, NULL, start, location->time);
}

static void thread_return(struct converter *converter, struct thread *thread, const struct journal_moment *record)
{
    if (thread->depth == 0)
        return;
    uint64_t poll_end = thread_call(thread)->poll_end;
    location_advance(&thread->location, converter_time(converter, poll_end ? poll_end : record->time));

    /* The window may have moved amid the results. That was after the return, so it is written after the leave. */
    struct journal_flush flush = {0};
    for (const struct journal_head *head; (head = record_peek(&thread->stream)); record_next(&thread->stream)) {
        if (head->kind == JOURNAL_POLLS) {
            polls_describe((const struct journal_polls *)head, poll_end, &converter->rank->process->clock,
                           &thread->location);
        } else if (record_is_result(head)) {
            mpi_call_take_result(&thread_call(thread)->mpi, &converter->mpi, &thread->location, head);
        } else if (head->kind == JOURNAL_FLUSH) {
            const struct journal_flush *next = (const struct journal_flush *)head;
            flush.time = flush.time ? flush.time : next->time;
            flush.end_time = next->end_time;
        } else {
            break;
        }
    }
    thread_leave(converter, thread);
    if (flush.time)
        thread_write_flush(converter, thread, &flush);
}

/* Converts the thread's records until it reaches an enter or a return that is later than `limit`. */
static void thread_convert_until(struct converter *converter, struct thread *thread, uint64_t limit)
{
    for (const struct journal_head *head; (head = record_peek(&thread->stream));) {
        const void *record = head;
        bool is_moment = head->kind == JOURNAL_ENTER || head->kind == JOURNAL_RETURN;
        if (is_moment && ((const struct journal_moment *)record)->time > limit)
            return;
        record_next(&thread->stream);

        if (head->kind == JOURNAL_ENTER)
            thread_enter(converter, thread, record);
        else if (head->kind == JOURNAL_RETURN)
            thread_return(converter, thread, record);
        else if (head->kind == JOURNAL_FLUSH)
            thread_write_flush(converter, thread, record);
        else if (thread->depth > 0)
            mpi_call_take_argument(&thread_call(thread)->mpi, &converter->mpi, &thread->location, head);
    }
}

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
            bool is_moment = head->kind == JOURNAL_ENTER || head->kind == JOURNAL_RETURN;
            uint64_t time = is_moment ? ((const struct journal_moment *)head)->time : 0;
            second = MIN(second, MAX(first, time));
            if (time <= first) {
                first = time;
                earliest = &converter->threads[i];
            }
        }
        if (!earliest)
            return;
        thread_convert_until(converter, earliest, second);
    }
}

static void thread_open_file(struct thread *thread, const struct process *process, uint32_t number)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = process_thread_path(process, number);
    thread->contents = journal_file_map(path, &error);
    if (!thread->contents || !record_stream_open_thread(&thread->stream, thread->contents, &error)) {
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
        uint32_t number = ((const struct journal_thread *)process->threads->pdata[i])->number;
        thread_open_file(&converter->threads[i == 0 && number == 0 ? 0 : converter->thread_count++], process, number);
    }
    for (uint32_t i = 0; i < converter->thread_count; i++) {
        struct thread *thread = &converter->threads[i];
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
    converter->rank->damaged |= thread->stream.damaged;

    OTF2_Archive_CloseEvtWriter(converter->conversion->archive, thread->location.writer);
    OTF2_AttributeList_Delete(thread->location.attributes);
    for (guint i = 0; i < thread->calls->len; i++)
        g_ptr_array_unref(g_array_index(thread->calls, struct call, i).mpi.taken);
    g_array_unref(thread->calls);
    g_bytes_unref(thread->contents);
}

static void converter_write_program(struct converter *converter)
{
    struct rank *rank = converter->rank;
    const struct process *process = rank->process;
    struct location *main_thread = &converter->threads[0].location;
    location_advance(main_thread, converter_time(converter, process->identity->time));
    OTF2_EvtWriter_ProgramBegin(main_thread->writer, NULL, main_thread->time,
                                string_define(converter->conversion->definitions, process->identity->program), 0, NULL);

    converter_merge_threads(converter);
    for (uint32_t i = 0; i < converter->thread_count; i++) {
        struct thread *thread = &converter->threads[i];
        thread_abandon_calls(converter, thread, 0);
        location_leave_frames(&thread->location);
        rank->end_time = MAX(rank->end_time, thread->location.time);
    }

    /* After a journal's premature end, what the program did until its exit is unknown. */
    bool complete = process->exit && !process->stop && !converter->threads[0].stream.damaged;
    if (complete)
        rank->end_time = MAX(rank->end_time, converter_time(converter, process->exit->time));
    if (process->stop)
        OTF2_EvtWriter_MeasurementOnOff(main_thread->writer, NULL, rank->end_time, OTF2_MEASUREMENT_OFF);
    OTF2_EvtWriter_ProgramEnd(main_thread->writer, NULL, rank->end_time,
                              complete ? process->exit->code : OTF2_UNDEFINED_INT64);
}

void rank_convert(struct rank *rank, const struct conversion *conversion)
{
    struct converter converter = {.conversion = conversion, .rank = rank};
    mpi_state_init(&converter.mpi, rank->process, conversion->comms);
    converter_open_threads(&converter);
    if (rank->process)
        converter_write_program(&converter);
    for (uint32_t i = 0; i < converter.thread_count; i++)
        thread_close(&converter, &converter.threads[i]);

    rank->unknown_comm_count = converter.mpi.unknown_comm_count;
    rank->freed_receive_count = converter.mpi.freed_receive_count;
    mpi_state_clear(&converter.mpi);
    g_free(converter.threads);
}
