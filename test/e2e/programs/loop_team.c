/* A loop nest in a parallel region, within a loop that starts the region and so is no node. */
#include <time.h>

double rows[64][1000];

static inline __attribute__((always_inline)) void smooth(double *row, int size)
{
    for (int i = 1; i < size; i++) /* inner */
        row[i] = 0.5 * row[i - 1] + 1;
}

int main(int argc, char **argv __attribute__((unused)))
{
    while (clock() < CLOCKS_PER_SEC / 2) {
#pragma omp parallel for num_threads(2)
        for (int j = 0; j < 64; j++)      /* shared */
            for (int k = 0; k < 200; k++) /* outer */
                smooth(rows[j], 1000 - argc);
    }
    return 0;
}
