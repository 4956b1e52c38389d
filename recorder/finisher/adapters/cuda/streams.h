/* A process's CUDA streams as locations, which follow those of its threads. */
#pragma once

#include "recorder/finisher/adapters/cuda/gpu_file.h"
#include "recorder/finisher/convert/thread.h"

struct streams {
    struct converter *converter;
    struct gpu_file file;
    GHashTable *indices; /* by CUPTI's number: the position among the rank's streams, from 1 */
};

void streams_open(struct streams *streams, struct converter *converter);
/* A stream becomes a location when it is first asked for. `device` is used only then. */
OTF2_LocationRef stream_locate(struct streams *streams, uint32_t stream, uint32_t device);
/* Writes the events of them all. */
void streams_close(struct streams *streams);
