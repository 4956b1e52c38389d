#include "analyzer/depend/transfer_times.h"

/* About so many, spread evenly over the locations and their time. More would add little to a least time. */
enum { MESSAGES_MEASURED = 32768, FEWEST_FOR_LOCATION = 16 };
/* Where the trace shows nothing, the largest that MPI libraries commonly send at once. */
enum { USUAL_EAGER_LIMIT = 64 * 1024 };

/* It is odd, so as not to keep in step with a program's few kinds of message. */
static size_t stride_of(const struct trace *trace, size_t count)
{
    return count / MAX(MESSAGES_MEASURED / trace->locations.count, FEWEST_FOR_LOCATION) | 1;
}

#define each_measured(receive, trace, exchange)                                                                  \
    span_each (index_, (exchange)->locations)                                                                    \
        for (size_t count_ = (trace)->locations.items[index_].records.receives.count, i_ = 0; i_ < count_;       \
             i_ += stride_of(trace, count_))                                                                     \
            for (const struct receive *(receive) = &(trace)->locations.items[index_].records.receives.items[i_]; \
                 (receive) && (receive)->send.location != NONE; (receive) = NULL)

static bool send_is_synchronous(const patan_call *send)
{
    return strcmp(send->name, "MPI_Ssend") == 0 || strcmp(send->name, "MPI_Issend") == 0;
}

/* Only a call that does nothing but send tells that: MPI_Waitall may have waited for something else. */
static bool send_blocked(const struct trace *trace, const struct receive *receive, const patan_call *send)
{
    patan_time post = moment_time(trace, receive->post);
    return send->may_block && post > send->enter + LEAST_BLOCKING && post < send->leave && !strstr(send->name, "recv");
}

static uint64_t eager_limit_find(const struct trace *trace, const struct exchange *exchange)
{
    int64_t largest_eager = 0, smallest_blocked = USUAL_EAGER_LIMIT + 1;
    each_measured (receive, trace, exchange) {
        patan_call send, done;
        trace_describe_call(trace, receive->send, &send);
        trace_describe_call(trace, receive->send_done, &done);
        int64_t bytes = (int64_t)MIN(receive->bytes, INT64_MAX);
        /* A send whose completion the trace lacks seems to be done at once, as is a buffered one. */
        if (done.may_block && done.leave < moment_time(trace, receive->post))
            largest_eager = MAX(largest_eager, bytes);
        else if (send_blocked(trace, receive, &send) && !send_is_synchronous(&send))
            smallest_blocked = MIN(smallest_blocked, bytes);
    }
    largest_eager = network_max(exchange->network, largest_eager);
    smallest_blocked = network_min(exchange->network, smallest_blocked);
    return MAX(largest_eager, smallest_blocked - 1);
}

bool send_awaits_post(const struct transfer_times *times, const struct trace *trace, const struct receive *receive)
{
    bool is_blocking = moment_equal(receive->send, receive->send_done);
    if (!is_blocking && !message_is_large(times, receive->bytes))
        return false;
    patan_call done;
    trace_describe_call(trace, receive->send_done, &done);
    /* A small message blocks too when the receiver's buffers are full. */
    return !is_blocking || (done.may_block && (message_is_large(times, receive->bytes) || send_is_synchronous(&done) ||
                                               send_blocked(trace, receive, &done)));
}

/* By size class. The largest values are negated, so that all are reduced to their least. */
struct extremes {
    int64_t transfer, exposed, longest_transfer, longest_exposed, waited;
};

void transfer_times_measure(struct transfer_times *times, const struct trace *trace, const struct exchange *exchange)
{
    *times = (struct transfer_times){.eager_limit = eager_limit_find(trace, exchange)};
    struct extremes all[SIZE_CLASS_COUNT];
    for (size_t i = 0; i < SIZE_CLASS_COUNT; i++)
        all[i] = (struct extremes){.transfer = INT64_MAX, .exposed = INT64_MAX};
    each_measured (receive, trace, exchange) {
        patan_time enter = moment_time(trace, receive->completion), leave = call_leave_time(trace, receive->completion);
        patan_time sent = moment_time(trace, receive->send);
        patan_time start =
            message_is_large(times, receive->bytes) ? MAX(sent, moment_time(trace, receive->post)) : sent;
        patan_time transfer = leave - start, exposed = leave - MAX(start, enter);
        struct extremes *own = &all[size_class_of(receive->bytes)];
        if (transfer >= 0)
            *own = (struct extremes){MIN(own->transfer, transfer), MIN(own->exposed, exposed),
                                     MIN(own->longest_transfer, -transfer), MIN(own->longest_exposed, -exposed),
                                     MIN(own->waited, -(start >= enter))};
    }
    network_reduce_each(exchange->network, (int64_t *)all, sizeof all / (sizeof(int64_t)), REDUCE_MIN);
    for (size_t i = 0; i < SIZE_CLASS_COUNT; i++) {
        const struct extremes *own = &all[i];
        if (own->transfer == INT64_MAX)
            continue;
        /*
         * If no message was awaited from its start, the time from start to end may be mostly computation. It is the
         * transfer's only if it hardly varies while the time in the call does.
         */
        bool is_steady = -own->longest_transfer - own->transfer < (-own->longest_exposed - own->exposed) / 4;
        times->exposed[i] = own->exposed;
        times->transfer[i] = own->waited || is_steady ? own->transfer : own->exposed;
    }
}
