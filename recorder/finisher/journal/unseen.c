#include "recorder/finisher/journal/unseen.h"

#include "recorder/finisher/symbols/program_file.h"
#include "recorder/format/description.h"
#include "recorder/format/openmp.h"

#include <string.h>

/* Runtimes have helper threads that do next to nothing. */
enum { THREADS_NS_MIN = 50 * 1000 * 1000, THREADS_PERCENT_MIN = 5 };
enum { FUNCTIONS_NAMED_MAX = 5 };

/* The sentence has no figure, so that ranks share it. */
static void threads_describe(GPtrArray *sentences, const struct process *process, uint64_t nanoseconds)
{
    const struct anchor_span *anchors = &process->anchors;
    uint64_t duration = anchors->first ? anchors->last->monotonic_ns - anchors->first->monotonic_ns : 0;
    if (nanoseconds >= THREADS_NS_MIN && nanoseconds >= duration / 100 * THREADS_PERCENT_MIN)
        g_ptr_array_add(sentences,
                        g_strdup_printf("threads that were not recorded ran for over %d%% of the time, and their work "
                                        "is missing. They may be a runtime's or Python's, or have been started "
                                        "without pthread_create or under --no-pthreads",
                                        THREADS_PERCENT_MIN));
}

static int name_compare(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void functions_describe(GPtrArray *sentences, GPtrArray *names)
{
    if (names->len == 0)
        return;
    g_ptr_array_sort(names, name_compare);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(names->len, FUNCTIONS_NAMED_MAX); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", (const char *)names->pdata[i]);
    if (names->len > FUNCTIONS_NAMED_MAX)
        g_string_append_printf(text, " and %u more", names->len - FUNCTIONS_NAMED_MAX);
    g_string_append(text, " could only be timed, as the back end was built for an older MPI. Their messages and "
                          "waiting are missing. Build tracerec with -Dmpicc= and this MPI's mpicc");
    g_ptr_array_add(sentences, g_string_free(text, FALSE));
}

/* Journals of version 1 have a record of their own for this. */
static void libgomp_describe(GPtrArray *sentences, const struct process *process)
{
    for (guint i = 0; i < process->adapter_records->len; i++) {
        const struct journal_omp_runtime *record = process->adapter_records->pdata[i];
        if (record->head.kind == JOURNAL_OMP_RUNTIME && record->head.detail == OMP_RUNTIME_KEPT &&
            record_text(&record->head, record->reason))
            g_ptr_array_add(sentences,
                            g_strdup_printf("OpenMP ran on GCC's libgomp and is not recorded: %s", record->reason));
    }
}

static void gpu_describe(GPtrArray *sentences, const struct process *process)
{
    for (guint i = 0; i < process->descriptions->len; i++) {
        const struct journal_description *record = process->descriptions->pdata[i];
        if (record->head.detail == JOURNAL_DESCRIBES_GPU_RUNTIME)
            g_ptr_array_add(sentences, g_strdup_printf("the program used %s, and tracerec does not record GPUs or "
                                                       "other devices: their kernels and copies are missing",
                                                       record->text));
    }
}

GPtrArray *process_list_unseen(const struct process *process)
{
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    gpu_describe(sentences, process);
    for (guint i = 0; i < process->unseen->len; i++) {
        const struct journal_unseen *record = process->unseen->pdata[i];
        GPtrArray *list = record->head.detail == JOURNAL_UNSEEN_FUNCTION ? functions : sentences;
        if (record->head.detail == JOURNAL_UNSEEN_THREADS)
            threads_describe(sentences, process, record->amount);
        else if (!g_ptr_array_find_with_equal_func(list, record->text, g_str_equal, NULL))
            g_ptr_array_add(list, list == functions ? (char *)record->text : g_strdup(record->text));
    }
    functions_describe(sentences, functions);
    libgomp_describe(sentences, process);
    if (process->has_buffers_on_node)
        g_ptr_array_add(sentences,
                        g_strdup("the last events are missing, up to a buffer for each thread. They were still "
                                 "in the memory of the node that ran them"));
    if (!process->world && program_traits(process->identity->program) & PROGRAM_HAS_MPI)
        g_ptr_array_add(sentences, g_strdup_printf("MPI was not recorded: %s has MPI linked into it. Link it with the "
                                                   "shared MPI library",
                                                   basename(process->identity->program)));
    return sentences;
}
