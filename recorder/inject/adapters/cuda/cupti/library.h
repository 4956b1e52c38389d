/* NVIDIA's profiling library, which is loaded only into a process that uses CUDA. */
#pragma once

#include <cupti.h>

#define CUPTI_FUNCTIONS(X)                    \
    X(cuptiGetResultString)                   \
    X(cuptiSubscribe)                         \
    X(cuptiUnsubscribe)                       \
    X(cuptiGetCallbackName)                   \
    X(cuptiEnableCallback)                    \
    X(cuptiGetStreamIdEx)                     \
    X(cuptiGetContextId)                      \
    X(cuptiActivityRegisterTimestampCallback) \
    X(cuptiActivityRegisterCallbacks)         \
    X(cuptiActivityEnable)                    \
    X(cuptiActivityDisable)                   \
    X(cuptiActivityFlushAll)                  \
    X(cuptiActivityGetNextRecord)             \
    X(cuptiActivityGetNumDroppedRecords)

#define CUPTI_FUNCTION_DECLARE(name) __typeof__(name) *(name);
extern struct cupti {
    CUPTI_FUNCTIONS(CUPTI_FUNCTION_DECLARE)
} cupti;

/* Fills the table. Returns NULL, or the loader's complaint. */
const char *cupti_load(void);
