/*
 * Unifies windows and open files. They are created collectively, so one is identified by its communicator and by how
 * many of its kind the member has created on that before.
 */
#pragma once

#include "recorder/finisher/definitions/creations.h"
#include "recorder/finisher/definitions/definitions.h"

#include <stdbool.h>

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
/* Returns the id of the RmaWin or the IoHandle. The lowest rank gives it its name. */
uint32_t resource_create(struct resource_counts *counts, enum resource_kind kind, OTF2_CommRef comm,
                         struct creation creation, const char *name);

enum io_paradigm { IO_PARADIGM_MPI, IO_PARADIGM_POSIX, IO_PARADIGM_ISOC, IO_PARADIGMS };

/* A handle that is one rank's own. */
struct private_handle {
    uint32_t rank;
    uint32_t ordinal; /* among those of the rank */
    enum io_paradigm paradigm;
    OTF2_IoAccessMode inherited_mode; /* of one that no event creates */
    bool is_inherited;
};

OTF2_IoHandleRef private_handle_define(struct resources *resources, struct private_handle handle, const char *path);
