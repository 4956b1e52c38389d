/*
 * Unifies windows and open files. They are created collectively, so one is identified by its communicator and by how
 * many of its kind the member has created on that before.
 */
#pragma once

#include "recorder/finisher/definitions/definitions.h"

enum resource_kind { RESOURCE_WINDOW, RESOURCE_FILE, RESOURCE_KINDS };

/* Those of a whole world. Thread-safe. */
struct resources *resources_new(void);
void resources_free(struct resources *resources);
void resources_write(const struct resources *resources, struct definitions *definitions, OTF2_GlobalDefWriter *writer);
void resources_pack(const struct resources *resources, struct pack_buffer *buffer);
/* Adds those of a share, after its communicators. */
void resources_unpack(struct resources *resources, struct pack_buffer *buffer, struct renumbering *renumbering);

/* What one process has created. */
struct resource_counts {
    struct resources *resources;
    GHashTable *by_comm[RESOURCE_KINDS];
};

void resource_counts_init(struct resource_counts *counts, struct resources *resources);
void resource_counts_clear(struct resource_counts *counts);
/* Returns the id of the RmaWin or the IoHandle. The lowest `rank` gives it its name. */
uint32_t resource_create(struct resource_counts *counts, enum resource_kind kind, OTF2_CommRef comm, uint32_t rank,
                         const char *name);
