/* One function that runs in several constructs, so that its samples' frames do not say in which. */
static _Thread_local volatile double sink;

static __attribute__((noinline)) void work(int microseconds)
{
    for (int i = 0; i < 300 * microseconds; i++)
        sink += i;
}

int main(void)
{
    for (int step = 0; step < 100; step++) {
        work(500);
#pragma omp parallel num_threads(2)
        {
#pragma omp for schedule(dynamic)
            for (int i = 0; i < 4; i++)
                work(300);
            work(400);
#pragma omp critical
            work(200);
#pragma omp barrier
#pragma omp task
            work(400);
        }
#pragma omp parallel num_threads(2)
        work(300);
    }
}
