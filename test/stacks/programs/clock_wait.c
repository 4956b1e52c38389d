/* Says whether a weak reference and dlsym find a function of glibc 2.30, and waits with it if so. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>

// NOLINTNEXTLINE(readability-redundant-declaration,readability-named-parameter)
__attribute__((weak)) int pthread_cond_clockwait(pthread_cond_t *, pthread_mutex_t *, clockid_t,
                                                 const struct timespec *);

static void *wait_briefly(void *unused)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec++;
    pthread_mutex_lock(&mutex);
    if (pthread_cond_clockwait)
        pthread_cond_clockwait(&condition, &mutex, CLOCK_MONOTONIC, &deadline);
    pthread_mutex_unlock(&mutex);
    return unused;
}

int main(void)
{
    printf("%d %d\n", pthread_cond_clockwait != NULL, dlsym(RTLD_DEFAULT, "pthread_cond_clockwait") != NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, wait_briefly, NULL);
    return pthread_join(thread, NULL);
}
