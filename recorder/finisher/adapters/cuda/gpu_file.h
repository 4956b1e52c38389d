/* What a process's GPUs did, as its GPU file tells. */
#pragma once

#include "recorder/finisher/journal/process.h"
#include "recorder/format/cuda.h"

/* The records point into `contents`, and have been checked. */
struct gpu_file {
    GBytes *contents;
    GHashTable *devices; /* by number, as are the next two */
    GHashTable *contexts;
    GHashTable *streams;
    GPtrArray *symbols;
    GPtrArray *operations; /* by stream, and within one by time */
    GHashTable *launches;  /* the operation of each that began first */
    bool damaged;
};

/* Reads up to any damage. */
struct gpu_file gpu_file_read(const struct process *process);
void gpu_file_clear(struct gpu_file *file);

static inline const void *gpu_record_find(GHashTable *records, uint32_t number)
{
    return g_hash_table_lookup(records, GUINT_TO_POINTER(number));
}
