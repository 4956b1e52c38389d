/* Annotations around and inside OpenMP's constructs. */
#include <tracerec/annotate.h>

static __attribute__((noinline)) void work(void)
{
    TRACEREC_SCOPE("work");
}

int main(void)
{
    tracerec_begin("around");
#pragma omp parallel num_threads(2)
    {
        tracerec_begin("inside");
#pragma omp single nowait
        for (int i = 0; i < 4; i++) {
#pragma omp task
            work();
        }
        tracerec_end("inside");
    }
    tracerec_end("around");

    tracerec_pause();
#pragma omp parallel num_threads(2)
    {
#pragma omp barrier
        tracerec_resume();
        tracerec_begin("crossing");
    }
    tracerec_end("crossing");
    work();
    return 0;
}
