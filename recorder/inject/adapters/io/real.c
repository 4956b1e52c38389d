#include "recorder/inject/adapters/io/real.h"

#include <errno.h>

#if __GLIBC_PREREQ(2, 34)
void (*real_functions[REAL_COUNT])(void);
#else
/* Here dlsym allocates, and an allocator may read files before anything is bound. */
void __open(void), __open64(void), __read(void), __write(void), __close(void);
void (*real_functions[REAL_COUNT])(void) = {[REAL_open] = __open,
                                            [REAL_open64] = __open64,
                                            [REAL_read] = __read,
                                            [REAL_write] = __write,
                                            [REAL_close] = __close};
#endif

#define REAL_NAME(name) #name,

void real_functions_bind(void)
{
    static const char *const names[] = {REAL_FUNCTIONS(REAL_NAME)};
    int saved_errno = errno;
    for (unsigned i = 0; i < REAL_COUNT; i++)
        real_functions[i] = (void (*)(void))dlsym(RTLD_NEXT, names[i]);
    errno = saved_errno;
}
