/* One recorded process, as its process file describes it. */
#pragma once

#include "recorder/finisher/clocks/clock.h"
#include "recorder/finisher/journal/records.h"
#include "recorder/format/memory.h"
#include "recorder/format/placement.h"

/* OTF2 keeps a group's members in one definition chunk, which is limited. */
enum { WORLD_SIZE_MAX = 1 << 20 };

/* The records point into `contents`. Their texts are terminated, and their references lead to earlier records. */
struct process {
    char *path_stem;
    GBytes *contents;
    size_t size;                            /* of its records */
    const struct journal_process *identity; /* NULL if the process died before it wrote one */
    const struct journal_world *world;      /* NULL if it never started MPI */
    const struct journal_world *place;      /* the launcher's word, if it gave one */
    const struct journal_end *exit;
    const struct journal_end *stop;
    const char *placement[PLACEMENT_FACT_COUNT]; /* each may be NULL */
    struct anchor_span anchors;
    GPtrArray *threads; /* of struct journal_thread, by number */
    GPtrArray *modules;
    GPtrArray *python_functions;
    GPtrArray *frames;
    GPtrArray *sites;
    GPtrArray *groups;
    GPtrArray *unseen;
    GPtrArray *descriptions;
    GPtrArray *memory;
    const struct journal_memory_limits *memory_limits; /* or NULL */
    GPtrArray *adapter_records; /* of struct journal_head, in file order; their sizes are unchecked */
    GPtrArray *additions;       /* owns the records that adapters have added to the arrays above */
    uint64_t seen_ns;           /* when another process last saw it live, on the monotonic clock; or 0 */
    bool is_in_snapshot;        /* so it has not failed for lack of an exit */
    bool damaged;
    bool has_buffers_on_node; /* its files lack their last records */
    struct clock clock;       /* set when the process joins its world, as are the next */
    GPtrArray *warnings;      /* see unseen.h */
    uint32_t host;            /* numbers the clocks, in the order of the ranks */
};

struct process *process_read(const char *path, GError **error);
void process_free(struct process *process);
/* Adds the processes of a folder to an array that frees them, except those whose file name is in it already. */
bool processes_read(GPtrArray *processes, const char *folder, GError **error);
/* The bytes of its threads' records. */
uint64_t process_record_bytes(const struct process *process);
char *process_file_path(const struct process *process, uint32_t number, const char *suffix);

enum process_liveness { PROCESS_ENDED, PROCESS_RUNNING, PROCESS_OUT_OF_SIGHT };

enum process_liveness process_liveness(const struct process *process);
