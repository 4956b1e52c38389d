/* The journal's records of CUDA. Launches, contexts, streams and devices have CUPTI's numbers. */
#pragma once

#include "recorder/format/journal.h"

/* The driver loads the library that this names when a process starts to use CUDA. */
#define CUDA_INJECTION_VARIABLE "CUDA_INJECTION64_PATH"
#define CUDA_INJECTION_LIBRARY "libtracerec-cuda.so"
#define NO_CUDA_VARIABLE "TRACEREC_NO_CUDA"
/* What a process's GPUs did arrives late and in no order, so it has a file of its own, with the number 0. */
#define JOURNAL_GPU_SUFFIX ".gpu"

enum journal_cuda_kind {
    /* In a thread file, directly after the JOURNAL_ENTER of a call to the driver. */
    JOURNAL_CUDA_CALL = 232,
    /* In the process file: a struct journal_moment. One without the other means that the GPU file lacks its end. */
    JOURNAL_CUDA_BEGIN = 233,
    JOURNAL_CUDA_END = 234,
    /* In the GPU file. */
    JOURNAL_CUDA_DEVICE = 235,
    JOURNAL_CUDA_CONTEXT = 236,
    JOURNAL_CUDA_STREAM = 237,
    JOURNAL_CUDA_KERNEL_NAME = 238,
    JOURNAL_CUDA_OPERATION = 239,
};

enum { CUDA_CALL_HAS_STREAM = 1, CUDA_CALL_HAS_EVENT = 2, CUDA_CALL_AWAITS_CONTEXT = 4 };

struct journal_cuda_call {
    struct journal_head head; /* detail: the bits CUDA_CALL_* */
    uint32_t launch;          /* the operations that the call starts have the same */
    uint32_t context;
    uint32_t stream;
    uint64_t event; /* the handle */
};

struct journal_cuda_device {
    struct journal_head head;
    uint32_t device;
    uint8_t uuid[16];
    char model[];
};

struct journal_cuda_context {
    struct journal_head head;
    uint32_t context;
    uint32_t device;
    uint32_t null_stream;
};

/* The null stream and the blocking streams of a context wait for each other. */
enum cuda_stream_kind { CUDA_STREAM_BLOCKING = 0, CUDA_STREAM_NON_BLOCKING = 1, CUDA_STREAM_NULL = 2 };

struct journal_cuda_stream {
    struct journal_head head; /* detail: enum cuda_stream_kind */
    uint32_t stream;
    uint32_t context;
    uint32_t unused;
};

/* Numbered from 0 in file order. */
struct journal_cuda_kernel_name {
    struct journal_head head;
    uint32_t unused;
    char symbol[];
};

enum cuda_operation_kind {
    CUDA_KERNEL = 0,
    CUDA_MEMSET = 1,
    CUDA_COPY_TO_DEVICE = 2,
    CUDA_COPY_TO_HOST = 3,
    CUDA_COPY_ON_DEVICES = 4, /* within one, or between two */
    CUDA_COPY_ON_HOST = 5,
};

struct journal_cuda_operation {
    struct journal_head head; /* detail: enum cuda_operation_kind */
    uint32_t launch;
    uint32_t device;
    uint32_t stream;
    uint64_t start_time;
    uint64_t end_time;
    uint64_t subject; /* the number of a kernel's name, or else the bytes */
};
