/* Whether a run that ended badly was near a limit on its memory. */
#pragma once

#include "recorder/finisher/journal/world.h"

typedef struct memory_shortage {
    char *text;    /* what was used of which limit; NULL if none was near */
    GArray *ranks; /* of uint32_t, ascending */
} memory_shortage;

/* Of several limits that were near, it gives the nearest. */
struct memory_shortage memory_shortage_find(const struct world *world);
void memory_shortage_clear(struct memory_shortage *shortage);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(memory_shortage, memory_shortage_clear)
