/* From a location's records to what its calls depend on. */
#pragma once

#include "analyzer/depend/graph.h"
#include "analyzer/depend/transfer_times.h"

/* The end of the stretch [begin, end] of one timeline cannot come before the cause. */
struct dependence {
    patan_time cause_time;
    struct moment cause; /* For a hub, its host and its index there. */
    uint32_t begin, end; /* An end of NONE stands for the leave of the call. */
    uint16_t size_class; /* Of a message, or NO_SIZE_CLASS. */
    uint8_t hops, traits;
    bool is_from_hub;
    bool is_on_device_clock; /* Of one side. Then the cause may seem to come a little after the effect. */
};

typedef ARRAY(struct dependence) dependence_array;

/* A location's part in an operation that has a hub, on its way to the location that hosts that. */
struct hub_member {
    uint64_t operation;
    patan_time cause_time;
    struct moment cause;           /* Its location is NONE if nobody depends on this member. */
    uint32_t location, begin, end; /* Of its dependence; the end is NONE if it has none. */
    uint32_t feeds, needs;         /* Which of the operation's hubs; an inter-communicator has two. */
    uint8_t hops, traits;
    bool is_chained; /* Each of the operation's hubs feeds the next, as in a scan. */
};

/* Mails what the senders of the location's messages depend on. */
void dependences_mail_sends(const struct trace *trace, uint32_t index, const struct transfer_times *times,
                            struct outbox *outbox);
void dependences_mail_members(const struct trace *trace, uint32_t index, struct outbox *outbox);

/* Adds the dependences that the location can tell from its own records. */
void dependences_list(dependence_array *list, const struct trace *trace, uint32_t index,
                      const struct transfer_times *times);

/*
 * Adds the waits that the list, which must be in order, does not explain: a module's own, and those that MPI does not
 * promise, such as a small send's for its receiver.
 */
void dependences_add_waits(dependence_array *list, const struct trace *trace, uint32_t index,
                           const detection_array *waits);
