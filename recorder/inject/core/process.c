#include "recorder/inject/core/process.h"

#include "recorder/inject/core/anchor.h"
#include "recorder/inject/core/modules.h"
#include "recorder/inject/core/program.h"
#include "recorder/inject/core/space.h"
#include "recorder/inject/core/warning.h"
#include "recorder/inject/counters/counters.h"
#include "recorder/inject/sample/sampler.h"
#include "recorder/job_place.h"
#include "recorder/journal_launch.h"
#include "recorder/node_folder.h"
#include "recorder/process_identity.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

atomic_bool process_recording;
enum journal_clock process_clock;

static char folder[PATH_MAX];        /* copied at start-up, as the program may clear its environment */
static char shared_folder[PATH_MAX]; /* empty unless the other is on the node's own disk */
static char path_stem[PATH_MAX + 128];
static char file_path[sizeof path_stem + 32];
static struct journal_anchor first_anchor;
static struct job_place place;
static bool has_place;
static bool has_started;

static pthread_mutex_t file_lock = PTHREAD_MUTEX_INITIALIZER;
static struct file file = {.fd = -1};
static uint64_t file_length;
static uint32_t record_counts[UINT8_MAX + 1];

static int file_put(const void *data, size_t size)
{
    int error = file.fd < 0 ? file_reopen(&file, file_path) : 0;
    return error ? error : file_write(&file, data, size, file_length);
}

/*
 * `data` has room for a spare record behind it. A failed write leaves the length alone, so that the record that marks
 * the stop replaces the torn one, in blocks that the file has already.
 */
static int file_append(char *data, size_t size)
{
    struct journal_end spare = {.head = {JOURNAL_SPARE, 0, sizeof spare / JOURNAL_ALIGNMENT}};
    memcpy(data + size, &spare, sizeof spare);
    int error = file_put(data, size + sizeof spare);
    if (error == 0)
        file_length += size;
    return error;
}

static void file_release(void)
{
    file_close(&file);
    file.fd = -1;
}

void process_stop(const char *failed_action, int error)
{
    if (!atomic_exchange(&process_recording, false))
        return;
    int saved_errno = errno;
    if (error == JOURNAL_STOP_AT_MAX_SIZE)
        warning_print("it has used its share of --max-size. Its recording ends here; the program runs on.");
    else
        warning_print("cannot %s: %s. Its recording in %s ends here; the program runs on.", failed_action,
                      strerror(error), folder);
    struct journal_end stop = {journal_head_make(JOURNAL_STOP, 0, sizeof stop), error, clock_read(process_clock)};
    pthread_mutex_lock(&file_lock);
    if (file_length > 0)
        file_put(&stop, sizeof stop);
    pthread_mutex_unlock(&file_lock);
    errno = saved_errno;
}

uint32_t process_append(void *record, size_t size, const char *tail)
{
    static char buffer[JOURNAL_RECORD_MAX + sizeof(struct journal_end)];
    /* Tested before the lock too, which a forked child may have inherited in its locked state. */
    if (!process_recording)
        return 0;
    size_t tail_size = tail ? strlen(tail) + 1 : 0;
    size_t total = journal_size_align(size + tail_size);
    if (total > JOURNAL_RECORD_MAX) {
        process_stop("journal a definition", E2BIG);
        return 0;
    }
    struct journal_head *head = record;
    head->words = total / JOURNAL_ALIGNMENT;

    int saved_errno = errno, error = 0;
    uint32_t number = 0;
    pthread_mutex_lock(&file_lock);
    if (process_recording) {
        memset(buffer + total - JOURNAL_ALIGNMENT, 0, JOURNAL_ALIGNMENT);
        memcpy(buffer, record, size);
        memcpy(buffer + size, tail ? tail : "", tail_size);
        error = file_append(buffer, total);
        number = error ? 0 : ++record_counts[head->kind];
    }
    pthread_mutex_unlock(&file_lock);
    if (error)
        process_stop("write its journal", error);
    errno = saved_errno;
    return number;
}

void process_anchor_clock(void)
{
    struct journal_anchor anchor = anchor_take(process_clock);
    process_append(&anchor, sizeof anchor, NULL);
}

static void world_append(uint8_t kind, uint32_t rank, uint32_t size)
{
    struct journal_world world = {.head.kind = kind, .rank = rank, .size = size};
    process_append(&world, offsetof(struct journal_world, job), place.job);
}

void process_announce_world(void)
{
    if (has_place)
        world_append(JOURNAL_WORLD, place.rank, place.size);
}

void process_define_world(uint32_t rank, uint32_t size)
{
    world_append(JOURNAL_WORLD, rank, size);
    space_divide(size);
    process_anchor_clock();
}

uint32_t process_define_group(const int *world_ranks, int count)
{
    int saved_errno = errno;
    /* Every run but the last has two members or more. */
    struct journal_group *group = calloc(1, sizeof *group + (count / 2 + 1) * sizeof *group->runs);
    errno = saved_errno;
    if (!group) {
        process_stop("journal a communicator", ENOMEM);
        return 0;
    }
    group->head.kind = JOURNAL_GROUP;
    for (int i = 0; i < count;) {
        struct journal_rank_run run = {world_ranks[i], i + 1 < count ? world_ranks[i + 1] - world_ranks[i] : 0, 0};
        for (; i < count && world_ranks[i] == run.first + run.count * run.stride; i++)
            run.count++;
        group->runs[group->run_count++] = run;
    }
    uint32_t number = process_append(group, sizeof *group + group->run_count * sizeof *group->runs, NULL);
    free(group);
    return number;
}

bool process_name_file(char *path, size_t size, uint32_t thread_number, const char *suffix)
{
    return (size_t)snprintf(path, size, "%s.%u%s", path_stem, thread_number, suffix) < size;
}

int process_create_thread_file(struct file *thread_file, uint32_t *number)
{
    static atomic_uint worker_count;
    static atomic_flag main_is_taken = ATOMIC_FLAG_INIT;
    *number = gettid() == getpid() && !atomic_flag_test_and_set(&main_is_taken) ? 0 : ++worker_count;

    char path[sizeof path_stem + 32];
    process_name_file(path, sizeof path, *number, JOURNAL_THREAD_SUFFIX);
    return file_create(thread_file, path);
}

static int process_create_file(const struct journal_process *identity)
{
    /* The time tells this program from one that it replaces by exec. */
    snprintf(path_stem, sizeof path_stem, "%s/%s.%u.%" PRIx64, folder, identity->host, identity->pid,
             first_anchor.realtime_ns);
    snprintf(file_path, sizeof file_path, "%s" JOURNAL_PROCESS_SUFFIX, path_stem);

    struct journal_file_header header = {JOURNAL_PROCESS_MAGIC, JOURNAL_VERSION, sizeof header};
    char data[sizeof header + sizeof(struct journal_end)];
    memcpy(data, &header, sizeof header);
    if (shared_folder[0])
        node_folder_create(folder, shared_folder);
    int error = file_create(&file, file_path);
    return error ? error : file_append(data, sizeof header);
}

/*
 * A forked child shares the parent's files and windows, and must not touch them. If no adapter had started by then,
 * the first one to start in the child gives it a journal of its own.
 */
static void process_leave_to_parent(void)
{
    int saved_errno = errno;
    process_recording = has_started = false;
    file_release();
    file_length = 0;
    first_anchor = anchor_take(JOURNAL_CLOCK_TSC);
    errno = saved_errno;
}

bool process_has_folder(void)
{
    return folder[0] != '\0';
}

bool process_start(void)
{
    if (!process_has_folder() || has_started)
        return process_recording;
    has_started = true;
    has_place = job_place_read(&place);
    process_clock = clock_choose();
    if (process_clock == JOURNAL_CLOCK_MONOTONIC)
        first_anchor.time = first_anchor.monotonic_ns;

    struct journal_process identity = {.head = {JOURNAL_PROCESS, process_clock, 0},
                                       .pid = getpid(),
                                       .time = first_anchor.time,
                                       .birth = process_birth_read(getpid())};
    boot_id_read(identity.boot_id, sizeof identity.boot_id);
    gethostname(identity.host, sizeof identity.host - 1);

    process_recording = true;
    int error = process_create_file(&identity);
    if (error)
        process_stop("create its journal", error);
    process_append(&identity, offsetof(struct journal_process, program), module_program_path());
    process_append(&first_anchor, sizeof first_anchor, NULL);
    if (has_place)
        world_append(JOURNAL_PLACE, place.rank, place.size);
    process_anchor_clock();
    return process_recording;
}

static void process_exit(int status, void *unused)
{
    (void)unused;
    if (!process_recording)
        return;
    struct journal_end end = {.head.kind = JOURNAL_EXIT, .code = status & 0xff, .time = clock_read(process_clock)};
    process_anchor_clock();
    process_append(&end, sizeof end, NULL);
}

/* Runs in every launcher and shell too, where it only takes notes. The earliest exit handler is the last to run. */
static __attribute__((constructor)) void process_load(void)
{
    const char *value = getenv(JOURNAL_FOLDER_VARIABLE);
    if (!value)
        return;
    int saved_errno = errno;
    snprintf(folder, sizeof folder, "%s", value);
    const char *shared = getenv(NODE_LOCAL_VARIABLE);
    snprintf(shared_folder, sizeof shared_folder, "%s", shared ? shared : "");
    space_load();
    first_anchor = anchor_take(JOURNAL_CLOCK_TSC);
    on_exit(process_exit, NULL);
    pthread_atfork(NULL, NULL, process_leave_to_parent);
    if (program_is_subject(module_program_path()))
        process_start();
    sampler_load();
    counters_load();
    /* Many programs begin by closing descriptors that they do not know. */
    file_release();
    errno = saved_errno;
}
