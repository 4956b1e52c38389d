#include "recorder/inject/pthread/real.h"

#include <dlfcn.h>
#include <errno.h>

#if __GLIBC_PREREQ(2, 34)
struct real_functions real_functions;
#else
/* Here dlsym allocates, and an allocator may lock before anything is bound. */
extern __typeof__(pthread_mutex_lock) __pthread_mutex_lock, __pthread_mutex_unlock;
struct real_functions real_functions = {.mutex_lock = __pthread_mutex_lock, .mutex_unlock = __pthread_mutex_unlock};
#endif

#define BIND(name) real_functions.name = (__typeof__(real_functions.name))dlsym(RTLD_NEXT, "pthread_" #name);
#define BIND_VERSION(name) \
    real_functions.name = (__typeof__(real_functions.name))dlvsym(RTLD_NEXT, "pthread_" #name, "GLIBC_2.3.2");

/* Also a constructor, since a later dlsym would clear the program's dlerror. */
__attribute__((constructor)) void real_bind(void)
{
    if (real_functions.is_bound)
        return;
    real_functions.is_bound = true;
    int saved_errno = errno;
    REAL_FUNCTIONS(BIND)
    REAL_VERSIONED_FUNCTIONS(BIND_VERSION)
    errno = saved_errno;
}
