/* Annotated regions, iteration marks and pauses. */
#include "recorder/finisher/adapters/annotations/state.h"

static GHashTable *text_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void *world_open(const struct conversion *conversion, const struct rank *ranks, uint32_t rank_count)
{
    (void)conversion, (void)ranks, (void)rank_count;
    return text_set_new();
}

static void *process_open(void *reported, struct converter *converter)
{
    struct annotated_process *process = g_new(struct annotated_process, 1);
    *process = (struct annotated_process){.definitions = converter->conversion->definitions,
                                          .reported = reported,
                                          .converter = converter,
                                          .threads = g_new0(struct annotated_thread, converter->thread_count),
                                          .hosts = g_hash_table_new(NULL, NULL),
                                          .warnings = text_set_new()};
    for (size_t source = 0; source < ANNOTATION_SOURCE_COUNT; source++)
        process->regions[source] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return process;
}

static void process_close(void *state)
{
    g_autofree struct annotated_process *process = state;
    for (size_t source = 0; source < ANNOTATION_SOURCE_COUNT; source++)
        g_hash_table_unref(process->regions[source]);
    g_hash_table_unref(process->hosts);
    g_hash_table_unref(process->warnings);
    g_free(process->threads);
}

static void *thread_open(void *state, struct thread *thread)
{
    struct annotated_process *process = state;
    struct annotated_thread *annotated = &process->threads[thread->index];
    *annotated = (struct annotated_thread){.process = process, .thread = thread, .open = annotations_new()};
    return annotated;
}

static void thread_switch_measurement(struct annotated_thread *annotated, bool is_off)
{
    const struct location *location = &annotated->thread->location;
    if (annotated->is_off != is_off)
        OTF2_EvtWriter_MeasurementOnOff(location->writer, NULL, location->time,
                                        is_off ? OTF2_MEASUREMENT_OFF : OTF2_MEASUREMENT_ON);
    annotated->is_off = is_off;
}

/*
 * The events in a pause are written all the same. Ranks pause at different moments, and a message that lacked one of
 * its ends would shift the match of all later ones.
 */
static void process_pause(struct annotated_process *process, const struct journal_head *head)
{
    bool is_paused = head->kind == JOURNAL_ANNOTATION_PAUSE;
    if (process->converter->is_paused == is_paused)
        return;
    for (uint32_t i = 0; i < process->converter->thread_count; i++) {
        struct thread *thread = process->threads[i].thread;
        bool has_ended = i > 0 && thread->depth == 0 && !thread->routine && !record_peek(&thread->stream);
        if (!has_ended)
            thread_advance_to(thread, head);
        if (thread->gap)
            annotation_warn(&process->threads[i], "a pause began or ended while another thread's events were summed, "
                                                  "so for that thread it is moved to the start of the gap");
        thread_switch_measurement(&process->threads[i], is_paused && !has_ended);
    }
    process->converter->is_paused = is_paused;
}

static void thread_take(void *state, struct thread *thread, const struct journal_head *head)
{
    struct annotated_thread *annotated = state;
    if (head->detail >= ANNOTATION_SOURCE_COUNT)
        return;
    const struct journal_annotation *record = annotation_record(head);
    if (!record || (head->kind <= JOURNAL_ANNOTATION_SET && !converter_site(thread->converter, record->site))) {
        record_stream_reject(&thread->stream);
        return;
    }
    struct location *location = &thread->location;
    location_advance(location, converter_time(thread->converter, record->time));
    switch (head->kind) {
    case JOURNAL_ANNOTATION_BEGIN:
    case JOURNAL_ANNOTATION_SET:
        annotation_begin(annotated, record);
        break;
    case JOURNAL_ANNOTATION_END:
        annotation_end(annotated, record);
        break;
    case JOURNAL_ANNOTATION_ITERATION:
        if (!thread->converter->is_paused)
            OTF2_EvtWriter_ParameterInt(location->writer, NULL, location->time, PARAMETER_ITERATION,
                                        (int64_t)record->id);
        break;
    default:
        process_pause(annotated->process, head);
    }
}

static void gap_begin(void *state, struct thread *thread)
{
    struct annotated_thread *annotated = state;
    g_array_set_size(annotated->open, 0);
    if (thread->watch_state == annotated)
        thread->watch = NULL;
}

static void gap_enter(void *state, struct thread *thread, struct gap_path *path)
{
    const struct journal_annotation *begin = annotation_record(&path->key->head);
    if (begin && converter_site(thread->converter, begin->site))
        annotation_enter_path(state, begin);
}

static void gap_sum(G_GNUC_UNUSED void *state, struct thread *thread, G_GNUC_UNUSED const struct gap_path *path,
                    const struct journal_gap_sum *sum)
{
    if (sum->head.detail == JOURNAL_ANNOTATION_ITERATION && !thread->converter->is_paused)
        OTF2_EvtWriter_ParameterUnsignedInt(thread->location.writer, NULL, thread->location.time,
                                            PARAMETER_GAP_ITERATIONS, sum->amounts[0]);
}

/* If the recording ended before the program did, the missing ends are no fault of the program. */
static void thread_end(void *state, struct thread *thread)
{
    struct annotated_thread *annotated = state;
    const struct process *process = thread->converter->rank->process;
    if (!process->exit || process->stop || thread->stream.damaged)
        return;
    if (thread->index == 0 && thread->nesting == 0 && (annotated->open->len > 0 || annotated->is_off))
        location_advance(&thread->location, converter_time(thread->converter, process->exit->time));
    annotations_warn_of_open(annotated);
}

static void thread_close(void *state, struct thread *thread)
{
    (void)thread;
    struct annotated_thread *annotated = state;
    /* Measurement that stays off would tell of a recording that stopped early. */
    thread_switch_measurement(annotated, false);
    g_array_unref(annotated->open);
    g_clear_pointer(&annotated->first_ends, g_hash_table_unref);
    g_clear_pointer(&annotated->other_ends, g_hash_table_unref);
    g_clear_pointer(&annotated->usual_ends, g_hash_table_unref);
}

/* annotation_record checks the sizes. */
static const uint16_t sizes[UINT8_MAX + 1];

const struct adapter annotation_adapter = {.first_kind = JOURNAL_ANNOTATION_BEGIN,
                                           .last_timed_kind = JOURNAL_ANNOTATION_RESUME,
                                           .last_kind = JOURNAL_ANNOTATION_RESUME,
                                           .sizes = sizes,
                                           .world_open = world_open,
                                           .world_close = (GDestroyNotify)g_hash_table_unref,
                                           .process_open = process_open,
                                           .process_close = process_close,
                                           .thread_open = thread_open,
                                           .thread_take = thread_take,
                                           .gap_begin = gap_begin,
                                           .gap_enter = gap_enter,
                                           .gap_sum = gap_sum,
                                           .thread_end = thread_end,
                                           .thread_close = thread_close};
