/* A worker copies from other workers' timelines just the calls that its own records and waits refer to. */
#include "analyzer/match/match.h"
#include "analyzer/support/sort.h"

struct fetch_list {
    const struct trace *trace;
    ARRAY(struct moment) moments;
};

static void fetch_add(struct fetch_list *list, struct moment moment)
{
    if (moment.location == NONE || !list->trace->locations.items[moment.location].is_remote)
        return;
    const struct remote_call *known =
        location_remote_call(&list->trace->locations.items[moment.location], moment.position);
    if ((!known || known->position != moment.position) &&
        !(list->moments.count && moment_equal(*array_last(&list->moments), moment)))
        *array_push(&list->moments) = moment;
}

static void fetch_add_message(struct fetch_list *list, const struct receive *receive)
{
    if (receive->send.location == NONE)
        return;
    fetch_add(list, receive->send);
    fetch_add(list, (struct moment){receive->send.location, receive->send_event});
    fetch_add(list, receive->send_done);
}

static void fetch_add_other_members(struct fetch_list *list, const struct collective *collective)
{
    fetch_add(list, collective->awaited);
    fetch_add(list, collective->last_arrived);
    fetch_add(list, collective->root_start);
}

static void fetch_add_records(struct fetch_list *list, const struct records *records)
{
    array_each (receive, &records->receives)
        fetch_add_message(list, receive);
    array_each (probe, &records->probes)
        fetch_add_message(list, &probe->found);
    array_each (collective, &records->collectives)
        fetch_add_other_members(list, collective);
    array_each (call, &records->rma_calls) {
        fetch_add(list, call->awaited);
        fetch_add(list, call->last_transfer);
        fetch_add(list, call->progress);
    }
}

static void fetch_run(struct fetch_list *list, struct trace *trace, struct exchange *exchange)
{
    struct post post = post_new(exchange->network);
    array_sort(&list->moments, moment_key(*a) < moment_key(*b));
    size_t count = 0;
    array_each (moment, &list->moments) {
        if (count && moment_equal(*moment, list->moments.items[count - 1]))
            continue;
        list->moments.items[count++] = *moment;
        *bytes_push(&post.out[exchange_owner(exchange, moment->location)], struct moment) = *moment;
    }
    post_deliver(&post);
    post_each (const struct moment, moment, asker, &post) {
        patan_call call;
        trace_describe_call(trace, *moment, &call);
        *bytes_push(&post.out[asker], struct remote_call) =
            (struct remote_call){call.enter, call.leave, moment->position, call.callpath + 1};
    }
    post_deliver(&post);
    /* The answers come in the order of the questions, since the workers own the locations in theirs. */
    const struct moment *asked = list->moments.items;
    post_each (const struct remote_call, call, owner, &post) {
        g_assert(asked);
        *array_push(&trace->locations.items[asked->location].remote_calls) = *call;
        asked++;
    }
    array_each (location, &trace->locations)
        array_sort(&location->remote_calls, a->position < b->position);
    array_free(&list->moments);
    post_free(&post);
}

void remote_calls_fetch(struct trace *trace, struct exchange *exchange)
{
    struct fetch_list list = {.trace = trace};
    if (exchange->network->worker_count == 1)
        return;
    span_each (rank, exchange->processes)
        fetch_add_records(&list, &trace->processes.items[rank].records);
    fetch_run(&list, trace, exchange);
}

void remote_partners_fetch(struct trace *trace, const struct records *partners, struct exchange *exchange)
{
    struct fetch_list list = {.trace = trace};
    span_each (location, exchange->locations) {
        array_each (receive, &partners[location].receives) {
            fetch_add(&list, receive->post);
            fetch_add(&list, receive->completion);
        }
        array_each (part, &partners[location].collectives) {
            fetch_add(&list, part->start);
            fetch_add(&list, (struct moment){part->start.location, part->begin});
            fetch_add(&list, part->completion);
            fetch_add(&list, (struct moment){part->completion.location, part->end});
            fetch_add_other_members(&list, part);
        }
    }
    fetch_run(&list, trace, exchange);
}

void remote_causes_fetch(struct trace *trace, const detection_array *waits, struct exchange *exchange)
{
    struct fetch_list list = {.trace = trace};
    if (exchange->network->worker_count == 1)
        return;
    span_each (location, exchange->locations)
        array_each (wait, &waits[location])
            fetch_add(&list, wait->cause);
    fetch_run(&list, trace, exchange);
}
