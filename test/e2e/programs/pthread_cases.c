/* Uses of pthreads that must work as they do untraced. The argument names one. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "check.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The condition variables of programs that were linked with a very old glibc. */
__typeof__(pthread_cond_init) old_cond_init;
__typeof__(pthread_cond_timedwait) old_cond_timedwait;
__asm__(".symver old_cond_init, pthread_cond_init@GLIBC_2.2.5");
__asm__(".symver old_cond_timedwait, pthread_cond_timedwait@GLIBC_2.2.5");

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static const struct timespec past = {1, 0}, invalid = {0, -1};
static sem_t ready;
static long counter;

static pthread_t start(void *(*routine)(void *))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, routine, &counter) == 0);
    return thread;
}

static void *join(pthread_t thread)
{
    void *result;
    CHECK(pthread_join(thread, &result) == 0);
    return result;
}

static void *do_nothing(void *argument)
{
    return argument;
}

static void *die_holding(void *argument)
{
    pthread_mutex_lock(&mutex);
    sem_post(&ready);
    usleep(50000);
    pthread_exit(argument);
}

static void mutex_make(int type, int robustness)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, type);
    pthread_mutexattr_setrobust(&attributes, robustness);
    pthread_mutex_init(&mutex, &attributes);
}

static void mutex_kinds(void)
{
    errno = EDOM;
    CHECK(pthread_mutex_clocklock(&mutex, CLOCK_PROCESS_CPUTIME_ID, &past) == EINVAL);
    CHECK(pthread_mutex_timedlock(&mutex, &past) == 0 && pthread_mutex_trylock(&mutex) == EBUSY);
    CHECK(pthread_mutex_timedlock(&mutex, &past) == ETIMEDOUT && pthread_mutex_timedlock(&mutex, &invalid) == EINVAL);
    CHECK(pthread_mutex_unlock(&mutex) == 0 && errno == EDOM);

    mutex_make(PTHREAD_MUTEX_ERRORCHECK, PTHREAD_MUTEX_STALLED);
    CHECK(pthread_mutex_unlock(&mutex) == EPERM && pthread_mutex_lock(&mutex) == 0);
    CHECK(pthread_mutex_lock(&mutex) == EDEADLK && pthread_mutex_unlock(&mutex) == 0);

    mutex_make(PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_ROBUST);
    pthread_t thread = start(die_holding);
    sem_wait(&ready);
    CHECK(pthread_mutex_lock(&mutex) == EOWNERDEAD && pthread_mutex_unlock(&mutex) == 0);
    for (int i = 0; i < 2; i++)
        CHECK(pthread_mutex_lock(&mutex) == ENOTRECOVERABLE);
    CHECK(join(thread) == &counter);

    CHECK(pthread_rwlock_timedwrlock(&rwlock, &invalid) == EINVAL && pthread_rwlock_wrlock(&rwlock) == 0);
    CHECK(pthread_rwlock_rdlock(&rwlock) == EDEADLK && pthread_rwlock_unlock(&rwlock) == 0);
    CHECK(pthread_rwlock_rdlock(&rwlock) == 0 && pthread_rwlock_timedwrlock(&rwlock, &past) == ETIMEDOUT);
}

static void old_condition(void)
{
    pthread_cond_t condition;
    memset(&condition, 0xff, sizeof condition);
    old_cond_init(&condition, NULL);
    pthread_mutex_lock(&mutex);
    CHECK(old_cond_timedwait(&condition, &mutex, &past) == ETIMEDOUT);
    CHECK(pthread_cond_timedwait(&never, &mutex, &past) == ETIMEDOUT);
}

static void *lock_once(void *argument)
{
    sem_post(&ready);
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
    return argument;
}

static void recursive(void)
{
    mutex_make(PTHREAD_MUTEX_RECURSIVE, PTHREAD_MUTEX_STALLED);
    CHECK(pthread_mutex_lock(&mutex) == 0);
    CHECK(pthread_mutex_lock(&mutex) == 0);
    pthread_t thread = start(lock_once);
    sem_wait(&ready);
    /* This is how glibc marks a mutex that has a waiter. */
    while (__atomic_load_n(&mutex.__data.__lock, __ATOMIC_RELAXED) != 2)
        usleep(1000);
    for (int i = 0; i < 2; i++) {
        usleep(200000);
        CHECK(pthread_mutex_unlock(&mutex) == 0);
    }
    join(thread);
}

static void unlock(void *held)
{
    counter += pthread_mutex_unlock(held) == 0;
}

static void *wait_for_ever(void *argument)
{
    pthread_mutex_lock(&mutex);
    sem_post(&ready);
    pthread_cleanup_push(unlock, &mutex);
    while (pthread_cond_wait(&never, &mutex) == 0)
        continue;
    pthread_cleanup_pop(1);
    return argument;
}

static pthread_t start_waiter(void)
{
    pthread_t thread = start(wait_for_ever);
    sem_wait(&ready);
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
    return thread;
}

/* It reaches no cancellation point. */
static void *outlive_request(void *argument)
{
    pthread_cancel(pthread_self());
    CHECK(pthread_mutex_lock(&mutex) == 0 && pthread_mutex_timedlock(&mutex, &past) == ETIMEDOUT);
    return argument;
}

static void cancellation(void)
{
    pthread_t thread = start_waiter();
    pthread_cancel(thread);
    CHECK(join(thread) == PTHREAD_CANCELED && counter == 1);
    CHECK(join(start(outlive_request)) == &counter);
}

static void leftover(void)
{
    start_waiter();
    usleep(100000);
}

static void *count(void *argument)
{
    for (int i = 0; i < 20000; i++) {
        pthread_mutex_lock(&mutex);
        void *volatile block = malloc(100000);
        counter++;
        pthread_mutex_unlock(&mutex);
        free(block);
    }
    return argument;
}

static void contention(void)
{
    pthread_t threads[] = {start(count), start(count), start(count)};
    for (int i = 0; i < 3; i++)
        join(threads[i]);
    CHECK(counter == 60000);
}

static void *fork_child(void *argument)
{
    int status;
    if (fork() == 0)
        contention();
    else
        CHECK(wait(&status) > 0 && status == 0);
    return argument;
}

static void forking(void)
{
    join(start(fork_child));
}

static void uncontended(void)
{
    for (int i = 0; i < 1000000; i++) {
        CHECK(pthread_mutex_lock(&mutex) == 0 && pthread_cond_signal(&never) == 0 && pthread_mutex_unlock(&mutex) == 0);
        CHECK(pthread_rwlock_rdlock(&rwlock) == 0 && pthread_rwlock_unlock(&rwlock) == 0);
    }
}

static void many(void)
{
    for (int i = 0; i < 2000; i++)
        CHECK(join(start(do_nothing)) == &counter);
}

/* With optimisation, this is a jump. */
static void *delegate(void *argument)
{
    static void *(*volatile routine)(void *) = outlive_request;
    return routine(argument);
}

static void tail_call(void)
{
    join(start(delegate));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"mutex_kinds", mutex_kinds},   {"old_condition", old_condition}, {"recursive", recursive},
                 {"cancellation", cancellation}, {"leftover", leftover},           {"contention", contention},
                 {"forking", forking},           {"uncontended", uncontended},     {"many", many},
                 {"tail_call", tail_call}};
    sem_init(&ready, 0, 0);
    join(start(do_nothing));
    for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    }
    return 2;
}
