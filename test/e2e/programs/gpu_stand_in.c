/* Stands in for a GPU's runtime. Its one function, CALL, waits for an imaginary device in one of several ways. */
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

enum { NS_PER_MS = 1000000, NS_PER_S = 1000000000 };

static long clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static struct timespec timespec_of(long ns)
{
    return (struct timespec){ns / NS_PER_S, ns % NS_PER_S};
}

static __attribute__((noinline)) void *spin(void *ns)
{
    for (long end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + *(long *)ns; clock_ns(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (volatile int i = 0; i < 100000; i++) {
        }
    return NULL;
}

static void wait_for_condition(struct timespec deadline)
{
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&mutex);
    while (pthread_cond_timedwait(&condition, &mutex, &deadline) == 0) {
    }
    pthread_mutex_unlock(&mutex);
}

static int wait_for_descriptor(struct timespec length)
{
    long expirations;
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    timerfd_settime(timer, 0, &(struct itimerspec){.it_value = length}, NULL);
    return read(timer, &expirations, sizeof expirations) < 0 || close(timer);
}

int CALL(const char *way, int milliseconds)
{
    long ns = (long)milliseconds * NS_PER_MS;
    struct timespec length = timespec_of(ns), deadline = timespec_of(clock_ns(CLOCK_REALTIME) + ns);
    sem_t semaphore;
    pthread_t helper;
    if (strcmp(way, "spin") == 0)
        spin(&ns);
    else if (strcmp(way, "condition") == 0)
        wait_for_condition(deadline);
    else if (strcmp(way, "semaphore") == 0 && sem_init(&semaphore, 0, 0) == 0)
        sem_timedwait(&semaphore, &deadline);
    else if (strcmp(way, "futex") == 0)
        syscall(SYS_futex, &(int){0}, FUTEX_WAIT_PRIVATE, 0, &length);
    else if (strcmp(way, "poll") == 0)
        poll(NULL, 0, milliseconds);
    else if (strcmp(way, "sleep") == 0)
        nanosleep(&length, NULL);
    else if (strcmp(way, "read") == 0)
        return wait_for_descriptor(length);
    else if (strcmp(way, "helper") == 0 && pthread_create(&helper, NULL, spin, &ns) == 0)
        pthread_join(helper, NULL);
    else
        return strcmp(way, "none") != 0;
    return 0;
}
