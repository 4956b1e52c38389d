/* The main thread waits a second for an OpenMP thread, and another for a thread of its own. */
#include <omp.h>
#include <pthread.h>
#include <unistd.h>

static void *rest(void *unused)
{
    sleep(1);
    return unused;
}

int main(void)
{
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1)
        rest(NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, rest, NULL);
    return pthread_join(thread, NULL);
}
