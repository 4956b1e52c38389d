/* Prints the nanoseconds of CPU time for allocating and freeing a block of the given size. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(int argc, char **argv)
{
    enum { BATCH = 1000 };
    size_t size = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
    double count = 0;
    clock_t start = clock();
    for (; clock() < start + CLOCKS_PER_SEC / 4; count += BATCH) {
        for (int i = 0; i < BATCH; i++) {
            void *volatile block = malloc(size);
            free(block);
        }
    }
    printf("%.1f\n", (double)(clock() - start) / CLOCKS_PER_SEC * 1e9 / count);
    return 0;
}
