/*
 * How records get from one location to another. Each worker owns a run of whole processes, and works on them with its
 * threads.
 *
 * The analysis runs in steps. In a step, tasks fill outboxes and hand them in; the end of the step delivers everything,
 * and the tasks of the next step collect what is addressed to them. No task ever waits for a particular partner, so an
 * incomplete trace cannot block the analysis. Records are plain data without pointers.
 */
#pragma once

#include "analyzer/exchange/network.h"
#include "analyzer/support/id_map.h"
#include "analyzer/support/parallel.h"

/* The records that one task sends to one address. Addresses are location indices. */
struct packet {
    uint32_t from, to;
    byte_array bytes;
};

typedef ARRAY(struct packet) packet_array;

struct outbox {
    uint32_t from;
    bool splits; /* It starts another packet after a large one, so that the receiver can free them as it reads. */
    packet_array packets;
    struct id_map packet_by_address;
};

/* Room for one more record to `to`. */
static inline void *outbox_add(struct outbox *outbox, uint32_t to, size_t size)
{
    enum { LARGE_PACKET = 2 << 20 };
    uint32_t index = id_map_get(&outbox->packet_by_address, to);
    if (index == NONE || (outbox->splits && outbox->packets.items[index].bytes.count >= LARGE_PACKET)) {
        if (index != NONE)
            array_trim(&outbox->packets.items[index].bytes);
        index = outbox->packets.count;
        *array_push(&outbox->packets) = (struct packet){.from = outbox->from, .to = to};
        id_map_put(&outbox->packet_by_address, to, index);
    }
    return bytes_extend(&outbox->packets.items[index].bytes, size);
}

#define outbox_push(outbox, to, type) ((type *)outbox_add(outbox, to, sizeof(type)))

#define packet_each(type, record, packet) bytes_each (type, record, &(packet)->bytes)

static inline void packets_free(packet_array *packets)
{
    array_each (packet, packets)
        array_free(&packet->bytes);
    array_free(packets);
}

static inline size_t packets_size(const packet_array *packets)
{
    size_t size = 0;
    array_each (packet, packets)
        size += packet->bytes.count;
    return size;
}

struct span {
    uint32_t first, end;
};

#define span_each(index, span) for (uint32_t index = (span).first; (index) < (span).end; (index)++)

struct exchange {
    const struct network *network;
    unsigned threads;
    struct span processes, locations; /* This worker's own. */
    uint32_t *first_addresses;        /* By worker, and one more. */
    GMutex lock;
    packet_array in_transit;
    packet_array *mailboxes;
};

struct exchange *exchange_new(const struct network *network, unsigned threads);
void exchange_free(struct exchange *exchange);

struct workload {
    double weight;
    uint32_t locations;
};

/* Shares the processes out by their weights. The leader gets the first, and so the address 0. */
void exchange_divide(struct exchange *exchange, const struct workload *processes, uint32_t count);

uint32_t exchange_owner(const struct exchange *exchange, uint32_t address);

static inline bool exchange_owns(const struct exchange *exchange, uint32_t address)
{
    return address >= exchange->locations.first && address < exchange->locations.end;
}

/* A step: these run the task for each of the worker's own in parallel, and then deliver what all workers handed in. */
void exchange_each_location(struct exchange *exchange, parallel_task *task, void *context);
void exchange_each_process(struct exchange *exchange, parallel_task *task, void *context);

/* Empties the outbox. */
void exchange_hand_in(struct exchange *exchange, struct outbox *outbox);

/* What the last step delivered to an address, by ascending sender whatever the tasks' timing. The caller frees it. */
packet_array exchange_collect(struct exchange *exchange, uint32_t address);

/* A loop over those records, which frees them at its end. */
#define exchange_each_received(type, record, exchange, address)                                              \
    for (packet_array packets_ __attribute__((cleanup(packets_free))) = exchange_collect(exchange, address), \
                               *once_ = &packets_;                                                           \
         once_; once_ = NULL)                                                                                \
        array_each (packet_, &packets_)                                                                      \
            packet_each (type, record, packet_)

/* Appends those records to an array of their type. */
#define exchange_collect_into(array, exchange, address)                                          \
    do {                                                                                         \
        packet_array packets_ = exchange_collect(exchange, address);                             \
        array_reserve(array, (array)->count + packets_size(&packets_) / sizeof *(array)->items); \
        array_each (packet_, &packets_) {                                                        \
            packet_each (const __typeof__(*(array)->items), item_, packet_)                      \
                *array_push(array) = *item_;                                                     \
            array_free(&packet_->bytes);                                                         \
        }                                                                                        \
        array_free(&packets_);                                                                   \
    } while (0)
