/* An instrumented library. With OWN_HOOKS it counts the calls of the program that is linked with it. */
#include <stdio.h>

#ifdef OWN_HOOKS
static int entered, left;

void __cyg_profile_func_enter(void *function, void *call_site)
{
    entered += function && call_site;
}

void __cyg_profile_func_exit(void *function, void *call_site)
{
    left += function && call_site;
}

static __attribute__((destructor)) void counts_print(void)
{
    printf("entered %d, left %d\n", entered, left);
}
#else
static __attribute__((noinline)) void plugin_helper(void)
{
    fflush(stdout);
}

void plugin_run(void)
{
    plugin_helper();
}
#endif
