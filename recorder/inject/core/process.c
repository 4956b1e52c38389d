#include "recorder/inject/core/process.h"

#include "recorder/common/job_place.h"
#include "recorder/common/placement.h"
#include "recorder/common/process_identity.h"
#include "recorder/format/budget.h"
#include "recorder/format/launch.h"
#include "recorder/inject/core/node_buffers.h"
#include "recorder/inject/core/space.h"
#include "recorder/inject/loader/modules.h"
#include "recorder/inject/support/lock.h"
#include "recorder/inject/support/own_stack.h"
#include "recorder/inject/support/warning.h"

#include <errno.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A large program journals some thousand frames in its first second. */
enum { BUFFER_SIZE = 128 * 1024, BUFFERS_PER_BUDGET_MIN = 64 };
enum { ANCHOR_ATTEMPTS = 4, ANCHORS_PER_AGE = 16 };

atomic_bool process_recording;

static struct journal_anchor first_anchor;
static _Atomic uint64_t anchor_due;
static struct job_place place;
static bool has_place;
static void (*on_start)(void);
static struct lock start_lock;
static atomic_bool has_started;

static struct lock file_lock;
static struct journal_buffer buffer;
static _Atomic uint32_t record_counts[UINT8_MAX + 1];

/* Equal groups get one number, or the process file and the sums of a gap would grow with each new communicator. */
static struct lock groups_lock;
static void *groups; /* a tree of tsearch; each group is preceded by its number */

size_t process_buffer_size(void)
{
    return space_budget() / BUFFERS_PER_BUDGET_MIN < BUFFER_SIZE ? BUFFER_SMALL : BUFFER_SIZE;
}

/* The kernel keeps time by the TSC only while that is steady, and the same on all cores. */
static enum journal_clock clock_choose(void)
{
    char source[32];
    system_text_read("/sys/devices/system/clocksource/clocksource0/current_clocksource", source, sizeof source);
    return strcmp(source, PROCESSOR_CLOCK_SOURCE) == 0 ? JOURNAL_CLOCK_TSC : JOURNAL_CLOCK_MONOTONIC;
}

/* The quickest of a few attempts is one that was not interrupted. */
struct journal_anchor anchor_take(enum journal_clock clock)
{
    struct journal_anchor anchor = {.head.kind = JOURNAL_ANCHOR};
    uint64_t shortest = UINT64_MAX;
    for (int attempt = 0; attempt < ANCHOR_ATTEMPTS; attempt++) {
        uint64_t before = clock_read(clock);
        uint64_t monotonic_ns = clock_read_ns(CLOCK_MONOTONIC);
        uint64_t realtime_ns = clock_read_ns(CLOCK_REALTIME);
        uint64_t duration = clock_read(clock) - before;
        if (duration < shortest) {
            shortest = duration;
            anchor.time = clock == JOURNAL_CLOCK_TSC ? before + duration / 2 : monotonic_ns;
            anchor.monotonic_ns = monotonic_ns;
            anchor.realtime_ns = realtime_ns;
        }
    }
    return anchor;
}

/* An anchor is good to some 50 ns, so a few system calls between the two are enough. */
static uint32_t anchors_ticks_per_ms(struct journal_anchor first, struct journal_anchor last)
{
    return (uint32_t)(1e6 * (double)(last.time - first.time) / (double)(last.monotonic_ns - first.monotonic_ns));
}

struct failure {
    const char *action;
    int error;
};

static void failure_report(struct failure failure)
{
    if (failure.error == JOURNAL_STOP_AT_MAX_SIZE)
        warning_print("it has used its share of --max-size. Its recording ends here; the program runs on.");
    else if (failure.error == JOURNAL_STOP_AT_BUDGET)
        warning_print("its threads and call paths need more than --budget, even as sums. Its recording ends here; the "
                      "program runs on.");
    else
        warning_print("cannot %s: %s. Its recording in %s ends here; the program runs on.", failure.action,
                      error_describe(failure.error), folder_path());
}

static void failure_journal(void *data)
{
    const struct failure *failure = data;
    failure_report(*failure);
    lock_acquire(&file_lock);
    buffer_stop(&buffer, failure->error);
    lock_release(&file_lock);
}

void process_stop(const char *failed_action, int error)
{
    if (atomic_exchange(&process_recording, false))
        own_stack_run(failure_journal, &(struct failure){failed_action, error});
}

void process_stop_at_thread(int error)
{
    process_stop(error == ENOMEM ? "record so many threads within ulimit -v" : "create a thread's journal", error);
}

struct addition {
    struct journal_head *record;
    size_t size;
    const char *tail;
    uint32_t number;
};

static void addition_journal(void *data)
{
    struct addition *addition = data;
    lock_acquire(&file_lock);
    int error = buffer_append(&buffer, addition->record, addition->size, addition->tail);
    if (error == 0 && buffer_is_attached(&buffer))
        addition->number = ++record_counts[addition->record->kind];
    lock_release(&file_lock);
    if (error)
        process_stop("write its journal", error);
    else if (buffer_budget)
        buffer_budget->make_room(0);
}

uint32_t process_append(void *record, size_t size, const char *tail)
{
    struct addition addition = {record, size, tail, 0};
    own_stack_run(addition_journal, &addition);
    return addition.number;
}

uint32_t process_count_records(enum journal_kind kind)
{
    return record_counts[kind];
}

void process_anchor_clock(void)
{
    struct journal_anchor anchor = anchor_take(process_clock);
    anchor_due = anchor.time + (anchor.time - first_anchor.time) / ANCHORS_PER_AGE;
    process_append(&anchor, sizeof anchor, NULL);
}

void process_renew_anchor(void)
{
    if (clock_read(process_clock) >= anchor_due)
        process_anchor_clock();
}

static void world_append(uint8_t kind, uint32_t rank, uint32_t size)
{
    struct journal_world world = {.head.kind = kind, .rank = rank, .size = size};
    process_append(&world, offsetof(struct journal_world, job), place.job);
    node_buffers_save_process();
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

static int group_compare(const void *a, const void *b)
{
    const struct journal_group *first = a, *second = b;
    if (first->run_count != second->run_count)
        return first->run_count < second->run_count ? -1 : 1;
    return memcmp(first->runs, second->runs, first->run_count * sizeof *first->runs);
}

/* Takes over a group that is preceded by room for its number. */
static uint32_t group_find_or_append(uint32_t *number)
{
    struct journal_group *group = (struct journal_group *)(number + 1);
    lock_acquire(&groups_lock);
    uint32_t *const *known = tsearch(group, &groups, group_compare);
    bool is_new = !known || *known == number + 1;
    if (is_new)
        *number = process_append(group, sizeof *group + group->run_count * sizeof *group->runs, NULL);
    uint32_t found = is_new ? *number : (*known)[-1];
    lock_release(&groups_lock);
    if (!known || !is_new)
        free(number);
    return found;
}

uint32_t process_define_group(const int *world_ranks, int count)
{
    int saved_errno = errno;
    /* Every run but the last has two members or more. */
    uint32_t *number =
        calloc(1, sizeof *number + sizeof(struct journal_group) + (count / 2 + 1) * sizeof(struct journal_rank_run));
    errno = saved_errno;
    if (!number) {
        process_stop("journal a communicator", ENOMEM);
        return 0;
    }
    struct journal_group *group = (struct journal_group *)(number + 1);
    group->head.kind = JOURNAL_GROUP;
    for (int i = 0; i < count;) {
        struct journal_rank_run run = {world_ranks[i], i + 1 < count ? world_ranks[i + 1] - world_ranks[i] : 0, 0};
        for (; i < count && world_ranks[i] == run.first + run.count * run.stride; i++)
            run.count++;
        group->runs[group->run_count++] = run;
    }
    uint32_t found = group_find_or_append(number);
    errno = saved_errno;
    return found;
}

static void placement_journal(enum journal_placement_fact fact, const char *text)
{
    struct journal_placement record = {.head = {JOURNAL_PLACEMENT, fact, 0}};
    if (*text)
        process_append(&record, offsetof(struct journal_placement, text), text);
}

static void identity_journal(struct journal_process *identity)
{
    process_append(identity, offsetof(struct journal_process, program), module_program_path());
    process_append(&first_anchor, sizeof first_anchor, NULL);
    if (has_place)
        world_append(JOURNAL_PLACE, place.rank, place.size);
    process_anchor_clock();
}

static void process_create_file(void)
{
    has_place = job_place_read(&place);
    if (has_place)
        space_divide(place.size);
    process_clock = clock_choose();
    if (process_clock == JOURNAL_CLOCK_MONOTONIC)
        first_anchor.time = first_anchor.monotonic_ns;

    struct journal_process identity = {.head = {JOURNAL_PROCESS, process_clock, 0},
                                       .pid = getpid(),
                                       .time = first_anchor.time,
                                       .birth = process_birth_read(getpid())};
    boot_id_read(identity.boot_id, sizeof identity.boot_id);
    gethostname(identity.host, sizeof identity.host - 1);
    folder_prepare(&identity, first_anchor.realtime_ns);

    int error = buffer_open(&buffer, (struct journal_name){.suffix = JOURNAL_PROCESS_SUFFIX}, process_buffer_size());
    if (error) {
        failure_report((struct failure){"create its journal", error});
        return;
    }
    identity_journal(&identity);
    placement_read(has_place, placement_journal);
    process_ticks_per_ms = anchors_ticks_per_ms(first_anchor, anchor_take(process_clock));
    on_start();
    node_buffers_save_process();
    process_recording = true;
}

static void process_start_once(void *unused)
{
    (void)unused;
    lock_acquire(&start_lock);
    if (!has_started)
        process_create_file();
    has_started = true;
    lock_release(&start_lock);
}

bool process_start(void)
{
    if (!has_started && folder_path()[0])
        own_stack_run_large(process_start_once, NULL);
    return process_recording;
}

void process_load(void (*start_hook)(void))
{
    on_start = start_hook;
    first_anchor = anchor_take(JOURNAL_CLOCK_TSC);
}

void process_leave_to_parent(void)
{
    process_recording = has_started = false;
    start_lock = file_lock = groups_lock = (struct lock){0};
    groups = NULL;
    buffer_close(&buffer);
    buffer_budget = NULL;
    space_leave_to_parent();
    memset(record_counts, 0, sizeof record_counts);
    process_load(on_start);
}

void process_end(int status)
{
    struct journal_end end = {.head.kind = JOURNAL_EXIT, .code = status & 0xff, .time = clock_read(process_clock)};
    process_anchor_clock();
    process_append(&end, sizeof end, NULL);
}

void process_describe(enum journal_description_kind kind, const char *text)
{
    struct journal_description record = {.head = {JOURNAL_DESCRIPTION, kind, 0}};
    process_append(&record, offsetof(struct journal_description, text), text);
}

void process_note_unseen(enum journal_unseen_kind kind, uint64_t amount, const char *text)
{
    struct journal_unseen record = {.head = {JOURNAL_UNSEEN, kind, 0}, .amount = amount};
    if (process_start())
        process_append(&record, offsetof(struct journal_unseen, text), text);
}

struct sentence {
    const char *format;
    va_list arguments;
};

static void sentence_journal(void *data)
{
    struct sentence *sentence = data;
    char text[1024];
    vsnprintf(text, sizeof text, sentence->format, sentence->arguments);
    process_note_unseen(JOURNAL_UNSEEN_SENTENCE, 0, text);
}

void process_say_unseen(const char *format, ...)
{
    struct sentence sentence = {.format = format};
    va_start(sentence.arguments, format);
    own_stack_run(sentence_journal, &sentence);
    va_end(sentence.arguments);
}
