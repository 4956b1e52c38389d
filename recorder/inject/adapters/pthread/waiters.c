#include "recorder/inject/adapters/pthread/waiters.h"

_Atomic uint64_t waiter_slots[1 << WAITER_SLOT_BITS];

void waiters_add(const void *object)
{
    _Atomic uint64_t *slot = waiters_slot(object);
    uint64_t old = *slot, new;
    do {
        uint64_t count = old & WAITER_COUNT_MASK;
        bool is_alone = count == 0 || old - count == waiters_tag(object);
        new = (is_alone ? waiters_tag(object) : 0) + count + 1;
    } while (!atomic_compare_exchange_weak(slot, &old, new));
}

void waiters_remove(const void *object)
{
    atomic_fetch_sub(waiters_slot(object), 1);
}
