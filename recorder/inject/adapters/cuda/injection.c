/*
 * The driver calls this from the first cuInit of a process. It is a library of its own, because every CUDA tool has a
 * function of this name, and one in the preloaded library would take the place of theirs.
 */
#define VISIBLE __attribute__((visibility("default")))

/* Missing in a process that has lost LD_PRELOAD. */
VISIBLE __attribute__((weak)) void tracerec_cuda_start(void);

VISIBLE int InitializeInjection(void)
{
    if (tracerec_cuda_start)
        tracerec_cuda_start();
    return 1;
}
