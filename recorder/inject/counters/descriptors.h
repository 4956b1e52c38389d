/* PAPI takes the lowest free descriptors, and lets them pass an exec. Before main, we can keep them out of the way. */
#pragma once

enum { LOW_DESCRIPTOR_COUNT = 128 };

struct plugs {
    int fds[LOW_DESCRIPTOR_COUNT];
    int count;
};

/* Occupies the free descriptors that programs pick by number. */
void descriptors_plug(struct plugs *plugs);
/* Frees them again, and marks the perf events above them, up to `last`, to be closed by an exec. */
void descriptors_unplug(const struct plugs *plugs, int last);
