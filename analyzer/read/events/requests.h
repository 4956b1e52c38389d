/* Joins the start of a non-blocking operation with its completion, which may happen on another thread of the process.
 */
#pragma once

#include "analyzer/read/events/damage.h"

enum request_kind { REQUEST_SEND, REQUEST_RECEIVE, REQUEST_COLLECTIVE, REQUEST_CANCELLED };

/* What an event says about the end of a request. */
struct completion {
    uint64_t request;
    enum request_kind kind;
    struct moment call;
    union {
        struct receive receive;       /* All but post. */
        struct collective collective; /* All but start and begin. */
    };
};

/* A started request that its own location did not complete. */
struct open_request {
    uint64_t request;
    struct moment start;
    uint32_t handle;
};

/* One location's. */
struct requests {
    struct id_map handle_by_request;
    ARRAY(struct open_request) superseded; /* Those whose id was used again. */
    ARRAY(struct completion) orphans;
};

/* `record` is the operation's index among the location's records of that kind. */
void requests_start(struct requests *requests, struct location *location, uint64_t request, enum request_kind kind,
                    uint32_t record);

/* Ends a receive that this location has posted, and returns its record. NULL if the request is no such one. */
struct receive *requests_take_receive(struct requests *requests, struct location *location, uint64_t request);

void requests_complete(struct requests *requests, struct location *location, const struct completion *completion);

/* Joins what the threads of a process left over, and frees it. Both arrays have an element for each location. */
void requests_join_threads(struct trace *trace, uint32_t process, struct requests *requests, struct damage *damage);
