/*
 * fold-journal FOLDER PERIOD LENGTH [TAIL [FEED]]: folds the files of a journal folder in place.
 *
 * It keeps the first LENGTH of every PERIOD of real time, and each process's last TAIL, all in microseconds. With FEED,
 * the fold is flushed after every so many bytes, as under a budget. It prints the bytes and the CPU time that folding
 * took.
 */
#include "recorder/finisher/journal/process.h"
#include "recorder/format/gaps.h"
#include "recorder/format/samples.h"
#include "recorder/inject/fold/fold.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct job {
    uint64_t period_ns, length_ns, tail_ns;
    size_t feed;
    struct clock clock;
    uint64_t tail_from_ns;
    GByteArray *output;
    uint64_t input_bytes, output_bytes, calls, nanoseconds;
};

static const struct process *folded_process;

bool fold_site_is_nested(uint32_t site)
{
    const struct process *process = folded_process;
    for (uint32_t number = ((const struct journal_site *)process->sites->pdata[site - 1])->caller; number;) {
        const struct journal_frame *frame = process->frames->pdata[number - 1];
        const struct journal_module *module = frame->module ? process->modules->pdata[frame->module - 1] : NULL;
        if (module && module->head.detail == JOURNAL_MODULE_WRAPPERS)
            return true;
        number = frame->caller;
    }
    return false;
}

static bool job_keeps(void *context, uint64_t time, uint64_t *until)
{
    const struct job *job = context;
    uint64_t now = clock_convert(&job->clock, time), phase = now % job->period_ns;
    bool keeps = phase < job->length_ns;
    uint64_t left = MIN((keeps ? job->length_ns : job->period_ns) - phase, job->tail_from_ns - now);
    *until = now >= job->tail_from_ns
                 ? UINT64_MAX
                 : time + 2 + (uint64_t)(((unsigned __int128)left << CLOCK_RATE_SHIFT) / job->clock.rate);
    return keeps || now >= job->tail_from_ns;
}

static int job_write(void *context, const void *records, size_t size)
{
    g_byte_array_append(((struct job *)context)->output, records, size);
    return 0;
}

static GByteArray *records_load(const char *path)
{
    struct record_stream stream;
    g_autoptr(GError) error = NULL;
    struct record_file *file = record_file_open(path, &stream, &error);
    if (!file)
        g_error("cannot read %s: %s", path, error->message);
    GByteArray *records = g_byte_array_new();
    for (const struct journal_head *head; (head = record_next(&stream));)
        g_byte_array_append(records, (const guint8 *)head, record_size(head));
    record_file_close(file);
    return records;
}

/* The end of the next piece, which does not lie within a gap, nor part a poll's return from its result. */
static size_t piece_find(struct job *job, const GByteArray *records, size_t start)
{
    size_t end = start;
    for (bool is_in_gap = false; end < records->len;) {
        const struct journal_head *head = (const struct journal_head *)(records->data + end);
        if (end - start >= job->feed && !is_in_gap && head->kind != JOURNAL_POLLS)
            break;
        is_in_gap = head->kind == JOURNAL_GAP_BEGIN || (is_in_gap && head->kind != JOURNAL_GAP_END);
        job->calls += head->kind == JOURNAL_ENTER;
        end += record_size(head);
    }
    return end;
}

static uint64_t cpu_time_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void file_fold(struct job *job, const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return;
    g_autoptr(GByteArray) records = records_load(path);
    g_autoptr(GByteArray) output = job->output = g_byte_array_new();
    struct journal_thread_header header = {.file = {.version = 2, .size = sizeof header}};
    memcpy(header.file.magic, JOURNAL_THREAD_MAGIC, sizeof header.file.magic);
    g_byte_array_set_size(output, sizeof header);

    struct fold *fold = fold_open((struct fold_client){job_keeps, job_write, job});
    for (size_t start = 0, end; start < records->len; start = end) {
        end = piece_find(job, records, start);
        job->nanoseconds -= cpu_time_ns();
        int error = fold_feed(fold, records->data + start, end - start)
                        ?: fold_flush(fold, records->data + end, records->len - end);
        job->nanoseconds += cpu_time_ns();
        if (error)
            g_error("cannot fold %s: %s", path, g_strerror(error));
    }
    fold_close(fold);

    header.moved = header.length = output->len - sizeof header;
    memcpy(output->data, &header, sizeof header);
    job->input_bytes += records->len;
    job->output_bytes += header.length;
    if (!g_file_set_contents(path, (const char *)output->data, output->len, NULL))
        g_error("cannot write %s", path);
}

int main(int argc, char **argv)
{
    enum { NS_PER_US = 1000 };
    g_autoptr(GPtrArray) processes = g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
    if (argc < 4 || !processes_read(processes, argv[1], NULL))
        g_error("usage: fold-journal FOLDER PERIOD LENGTH [TAIL [FEED]]");
    struct job job = {.period_ns = MAX(1, g_ascii_strtoull(argv[2], NULL, 10)) * NS_PER_US,
                      .length_ns = g_ascii_strtoull(argv[3], NULL, 10) * NS_PER_US,
                      .tail_ns = argc > 4 ? g_ascii_strtoull(argv[4], NULL, 10) * NS_PER_US : 0,
                      .feed = argc > 5 ? g_ascii_strtoull(argv[5], NULL, 10) : SIZE_MAX};
    for (guint i = 0; i < processes->len; i++) {
        const struct process *process = folded_process = processes->pdata[i];
        job.clock = clock_fit(process->anchors, 0);
        uint64_t end = process->exit ? process->exit->time : process->anchors.last->time;
        job.tail_from_ns = job.tail_ns ? clock_convert(&job.clock, end) - job.tail_ns : UINT64_MAX;
        for (guint j = 0; j < process->threads->len; j++) {
            const struct journal_thread *thread = process->threads->pdata[j];
            g_autofree char *path = process_file_path(process, thread->number, JOURNAL_THREAD_SUFFIX);
            g_autofree char *samples = process_file_path(process, thread->number, JOURNAL_SAMPLES_SUFFIX);
            file_fold(&job, path);
            file_fold(&job, samples);
        }
        g_autofree char *releases = process_file_path(process, JOURNAL_RELEASES_THREAD, JOURNAL_SAMPLES_SUFFIX);
        file_fold(&job, releases);
    }
    printf("%" PRIu64 " bytes folded into %" PRIu64 "; %" PRIu64 " calls in %" PRIu64 " ns\n", job.input_bytes,
           job.output_bytes, job.calls, job.nanoseconds);
    return EXIT_SUCCESS;
}
