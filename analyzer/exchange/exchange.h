/*
 * How records get from one location's worker to another's.
 *
 * The analysis runs in steps. In a step, tasks fill outboxes and hand them in; the end of the step delivers everything,
 * and the tasks of the next step collect what is addressed to them. No task ever waits for a particular partner, so an
 * incomplete trace cannot block the analysis. Records are plain data without pointers.
 */
#pragma once

#include "analyzer/support/array.h"
#include "analyzer/support/id_map.h"
#include "analyzer/support/parallel.h"

/* The records that one task sends to one address. Addresses are location indices. */
struct parcel {
    uint32_t from, to;
    ARRAY(char) bytes;
};

typedef ARRAY(struct parcel) parcel_array;

struct outbox {
    uint32_t from;
    parcel_array parcels;
    struct id_map parcel_by_address;
};

/* Room for one more record to `to`. */
static inline void *outbox_add(struct outbox *outbox, uint32_t to, size_t size)
{
    uint32_t index = id_map_get(&outbox->parcel_by_address, to);
    if (index == NONE) {
        index = outbox->parcels.count;
        *array_push(&outbox->parcels) = (struct parcel){.from = outbox->from, .to = to};
        id_map_put(&outbox->parcel_by_address, to, index);
    }
    struct parcel *parcel = &outbox->parcels.items[index];
    array_reserve(&parcel->bytes, parcel->bytes.count + size);
    parcel->bytes.count += size;
    return parcel->bytes.items + parcel->bytes.count - size;
}

#define outbox_push(outbox, to, type) ((type *)outbox_add(outbox, to, sizeof(type)))

#define parcel_each(type, record, parcel)                                  \
    for (__typeof__(type) *(record) = (const void *)(parcel)->bytes.items; \
         (const char *)(record) < (parcel)->bytes.items + (parcel)->bytes.count; (record)++)

static inline void parcels_free(parcel_array *parcels)
{
    array_each (parcel, parcels)
        array_free(&parcel->bytes);
    array_free(parcels);
}

struct exchange;

struct exchange *exchange_new(unsigned threads, uint32_t address_count);
void exchange_free(struct exchange *exchange);

/* Runs task(0) to task(count - 1) in parallel, then delivers what they handed in. */
void exchange_step(struct exchange *exchange, uint32_t count, parallel_task *task, void *context);

/* Empties the outbox. */
void exchange_hand_in(struct exchange *exchange, struct outbox *outbox);

/* What the last step delivered to an address, by ascending sender whatever the tasks' timing. The caller frees it. */
parcel_array exchange_collect(struct exchange *exchange, uint32_t address);
