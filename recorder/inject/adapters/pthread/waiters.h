/* Which locks and conditions a recorded call is waiting for. Only their releases and signals are worth recording. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { WAITER_SLOT_BITS = 12, WAITER_COUNT_BITS = 16, WAITER_COUNT_MASK = (1 << WAITER_COUNT_BITS) - 1 };

/* A slot holds an address above a count. While it counts the waiters of several objects, the address is 0. */
extern _Atomic uint64_t waiter_slots[1 << WAITER_SLOT_BITS];

void waiters_add(const void *object);
void waiters_remove(const void *object);

static inline _Atomic uint64_t *waiters_slot(const void *object)
{
    return &waiter_slots[(uintptr_t)object * UINT64_C(0x9e3779b97f4a7c15) >> (64 - WAITER_SLOT_BITS)];
}

static inline uint64_t waiters_tag(const void *object)
{
    return (uintptr_t)object << WAITER_COUNT_BITS;
}

/* May be true without cause, but is never false for an object that is waited for. */
static inline bool waiters_exist(const void *object)
{
    uint64_t slot = atomic_load_explicit(waiters_slot(object), memory_order_relaxed);
    uint64_t count = slot & WAITER_COUNT_MASK;
    return count > 0 && (slot == count || slot - count == waiters_tag(object));
}
