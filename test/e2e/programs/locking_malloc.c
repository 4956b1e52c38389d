/* An allocator that takes a mutex, from before any constructor has run. */
#include <pthread.h>
#include <stddef.h>

void *system_malloc(size_t size) __asm__("__libc_malloc");
void *system_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void system_free(void *block) __asm__("__libc_free");

static pthread_mutex_t heap_lock = PTHREAD_MUTEX_INITIALIZER;

void *malloc(size_t size)
{
    pthread_mutex_lock(&heap_lock);
    void *block = system_malloc(size);
    pthread_mutex_unlock(&heap_lock);
    return block;
}

void *calloc(size_t count, size_t size)
{
    pthread_mutex_lock(&heap_lock);
    void *block = system_calloc(count, size);
    pthread_mutex_unlock(&heap_lock);
    return block;
}

void free(void *block)
{
    pthread_mutex_lock(&heap_lock);
    system_free(block);
    pthread_mutex_unlock(&heap_lock);
}
