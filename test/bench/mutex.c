/* Prints the nanoseconds that it takes to lock and unlock a mutex that no other thread wants. */
#include <pthread.h>
#include <stdio.h>
#include <time.h>

enum { ROUNDS = 5000000 };

static double now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* In a thread, since glibc skips the atomic instructions while a process has only one. */
static void *measure(void *unused)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    double start = now_ns();
    for (int i = 0; i < ROUNDS; i++) {
        pthread_mutex_lock(&mutex);
        pthread_mutex_unlock(&mutex);
    }
    printf("%f\n", (now_ns() - start) / ROUNDS);
    return unused;
}

int main(void)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, measure, NULL) != 0 || pthread_join(thread, NULL) != 0;
}
