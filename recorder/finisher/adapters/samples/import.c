#include "recorder/finisher/adapters/samples/import.h"

#include "recorder/finisher/definitions/id_table.h"

#include <otf2/OTF2_Definitions.h>
#include <string.h>

/* Threads mostly run the same code, so their equal records become one. */
struct merger {
    struct process *process;
    GPtrArray *records; /* the process's array of that kind */
    uint32_t earlier_count;
    struct id_table table;
};

struct import {
    struct merger modules, frames, sites;
    struct data_objects *objects;
    /* Of the file at hand: the process's numbers by the file's own. */
    GArray *module_numbers, *frame_numbers, *site_numbers;
    GArray *data; /* of struct data_sample */
    struct sample_index index;
};

static uint32_t merger_add(struct merger *merger, const struct journal_head *head)
{
    uint32_t number = merger->earlier_count + id_table_add(&merger->table, head, record_size(head)) + 1;
    if (number > merger->records->len) {
        void *copy = g_memdup2(head, record_size(head));
        g_ptr_array_add(merger->process->additions, copy);
        g_ptr_array_add(merger->records, copy);
    }
    return number;
}

/* From the file's number for a module or a frame to the process's. */
static bool number_translate(const struct import *import, const struct merger *merger, uint32_t *number)
{
    if (!import->index.has_own_frames)
        return *number <= merger->earlier_count;
    const GArray *numbers = merger == &import->modules ? import->module_numbers : import->frame_numbers;
    if (*number > numbers->len)
        return false;
    *number = *number ? g_array_index(numbers, uint32_t, *number - 1) : 0;
    return true;
}

static bool import_module(struct import *import, const struct journal_module *module)
{
    if (!record_text(&module->head, module->path) || module->build_id_size > sizeof module->build_id)
        return false;
    uint32_t number = merger_add(&import->modules, &module->head);
    g_array_append_val(import->module_numbers, number);
    return true;
}

static bool import_frame(struct import *import, struct journal_frame frame)
{
    if (!number_translate(import, &import->frames, &frame.caller) ||
        !number_translate(import, &import->modules, &frame.module))
        return false;
    frame.head.words = sizeof frame / JOURNAL_ALIGNMENT;
    uint32_t number = merger_add(&import->frames, &frame.head);
    g_array_append_val(import->frame_numbers, number);
    g_array_set_size(import->site_numbers, import->frame_numbers->len);
    return true;
}

/* Both numbers are the process's. */
static uint32_t site_add(struct import *import, uint32_t caller)
{
    union {
        struct journal_site record;
        uint64_t words[2];
    } site;
    memset(&site, 0, sizeof site);
    site.record.head = journal_head_make(JOURNAL_SITE, 0, sizeof site);
    site.record.caller = caller;
    site.record.paradigm = OTF2_PARADIGM_SAMPLING;
    return merger_add(&import->sites, &site.record.head);
}

/* The sample moves from the interrupted instruction to that of its access. */
static void import_registers(struct import *import, const struct journal_data_sample *record, uint32_t frame)
{
    const struct journal_frame *innermost = frame ? import->frames.records->pdata[frame - 1] : NULL;
    data_objects_add_sample(import->objects, import->data, record, innermost);
    struct data_sample *sample = &g_array_index(import->data, struct data_sample, import->data->len - 1);
    if (innermost && access_has_address(&sample->access)) {
        struct journal_frame moved = *innermost;
        moved.address = sample->access.instruction;
        sample->site = site_add(import, merger_add(&import->frames, &moved.head));
    }
}

static bool import_sample(struct import *import, const struct journal_moment *sample)
{
    uint32_t frame = sample->site;
    if (import->index.has_own_frames) {
        if (!number_translate(import, &import->frames, &frame))
            return false;
        if (frame && !g_array_index(import->site_numbers, uint32_t, sample->site - 1))
            g_array_index(import->site_numbers, uint32_t, sample->site - 1) = site_add(import, frame);
    } else {
        if (sample->site - 1 >= import->sites.earlier_count)
            return false;
        frame = ((const struct journal_site *)import->sites.records->pdata[sample->site - 1])->caller;
    }
    if (sample_has_registers(&sample->head))
        import_registers(import, (const struct journal_data_sample *)sample, frame);
    return true;
}

static bool import_span(struct import *import, struct journal_module_span span)
{
    if (!number_translate(import, &import->modules, &span.module))
        return false;
    data_objects_add_span(import->objects, span);
    return true;
}

static bool import_block(struct import *import, struct journal_block block)
{
    if (!number_translate(import, &import->frames, &block.frame))
        return false;
    data_objects_add_block(import->objects, block);
    return true;
}

/* Returns false if the record makes no sense. */
static bool import_record(struct import *import, const struct journal_head *head)
{
    const void *record = head;
    switch (head->kind) {
    case JOURNAL_MODULE:
        return import_module(import, record);
    case JOURNAL_FRAME:
        return import_frame(import, *(const struct journal_frame *)record);
    case JOURNAL_SAMPLE:
        return record_size(head) >= sizeof(struct journal_moment) && import_sample(import, record);
    case JOURNAL_MODULE_SPAN:
        return record_size(head) >= sizeof(struct journal_module_span) &&
               import_span(import, *(const struct journal_module_span *)record);
    case JOURNAL_ALLOCATION:
    case JOURNAL_STACK:
        return record_size(head) >= sizeof(struct journal_block) &&
               import_block(import, *(const struct journal_block *)record);
    case JOURNAL_SAMPLE_PERIOD:
        if (record_size(head) >= sizeof(struct journal_duration))
            import->index.period_ns = ((const struct journal_duration *)record)->nanoseconds;
        return import->index.period_ns > 0;
    case JOURNAL_STOP:
        import->index.stop_code = ((const struct journal_end *)record)->code;
        return true;
    default:
        return true;
    }
}

static void import_file(struct import *import, struct process *process, uint32_t thread_number)
{
    struct record_stream stream = {0};
    struct record_file *file = samples_open(process, thread_number, &stream);
    stream = record_stream_scan(stream);
    g_array_set_size(import->module_numbers, 0);
    g_array_set_size(import->frame_numbers, 0);
    g_array_set_size(import->site_numbers, 0);
    g_array_set_size(import->data, 0);
    import->index = (struct sample_index){
        .head.kind = JOURNAL_SAMPLE_PERIOD, .thread_number = thread_number, .has_own_frames = stream.version == 1};
    for (const struct journal_head *head; (head = record_next(&stream));)
        if (!import_record(import, head))
            record_stream_reject(&stream);
    record_file_close(file);
    if (stream.damaged)
        import->index.stop_code = SAMPLES_DAMAGED;
    if (!import->index.period_ns && !import->index.stop_code) {
        data_objects_end_thread(import->objects, NULL, 0);
        return;
    }

    import->index.frame_count = import->site_numbers->len;
    size_t sites_size = import->site_numbers->len * sizeof(uint32_t);
    size_t data_offset = journal_size_align(sizeof(struct sample_index) + sites_size);
    size_t data_size = import->data->len * sizeof(struct data_sample);
    struct sample_index *index = g_malloc(data_offset + data_size);
    *index = import->index;
    index->data_count = import->data->len;
    index->data = (struct data_sample *)((char *)index + data_offset);
    if (data_size > 0)
        memcpy(index->data, import->data->data, data_size);
    data_objects_end_thread(import->objects, index->data, index->data_count);
    if (sites_size > 0)
        memcpy(index->sites, import->site_numbers->data, sites_size);
    g_ptr_array_add(process->additions, index);
}

void samples_import(struct process *process)
{
    g_autoptr(GArray) modules = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    g_autoptr(GArray) frames = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    g_autoptr(GArray) sites = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    g_autoptr(GArray) data = g_array_new(FALSE, FALSE, sizeof(struct data_sample));
    struct import import = {.modules = {process, process->modules, .earlier_count = process->modules->len},
                            .frames = {process, process->frames, .earlier_count = process->frames->len},
                            .sites = {process, process->sites, .earlier_count = process->sites->len},
                            .objects = data_objects_new(process),
                            .module_numbers = modules,
                            .frame_numbers = frames,
                            .site_numbers = sites,
                            .data = data};

    /* The main thread is sampled even if it makes no call. */
    import_file(&import, process, 0);
    for (guint i = 0; i < process->threads->len; i++) {
        const struct journal_thread *thread = process->threads->pdata[i];
        if (thread->number != 0)
            import_file(&import, process, thread->number);
    }
    struct record_stream releases = {0};
    struct record_file *file = samples_open(process, JOURNAL_RELEASES_THREAD, &releases);
    releases = record_stream_scan(releases);
    data_objects_finish(import.objects, &releases);
    record_file_close(file);
    id_table_clear(&import.modules.table);
    id_table_clear(&import.frames.table);
    id_table_clear(&import.sites.table);
}

const struct sample_index *sample_index_next(const struct process *process, guint *position)
{
    while (process && *position < process->additions->len) {
        const struct journal_head *head = process->additions->pdata[(*position)++];
        if (head->kind == JOURNAL_SAMPLE_PERIOD)
            return (const struct sample_index *)head;
    }
    return NULL;
}

uint32_t sample_index_site(const struct sample_index *index, uint32_t number)
{
    if (!index->has_own_frames)
        return number;
    return number - 1 < index->frame_count ? index->sites[number - 1] : 0;
}

struct record_file *samples_open(const struct process *process, uint32_t thread_number, struct record_stream *stream)
{
    g_autofree char *path = process_file_path(process, thread_number, JOURNAL_SAMPLES_SUFFIX);
    /* A process may die, or find the disk full, before the file has its header. */
    return record_file_open(path, stream, NULL);
}

const struct journal_moment *samples_peek(struct record_stream *stream)
{
    for (const struct journal_head *head; (head = record_peek(stream)); record_next(stream))
        if ((head->kind == JOURNAL_SAMPLE && record_size(head) >= sizeof(struct journal_moment)) ||
            (head->kind == JOURNAL_SAMPLE_SUM && record_size(head) >= sizeof(struct journal_sample_sum)) ||
            ((head->kind == JOURNAL_OFF_CPU || head->kind == JOURNAL_STALL || head->kind == JOURNAL_CPUS) &&
             record_size(head) >= sizeof(struct journal_duration)))
            return (const struct journal_moment *)head;
    return NULL;
}
