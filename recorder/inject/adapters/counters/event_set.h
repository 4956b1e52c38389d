/* One thread's counters, in PAPI. Calls on a set are made by its thread. All but event_set_read take turns. */
#pragma once

#include "recorder/format/counters.h"

#include <stdbool.h>

struct event_set {
    int handle;
    uint32_t count;
    uint8_t indexes[COUNTERS_MAX]; /* of the members, among the counters that were asked for */
};

/* These return NULL, or the reason for a failure, which lasts until the next call. */

/* Loads PAPI, unless this process has done so. */
const char *event_set_create(struct event_set *set);
/* With `trial`, it also checks that the counter runs beside the other members. */
const char *event_set_add(struct event_set *set, const char *name, uint32_t index, bool trial);
const char *event_set_start(const struct event_set *set);

/* Stores each member's value at its index. */
bool event_set_read(const struct event_set *set, uint64_t *values);
void event_set_destroy(struct event_set *set);
