/* PAPI takes the lowest free descriptors, and lets them pass an exec. Before main, we can keep them out of the way. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum { LOW_DESCRIPTOR_COUNT = 128 };

struct plugs {
    int fds[LOW_DESCRIPTOR_COUNT];
    int count;
};

/* A descriptor that tells whether the program has closed PAPI's too. It may have opened a file of its own since. */
struct sentinel {
    int fd;
    dev_t device;
    ino_t inode;
};

bool sentinel_open(struct sentinel *sentinel);
bool sentinel_is_open(const struct sentinel *sentinel);
void sentinel_close(const struct sentinel *sentinel);

/* Occupies the free descriptors that programs pick by number. */
void descriptors_plug(struct plugs *plugs);
/* Frees them again, and marks the perf events above them, up to `last`, to be closed by an exec. */
void descriptors_unplug(const struct plugs *plugs, int last);
