#include "recorder/inject/adapters/cuda/recording.h"

#include "recorder/inject/adapters/cuda/cupti/calls.h"
#include "recorder/inject/adapters/cuda/cupti/operations.h"

#include <dlfcn.h>
#include <stdio.h>

const char *cuda_recording_start(void)
{
    static char reason[256];
    const char *text = cupti_load();
    /* Our failed searches are not for the program's dlerror to report. */
    dlerror();
    if (text) {
        snprintf(reason, sizeof reason,
                 "CUPTI cannot be loaded (%s). Add the folder of the CUDA toolkit's libcupti "
                 "to LD_LIBRARY_PATH",
                 text);
        return reason;
    }
    /* Subscribing comes first, as it fails, and changes nothing, if CUPTI has a user already. */
    CUptiResult result = calls_start();
    if (result == CUPTI_SUCCESS && (result = operations_start()) != CUPTI_SUCCESS)
        cuda_recording_stop();
    if (result == CUPTI_SUCCESS)
        return NULL;
    text = "no reason given";
    cupti.cuptiGetResultString(result, &text);
    snprintf(reason, sizeof reason,
             "CUPTI does not start (%s). It must be no newer than the driver, and no other "
             "profiler may be using it",
             text);
    return reason;
}

void cuda_recording_stop(void)
{
    operations_stop();
    calls_stop();
}
