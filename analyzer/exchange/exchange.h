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
struct parcel {
    uint32_t from, to;
    byte_array bytes;
};

typedef ARRAY(struct parcel) parcel_array;

struct outbox {
    uint32_t from;
    bool splits; /* It starts another parcel after a large one, so that the receiver can free them as it reads. */
    parcel_array parcels;
    struct id_map parcel_by_address;
};

/* Room for one more record to `to`. */
static inline void *outbox_add(struct outbox *outbox, uint32_t to, size_t size)
{
    enum { LARGE_PARCEL = 2 << 20 };
    uint32_t index = id_map_get(&outbox->parcel_by_address, to);
    if (index == NONE || (outbox->splits && outbox->parcels.items[index].bytes.count >= LARGE_PARCEL)) {
        if (index != NONE)
            array_trim(&outbox->parcels.items[index].bytes);
        index = outbox->parcels.count;
        *array_push(&outbox->parcels) = (struct parcel){.from = outbox->from, .to = to};
        id_map_put(&outbox->parcel_by_address, to, index);
    }
    return bytes_extend(&outbox->parcels.items[index].bytes, size);
}

#define outbox_push(outbox, to, type) ((type *)outbox_add(outbox, to, sizeof(type)))

#define parcel_each(type, record, parcel) bytes_each (type, record, &(parcel)->bytes)

static inline void parcels_free(parcel_array *parcels)
{
    array_each (parcel, parcels)
        array_free(&parcel->bytes);
    array_free(parcels);
}

static inline size_t parcels_size(const parcel_array *parcels)
{
    size_t size = 0;
    array_each (parcel, parcels)
        size += parcel->bytes.count;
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
    parcel_array in_transit;
    parcel_array *mailboxes;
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
parcel_array exchange_collect(struct exchange *exchange, uint32_t address);

/* Appends those records to an array of their type. */
#define exchange_collect_into(array, exchange, address)                                          \
    do {                                                                                         \
        parcel_array parcels_ = exchange_collect(exchange, address);                             \
        array_reserve(array, (array)->count + parcels_size(&parcels_) / sizeof *(array)->items); \
        array_each (parcel_, &parcels_) {                                                        \
            parcel_each (const __typeof__(*(array)->items), item_, parcel_)                      \
                *array_push(array) = *item_;                                                     \
            array_free(&parcel_->bytes);                                                         \
        }                                                                                        \
        array_free(&parcels_);                                                                   \
    } while (0)
