/* Prints the nanoseconds that a small write takes, to the file that the argument names. */
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { BATCHES = 200, BATCH_SIZE = 1000 };

static double now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* The quickest batch is one that was not interrupted, and is long enough to include the recorder's periodic checks. */
int main(int argc, char **argv)
{
    int fd = argc == 2 ? open(argv[1], O_WRONLY | O_CREAT, 0600) : -1;
    double least = 1e18;
    for (int batch = 0; batch < BATCHES; batch++) {
        lseek(fd, 0, SEEK_SET);
        double start = now_ns();
        for (int i = 0; i < BATCH_SIZE; i++)
            if (write(fd, "8 bytes\n", 8) != 8)
                return 1;
        double duration = now_ns() - start;
        least = duration < least ? duration : least;
    }
    printf("%f\n", least / BATCH_SIZE);
}
