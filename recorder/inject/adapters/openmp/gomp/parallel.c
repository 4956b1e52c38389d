/* Parallel regions and teams. The runtime is given a body of ours, which runs the program's. */
#include "recorder/inject/adapters/openmp/gomp/wrappers.h"

#include <stdlib.h>

THREAD_LOCAL struct gomp_thread gomp_thread;

/* One execution of a parallel region. It lasts until the join. */
struct team {
    word reductions; /* the runtime reads this from the start of the body's data */
    gomp_body *body;
    void *data;
    uint64_t id; /* 0 if it is not recorded */
    const struct gomp_entry *entry;
};

/* A region whose master runs its part between two calls. */
static THREAD_LOCAL struct split_team {
    struct team team;
    struct gomp_thread resumes;
    struct split_team *outer;
    unsigned skipped_count; /* regions within it, for which there was no memory */
} * split_team;

/* Always inlined, so that the frame stays the wrapper's. */
static inline __attribute__((always_inline)) struct journal *body_locate(word body, void *const *frame, uint32_t *site)
{
    return core_thread_has_journal() || core_start() ? core_locate_body(&omp_region, body, frame, site) : NULL;
}

static inline __attribute__((always_inline)) struct team team_fork(word body, word data, stub_argument stub,
                                                                   void *const *frame)
{
    uint32_t site;
    struct journal *journal = body_locate(body, frame, &site);
    uint64_t id = journal ? omp_note_fork(journal, site) : 0;
    return (struct team){0, (gomp_body *)body, (void *)data, id, gomp_entry_of(stub)};
}

static inline void member_begin(const struct team *team)
{
    gomp_thread = (struct gomp_thread){(word)team->body ^ omp_id_thread(team->id) << 48, 0};
    const struct gomp_library *library = team->entry->library;
    omp_note_member(library->thread_number(), library->team_size(), team->id);
    if (team->entry->construct != OMP_PARALLEL)
        omp_note(JOURNAL_OMP_BEGIN, team->entry->construct);
}

/* From here to the join the thread is in the closing barrier, where it may run the team's tasks. */
static void member_run(void *data)
{
    const struct team *team = data;
    member_begin(team);
    team->body(team->data);
    omp_note(JOURNAL_OMP_BEGIN, OMP_CLOSING_BARRIER);
}

/*
 * Reading what the master has just written costs a worker more than all its records. So a region that recurs is kept
 * where nobody writes any more, and its place and the fork's id travel in the runtime's pointer to the data.
 */
enum { KNOWN_BITS = 10 };
enum { KNOWN_FREE, KNOWN_CLAIMED, KNOWN_READY };

static struct known_team {
    _Alignas(64) struct team team; /* without an id */
    atomic_int state;
} known_teams[1 << KNOWN_BITS];

static void known_member_run(void *packed)
{
    struct team team = known_teams[(word)packed % (1 << KNOWN_BITS)].team;
    team.id = (word)packed >> KNOWN_BITS;
    member_run(&team);
}

/* Returns 0 if the team has no such place. */
static word team_pack(const struct team *team)
{
    word index = ((word)team->body ^ (word)team->data << 20) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - KNOWN_BITS);
    struct known_team *known = &known_teams[index];
    if (known->state == KNOWN_FREE &&
        atomic_compare_exchange_strong(&known->state, &(int){KNOWN_FREE}, KNOWN_CLAIMED)) {
        known->team = *team;
        known->state = KNOWN_READY;
    }
    bool is_known = known->state == KNOWN_READY && known->team.body == team->body && known->team.data == team->data &&
                    known->team.entry == team->entry;
    return is_known && team->id >> (64 - KNOWN_BITS) == 0 ? team->id << KNOWN_BITS | index : 0;
}

static void team_join(struct gomp_thread resumes)
{
    gomp_thread = resumes;
    omp_note_join();
}

word gomp_parallel(word body, word data, word c, word d, word e, word f, MORE_PARAMETERS)
{
    const word *more = MORE_ARGUMENTS;
    struct gomp_thread resumes = gomp_thread;
    struct team team = team_fork(body, data, stub, CALLBACK_FRAME);
    if (!team.id)
        return GOMP_CALL(stub, body, data, c, d, e, f, more[0], more[1]);
    word packed = team_pack(&team);
    word result = GOMP_CALL(stub, (word)(packed ? known_member_run : member_run), packed ? packed : (word)&team, c, d,
                            e, f, more[0], more[1]);
    team_join(resumes);
    return result;
}

word gomp_parallel_reductions(word body, word data, word c, word d, stub_argument stub)
{
    struct gomp_thread resumes = gomp_thread;
    struct team team = team_fork(body, data, stub, CALLBACK_FRAME);
    if (!team.id)
        return GOMP_CALL(stub, body, data, c, d);
    team.reductions = *(const word *)data;
    word result = GOMP_CALL(stub, (word)member_run, &team, c, d);
    team_join(resumes);
    return result;
}

void gomp_parallel_start(word body, word data, word c, word d, word e, word f, MORE_PARAMETERS)
{
    const word *more = MORE_ARGUMENTS;
    struct split_team *split = malloc(sizeof *split);
    if (split) {
        *split = (struct split_team){team_fork(body, data, stub, CALLBACK_FRAME), gomp_thread, split_team, 0};
        split_team = split;
    } else if (split_team) {
        split_team->skipped_count++;
    }
    if (!split || !split->team.id) {
        GOMP_CALL(stub, body, data, c, d, e, f, more[0]);
        return;
    }
    GOMP_CALL(stub, (word)member_run, &split->team, c, d, e, f, more[0]);
    member_begin(&split->team);
}

void gomp_parallel_end(stub_argument stub)
{
    struct split_team *split = split_team;
    if (!split || split->skipped_count > 0) {
        if (split)
            split->skipped_count--;
        GOMP_CALL(stub, 0);
        return;
    }
    if (split->team.id)
        omp_note(JOURNAL_OMP_BEGIN, OMP_CLOSING_BARRIER);
    GOMP_CALL(stub, 0);
    if (split->team.id)
        team_join(split->resumes);
    split_team = split->outer;
    free(split);
}

/* A frame of ours must stay between the runtime's and the body's, to end the call paths. */
static void league_member_run(void *data)
{
    const struct team *league = data;
    league->body(league->data);
    __asm__ volatile("");
}

/* On the host, libgomp runs the teams one after the other. */
void gomp_teams(word body, word data, word c, word d, word e, stub_argument stub)
{
    uint32_t site;
    struct journal *journal = body_locate(body, CALLBACK_FRAME, &site);
    if (!journal) {
        GOMP_CALL(stub, body, data, c, d, e);
        return;
    }
    OMP_APPEND(journal, journal_moment, JOURNAL_OMP_BEGIN, OMP_TEAMS, .site = site);
    struct team league = {.body = (gomp_body *)body, .data = (void *)data};
    GOMP_CALL(stub, (word)league_member_run, &league, c, d, e);
    omp_note(JOURNAL_OMP_END, OMP_TEAMS);
}
