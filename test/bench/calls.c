/* Prints the nanoseconds that a call of an empty function takes. It is built with -finstrument-functions. */
#include <stdio.h>
#include <time.h>

enum { CALLS = 2000000 };

static __attribute__((noinline)) void tiny(void)
{
    __asm__ volatile("");
}

int main(void)
{
    tiny();
    clock_t start = clock();
    for (int i = 0; i < CALLS; i++)
        tiny();
    printf("%f\n", (double)(clock() - start) / CLOCKS_PER_SEC * 1e9 / CALLS);
}
