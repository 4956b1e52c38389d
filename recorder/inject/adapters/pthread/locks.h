/* What a condition needs to know about its mutex. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* glibc's bits in a mutex's kind. Static initialisers compile the layout into programs, so it cannot change. */
enum { MUTEX_TYPE_MASK = 3, MUTEX_ROBUST = 16 };

/* Whether one unlock leaves the mutex locked. */
static inline bool mutex_is_held_repeatedly(const pthread_mutex_t *mutex)
{
    return (mutex->__data.__kind & MUTEX_TYPE_MASK) == PTHREAD_MUTEX_RECURSIVE && mutex->__data.__count > 1;
}
