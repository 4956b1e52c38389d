/*
 * The stage that keeps a picture of the run for the timeline and the message views. The picture's size has a bound
 * that does not depend on the number of events.
 */
#pragma once

#include "analyzer/timeline/detail.h"
#include "analyzer/timeline/outline.h"
#include "analyzer/timeline/traffic.h"

struct activity {
    struct timeline_source source;
    struct traffic traffic;
    struct outline outline;
    time_window_array windows;
    item_array details;
    struct detail_load load;
    ARRAY(struct stretch) requested; /* The user's windows as they were given, but sorted and united. */
    ARRAY(arrival_array) arrivals;   /* By location. They stay with their locations, and grow with the trace. */
};

/* After the replay, while the receives exist. The waits are by location. */
void activity_note_messages(struct activity *activity, const struct trace *trace, const struct catalog *catalog,
                            const detection_array *waits, const struct slicing *slicing, struct exchange *exchange);

/* After the findings. The windows are the user's. */
void activity_summarise(struct activity *activity, const struct findings_input *input,
                        const struct diagnosis *diagnosis, const struct stretch *windows, size_t window_count,
                        struct exchange *exchange);

/* Of each of the user's windows that the timeline does not have in full. */
void activity_warn(const struct activity *activity, GPtrArray *warnings);

/* On the leader: the events of all workers' locations, as a result offers them; only the user's windows, if any. */
void event_stream_run(const struct activity *activity, const struct exchange *exchange, item_receiver *receive,
                      void *context);

/* The other workers stay in this, and serve each such stream, until the leader calls it too. */
void event_stream_serve(const struct activity *activity, const struct exchange *exchange);

void activity_free(struct activity *activity);
