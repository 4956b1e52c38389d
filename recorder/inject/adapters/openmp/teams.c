/*
 * Forks, members and joins. Under a budget each thread's journal is folded by itself, so a worker must journal what
 * only its master knows: where and when the team was forked, and when it was joined. The master leaves notes of that.
 */
#include "recorder/format/launch.h"
#include "recorder/inject/adapters/openmp/event.h"
#include "recorder/inject/support/own_stack.h"

#include <stdlib.h>

/* Regions may share a note, so it counts only if it has the right id before and after it is read. */
struct note {
    _Atomic uint64_t fork, time;
    _Atomic uint32_t site;
};

enum { NOTES = 509 };

/* By master and level. A master's next fork at that level comes after all workers have begun. */
static struct note forks[NOTES];
/*
 * By master, level and size, since a worker may sit out any number of smaller teams. And by id, since LLVM's runtime
 * may give a nested team of the same size other workers.
 */
static struct note joins_by_size[NOTES], joins_by_id[NOTES];

/* The regions that the thread leads. */
static THREAD_LOCAL struct team {
    uint64_t fork;
    uint32_t size;
} led_teams[OMP_LEVELS];
static THREAD_LOCAL uint32_t level;

bool omp_has_budget(void)
{
    static atomic_int answer;
    if (!answer)
        answer = getenv(BUDGET_VARIABLE) ? 1 : -1;
    return answer > 0;
}

static struct note *note_find(struct note *notes, uint64_t fork, uint32_t size)
{
    return &notes[(omp_id_thread(fork) + (uint64_t)omp_id_level(fork) * 257 + (uint64_t)size * 101) % NOTES];
}

static void note_write(struct note *note, uint64_t fork, uint64_t time, uint32_t site)
{
    atomic_store_explicit(&note->fork, 0, memory_order_relaxed);
    atomic_store_explicit(&note->time, time, memory_order_release);
    atomic_store_explicit(&note->site, site, memory_order_release);
    atomic_store_explicit(&note->fork, fork, memory_order_release);
}

/* Returns the time, or 0. */
static uint64_t note_read(const struct note *note, uint64_t fork, uint32_t *site)
{
    bool is_right = note->fork == fork;
    uint64_t time = note->time;
    *site = note->site;
    if (is_right && note->fork == fork)
        return time;
    return *site = 0;
}

uint64_t omp_note_fork(struct journal *journal, uint32_t site)
{
    static _Atomic uint64_t thread_count;
    static THREAD_LOCAL uint64_t latest;
    if (!latest)
        latest = thread_count++ << OMP_ID_THREAD_SHIFT;
    uint64_t id = ++latest;
    journal_count(journal);
    uint64_t time = journal_now(journal);
    if (omp_has_budget()) {
        id ^= (uint64_t)(level % OMP_LEVELS) << OMP_ID_LEVEL_SHIFT;
        led_teams[level++ % OMP_LEVELS] = (struct team){id, 0};
        note_write(note_find(forks, id, 0), id, time, site);
    }
    JOURNAL_APPEND(journal, journal_omp_object, (enum journal_kind)JOURNAL_OMP_FORK, OMP_PARALLEL, .site = site,
                   .time = time, .id = id);
    return id;
}

/* The last region in which the thread was a worker. */
static THREAD_LOCAL struct team served_team;

/* Returns the time of its join, or else `otherwise`, which may be 0. */
static uint64_t worker_note_joined(struct journal *journal, uint64_t otherwise)
{
    struct team team = served_team;
    if (!team.fork)
        return 0;
    uint32_t site;
    uint64_t time = note_read(note_find(joins_by_size, team.fork, team.size), team.fork, &site);
    time = time ? time : note_read(&joins_by_id[team.fork % NOTES], team.fork, &site) ?: otherwise;
    if (time)
        JOURNAL_APPEND(journal, journal_omp_object, (enum journal_kind)JOURNAL_OMP_JOINED, 0, .site = team.size,
                       .time = time, .id = team.fork);
    return time;
}

/* libgomp ends the workers of a nested region as they leave its closing barrier, which may be before the join. */
static void worker_end(struct journal *journal)
{
    worker_note_joined(journal, journal_now(journal));
    served_team.fork = 0;
}

static void member_note_team(struct journal *journal, uint32_t number, uint32_t size, uint64_t fork, uint64_t now)
{
    uint32_t site = 0;
    uint64_t time = now;
    if (number == 0) {
        led_teams[(level - 1) % OMP_LEVELS].size = size;
    } else {
        uint64_t joined = worker_note_joined(journal, 0);
        served_team = (struct team){fork, size};
        core_at_thread_end(worker_end);
        uint64_t forked = note_read(note_find(forks, fork, 0), fork, &site);
        if (forked && forked < now)
            time = forked > joined ? forked : joined;
    }
    JOURNAL_APPEND(journal, journal_omp_team, (enum journal_kind)JOURNAL_OMP_TEAM, 0, .site = site, .time = time,
                   .size = size, .ticks_per_ms = journal->ticks_per_ms);
}

/* The records fit into the room that the previous one has left: a buffer that moved now would do so in no region. */
void omp_note_member(uint32_t number, uint32_t size, uint64_t fork)
{
    struct journal *journal = core_thread_journal();
    if (!journal)
        return;
    uint64_t time = core_begin_time(journal);
    if (omp_has_budget() && (fork || number == 0))
        member_note_team(journal, number, size, fork, time);
    journal_count(journal);
    JOURNAL_APPEND(journal, journal_omp_member, (enum journal_kind)JOURNAL_OMP_MEMBER, 0, .number = number,
                   .time = time, .fork = fork);
    core_note_begun(journal);
}

void omp_note_join(void)
{
    struct journal *journal = core_thread_journal();
    if (!journal)
        return;
    journal_reserve(journal, JOURNAL_APPEND_MAX);
    journal_count(journal);
    uint64_t time = journal_now(journal);
    JOURNAL_APPEND(journal, journal_moment, (enum journal_kind)JOURNAL_OMP_JOIN, OMP_PARALLEL, .time = time);
    const struct team *team = level > 0 ? &led_teams[--level % OMP_LEVELS] : NULL;
    if (team && team->size > 1) {
        note_write(note_find(joins_by_size, team->fork, team->size), team->fork, time, 0);
        note_write(&joins_by_id[team->fork % NOTES], team->fork, time, 0);
    }
}
