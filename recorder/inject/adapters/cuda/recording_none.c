/* For a build without CUPTI's headers. */
#include "recorder/inject/adapters/cuda/recording.h"

const char *cuda_recording_start(void)
{
    return "tracerec was built without CUPTI. Build it with -Dcuda-root= and the CUDA toolkit's folder";
}

void cuda_recording_stop(void)
{
}
