/* The received messages, summed by sender, receiver, time, calls and size at the finest grain that has room. */
#pragma once

#include "analyzer/catalog/catalog.h"
#include "analyzer/exchange/exchange.h"
#include "analyzer/model/detection.h"
#include "analyzer/replay/slicing.h"
#include "analyzer/timeline/traffic_table.h"

struct traffic {
    struct grain grain;
    ARRAY(patan_time) bounds; /* Of the periods, with one more than there are of those. */
    flow_array flows;         /* Sorted by their keys. */
};

void traffic_sum(struct traffic *traffic, const struct trace *trace, const struct catalog *catalog,
                 const detection_array *waits, const struct slicing *slicing, struct exchange *exchange);
void traffic_free(struct traffic *traffic);
