/* The exchange among the threads of one process: a parcel changes hands without a copy. */
#include <glib.h>

#include "analyzer/exchange/exchange.h"
#include "analyzer/support/sort.h"

struct exchange {
    unsigned threads;
    uint32_t address_count;
    GMutex lock;
    parcel_array in_transit;
    parcel_array *mailboxes;
};

struct exchange *exchange_new(unsigned threads, uint32_t address_count)
{
    struct exchange *exchange = g_new0(struct exchange, 1);
    exchange->threads = threads;
    exchange->address_count = address_count;
    exchange->mailboxes = g_new0(parcel_array, address_count);
    return exchange;
}

void exchange_free(struct exchange *exchange)
{
    for (uint32_t address = 0; address < exchange->address_count; address++)
        parcels_free(&exchange->mailboxes[address]);
    array_free(&exchange->in_transit);
    g_free(exchange->mailboxes);
    g_free(exchange);
}

void exchange_step(struct exchange *exchange, uint32_t count, parallel_task *task, void *context)
{
    parallel_for(exchange->threads, count, task, context);
    array_each (parcel, &exchange->in_transit)
        *array_push(&exchange->mailboxes[parcel->to]) = *parcel;
    exchange->in_transit.count = 0;
}

void exchange_hand_in(struct exchange *exchange, struct outbox *outbox)
{
    g_mutex_lock(&exchange->lock);
    array_move(&exchange->in_transit, &outbox->parcels);
    g_mutex_unlock(&exchange->lock);
    id_map_free(&outbox->parcel_by_address);
}

static bool sender_before(const void *a, const void *b, G_GNUC_UNUSED const void *context)
{
    return ((const struct parcel *)a)->from < ((const struct parcel *)b)->from;
}

parcel_array exchange_collect(struct exchange *exchange, uint32_t address)
{
    parcel_array parcels = exchange->mailboxes[address];
    exchange->mailboxes[address] = (parcel_array){0};
    array_sort(&parcels, sender_before, NULL);
    return parcels;
}
