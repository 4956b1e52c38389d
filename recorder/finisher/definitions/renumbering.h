/* From the ids in one share's events to those of the whole archive. Readers apply it, as OTF2's mapping tables. */
#pragma once

#include <glib.h>
#include <otf2/otf2.h>

struct renumbering {
    GArray *ids[OTF2_MAPPING_MAX]; /* uint32_t, by the share's id */
};

void renumbering_init(struct renumbering *renumbering);
void renumbering_clear(struct renumbering *renumbering);

/* Gives the archive's id for the share's next one. */
void renumbering_add(struct renumbering *renumbering, OTF2_MappingType type, uint32_t id);
/* An undefined id stays as it is. */
uint32_t renumbering_find(const struct renumbering *renumbering, OTF2_MappingType type, uint32_t id);

/* The length of the longest table. */
uint32_t renumbering_length(const struct renumbering *renumbering);
void renumbering_write(const struct renumbering *renumbering, OTF2_DefWriter *writer);
