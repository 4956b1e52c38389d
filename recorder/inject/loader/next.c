#include "recorder/inject/loader/next.h"

#include "recorder/inject/arch/code.h"

#include <errno.h>

#if __GLIBC_PREREQ(2, 34)
struct next_functions next_functions;
#else
/* Here dlsym allocates, and an allocator may lock before anything is bound. */
extern __typeof__(pthread_mutex_lock) __pthread_mutex_lock, __pthread_mutex_unlock;
struct next_functions next_functions = {.pthread_mutex_lock = __pthread_mutex_lock,
                                        .pthread_mutex_unlock = __pthread_mutex_unlock};
#endif

/* dlsym may find glibc's older kind of condition variable, and dlvsym passes over a sanitizer's wrapper. */
static void *condition_function_find(const char *name)
{
    void *function = dlsym(RTLD_NEXT, name);
    return function == dlvsym(RTLD_NEXT, name, OLD_CONDITION_VERSION) ? dlvsym(RTLD_NEXT, name, CONDITION_VERSION)
                                                                      : function;
}

#define BIND(name) next_functions.name = (__typeof__(next_functions.name))dlsym(RTLD_NEXT, #name);
#define BIND_VERSION(name) next_functions.name = (__typeof__(next_functions.name))condition_function_find(#name);

void next_functions_bind(void)
{
    if (next_functions.is_bound)
        return;
    next_functions.is_bound = true;
    int saved_errno = errno;
    NEXT_FUNCTIONS(BIND)
    NEXT_VERSIONED_FUNCTIONS(BIND_VERSION)
    errno = saved_errno;
}
