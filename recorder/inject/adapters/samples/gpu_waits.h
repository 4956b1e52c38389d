/* A thread that is blocked in a GPU's runtime takes no samples, so the call that blocked has to say where it was. */
#pragma once

#include "recorder/inject/adapters/gpu/use.h"
#include "recorder/inject/adapters/samples/sampler.h"

/* For an exported function's real call, if that may block and is not recorded. Without a GPU it can be a tail call. */
#define GPU_WAIT(call)                                              \
    (__builtin_expect(!gpu_is_used(), 1) ? (call) : __extension__({ \
        uint64_t start_ = sampler_begin_wait();                     \
        __auto_type result_ = (call);                               \
        sampler_end_wait(start_, __builtin_frame_address(0));       \
        result_;                                                    \
    }))

/* The same for a call that is recorded unless `journal` is NULL. */
#define CALL_BLOCKING(journal, call) ((journal) ? (call) : GPU_WAIT(call))
