/* For a build without PAPI, in which no set comes into being. */
#include "recorder/inject/adapters/counters/event_set.h"

#define REASON "this tracerec was built without PAPI. Use an event such as perf::CYCLES, or build it with PAPI"

const char *event_set_create(struct event_set *set)
{
    (void)set;
    return REASON;
}

const char *event_set_add(struct event_set *set, const char *name, uint32_t index, bool trial)
{
    (void)set, (void)name, (void)index, (void)trial;
    return REASON;
}

const char *event_set_start(const struct event_set *set)
{
    (void)set;
    return REASON;
}

bool event_set_read(const struct event_set *set, uint64_t *values) // NOLINT(readability-non-const-parameter)
{
    (void)set, (void)values;
    return false;
}

void event_set_destroy(struct event_set *set)
{
    (void)set;
}
