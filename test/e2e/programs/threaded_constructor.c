/* With -DLIBRARY, one whose constructor starts a thread and waits for it. Without, a program that opens it. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#ifdef LIBRARY
static void *table_fill(void *unused)
{
    puts("filled");
    return unused;
}

static __attribute__((constructor)) void library_start(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, table_fill, NULL);
    pthread_join(thread, NULL);
}
#else
int main(int argc, char **argv)
{
    return argc > 1 && !dlopen(argv[1], RTLD_NOW);
}
#endif
