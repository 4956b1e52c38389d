/*
 * Growable arrays for everything whose size follows the trace's. Unlike GArray they are typed, append inline and hold
 * more than 4 GiB. All their memory comes from array_resize, the one place that decides where it lives.
 */
#pragma once

#include <stddef.h>
#include <string.h>

#define ARRAY(type)      \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* Keeps the process near this size, by moving arrays to a temporary file. Call it before any threads start. */
void arrays_limit_memory(size_t bytes);

/* Gives the memory that is kept for later arrays back to the system, before stages that need little of it. */
void arrays_release_idle(void);

/* Returns storage for `capacity` items that starts with the old ones; none, if that is 0. */
void *array_resize(void *items, size_t old_capacity, size_t capacity, size_t item_size);

void *array_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

#define array_reserve(array, needed)                             \
    ((void)(__builtin_expect((needed) > (array)->capacity, 0) && \
            ((array)->items = array_grow((array)->items, &(array)->capacity, needed, sizeof *(array)->items))))

/* A pointer to a new, uninitialised last item. */
#define array_push(array) (array_reserve(array, (array)->count + 1), &(array)->items[(array)->count++])

/* Makes an empty array hold so many items, all zero. */
#define array_of_zeros(array, wanted) \
    (array_reserve(array, wanted),    \
     (void)(((array)->count = (wanted)) && memset((array)->items, 0, (array)->count * sizeof *(array)->items)))

#define array_last(array) (&(array)->items[(array)->count - 1])

/* Removes the items at which the condition holds. */
#define array_drop(item, array, condition)         \
    do {                                           \
        size_t kept_ = 0;                          \
        array_each (item, array)                   \
            if (!(condition))                      \
                (array)->items[kept_++] = *(item); \
        (array)->count = kept_;                    \
    } while (0)

#define array_free(array)                                                                                 \
    ((void)((array)->items = array_resize((array)->items, (array)->capacity, 0, sizeof *(array)->items)), \
     (void)((array)->count = (array)->capacity = 0))

/* Gives back the spare room of an array that has stopped growing. */
#define array_trim(array)                                                                                              \
    ((void)((array)->items = array_resize((array)->items, (array)->capacity, (array)->count, sizeof *(array)->items)), \
     (void)((array)->capacity = (array)->count))

#define array_each(item, array)                                \
    for (__typeof__(*(array)->items) *(item) = (array)->items; \
         (array)->count && (item) < (array)->items + (array)->count; (item)++)

/* Moves all of `from` to the end of `to`. */
#define array_move(to, from)                      \
    do {                                          \
        if ((to)->capacity == 0) {                \
            (to)->items = (from)->items;          \
            (to)->count = (from)->count;          \
            (to)->capacity = (from)->capacity;    \
            (from)->items = NULL;                 \
            (from)->count = (from)->capacity = 0; \
        } else {                                  \
            array_each (moved_, from)             \
                *array_push(to) = *moved_;        \
            array_free(from);                     \
        }                                         \
    } while (0)

typedef ARRAY(char) byte_array;

static inline void *bytes_extend(byte_array *bytes, size_t size)
{
    array_reserve(bytes, bytes->count + size);
    bytes->count += size;
    return bytes->items + bytes->count - size;
}

static inline void bytes_append(byte_array *bytes, const void *data, size_t size)
{
    if (size)
        memcpy(bytes_extend(bytes, size), data, size);
}

#define bytes_push(bytes, type) ((type *)bytes_extend(bytes, sizeof(type)))

#define bytes_each(type, record, bytes)                             \
    for (__typeof__(type) *(record) = (const void *)(bytes)->items; \
         (bytes)->count && (const char *)(record) < (bytes)->items + (bytes)->count; (record)++)
