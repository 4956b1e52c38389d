/* A paused recorder goes on writing events, so that messages still match. Their time is taken from all call paths. */
#include "analyzer/attribute/bursts.h"

void pauses_blank(struct location *location)
{
    struct entry *entries = location->timeline.entries.items;
    array_each (pause, &location->pauses) {
        for (uint32_t i = pause->first; i < pause->end; i++)
            entries[i].node = OUTSIDE;
        location->facts.paused += entries[pause->end].time - entries[pause->first].time;
    }
}
