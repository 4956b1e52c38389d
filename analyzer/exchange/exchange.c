/* Within a worker a packet changes hands without a copy. */
#include "analyzer/exchange/exchange.h"

#include "analyzer/support/sort.h"

struct label {
    uint32_t from, to;
    uint64_t size;
};

struct exchange *exchange_new(const struct network *network, unsigned threads)
{
    struct exchange *exchange = g_new0(struct exchange, 1);
    exchange->network = network;
    exchange->threads = threads;
    exchange->first_addresses = g_new0(uint32_t, network->worker_count + 1);
    return exchange;
}

void exchange_free(struct exchange *exchange)
{
    for (uint32_t i = 0; i < exchange->locations.end - exchange->locations.first; i++)
        packets_free(&exchange->mailboxes[i]);
    array_free(&exchange->in_transit);
    g_free(exchange->mailboxes);
    g_free(exchange->first_addresses);
    g_free(exchange);
}

void exchange_divide(struct exchange *exchange, const struct workload *processes, uint32_t count)
{
    uint32_t workers = exchange->network->worker_count, self = exchange->network->worker, process = 0, address = 0;
    double all = 0, before = 0;
    for (uint32_t i = 0; i < count; i++)
        all += processes[i].weight;
    for (uint32_t worker = 0; worker < workers; worker++) {
        struct span own = {process, process};
        for (; process < count && (process == 0 || worker + 1 == workers ||
                                   before + processes[process].weight / 2 < all * (worker + 1) / workers);
             process++) {
            before += processes[process].weight;
            address += processes[process].locations;
        }
        own.end = process;
        exchange->first_addresses[worker + 1] = address;
        if (worker == self)
            exchange->processes = own;
    }
    exchange->locations = (struct span){exchange->first_addresses[self], exchange->first_addresses[self + 1]};
    exchange->mailboxes = g_new0(packet_array, exchange->locations.end - exchange->locations.first);
}

uint32_t exchange_owner(const struct exchange *exchange, uint32_t address)
{
    return count_leading(worker, exchange->network->worker_count, exchange->first_addresses[worker + 1] <= address);
}

static void packet_file(struct exchange *exchange, struct packet packet)
{
    *array_push(&exchange->mailboxes[packet.to - exchange->locations.first]) = packet;
}

static void exchange_deliver(struct exchange *exchange)
{
    struct post post = post_new(exchange->network);
    array_each (packet, &exchange->in_transit) {
        if (exchange_owns(exchange, packet->to)) {
            packet_file(exchange, *packet);
            continue;
        }
        byte_array *out = &post.out[exchange_owner(exchange, packet->to)];
        bytes_append(out, &(struct label){packet->from, packet->to, packet->bytes.count}, sizeof(struct label));
        bytes_append(out, packet->bytes.items, packet->bytes.count);
        array_free(&packet->bytes);
    }
    exchange->in_transit.count = 0;
    post_deliver(&post);
    for (uint32_t worker = 0; worker < exchange->network->worker_count; worker++) {
        array_free(&post.out[worker]);
        struct label label;
        for (size_t done = 0; done < post.in[worker].count; done += sizeof label + label.size) {
            memcpy(&label, post.in[worker].items + done, sizeof label);
            struct packet packet = {label.from, label.to, {0}};
            bytes_append(&packet.bytes, post.in[worker].items + done + sizeof label, label.size);
            packet_file(exchange, packet);
        }
        array_free(&post.in[worker]);
    }
    post_free(&post);
}

struct step {
    uint32_t first;
    parallel_task *task;
    void *context;
};

static void step_run(uint32_t index, void *context)
{
    const struct step *step = context;
    step->task(step->first + index, step->context);
}

static void exchange_step(struct exchange *exchange, struct span span, parallel_task *task, void *context)
{
    parallel_for(exchange->threads, span.end - span.first, step_run, &(struct step){span.first, task, context});
    exchange_deliver(exchange);
}

void exchange_each_location(struct exchange *exchange, parallel_task *task, void *context)
{
    exchange_step(exchange, exchange->locations, task, context);
}

void exchange_each_process(struct exchange *exchange, parallel_task *task, void *context)
{
    exchange_step(exchange, exchange->processes, task, context);
}

void exchange_hand_in(struct exchange *exchange, struct outbox *outbox)
{
    array_each (packet, &outbox->packets)
        array_trim(&packet->bytes);
    g_mutex_lock(&exchange->lock);
    array_move(&exchange->in_transit, &outbox->packets);
    g_mutex_unlock(&exchange->lock);
    id_map_free(&outbox->packet_by_address);
}

packet_array exchange_collect(struct exchange *exchange, uint32_t address)
{
    if (!exchange_owns(exchange, address))
        return (packet_array){0};
    packet_array *mailbox = &exchange->mailboxes[address - exchange->locations.first], packets = *mailbox;
    *mailbox = (packet_array){0};
    array_sort(&packets, a->from < b->from);
    return packets;
}
