/* Prints the nanoseconds for the begin and end of a region, and then for two readings of the clock, as a timer takes.
 */
#include <stdio.h>
#include <time.h>
#include <tracerec/annotate.h>

enum { ROUNDS = 500000 };

static double seconds_read(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(void)
{
    tracerec_iteration(0);
    double start = seconds_read();
    for (int i = 0; i < ROUNDS; i++) {
        TRACEREC_SCOPE("region");
    }
    double middle = seconds_read(), end = middle;
    for (int i = 0; i < 2 * ROUNDS; i++)
        end = seconds_read();
    printf("%f %f\n", (middle - start) * 1e9 / ROUNDS, (end - middle) * 1e9 / ROUNDS);
    return 0;
}
