/*
 * A synchronisation point is a collective that no rank leaves before all have entered. Those between hosts show how
 * their clocks differ. Each host keeps a bounded sample, chosen by a hash, so that all hosts keep much the same ones.
 */
#pragma once

#include "recorder/finisher/clocks/skew_fit.h"
#include "recorder/finisher/definitions/pack_buffer.h"

#include <glib.h>

struct sync_points *sync_points_new(uint32_t host_count);
void sync_points_free(struct sync_points *sync_points);

/* One rank's part in the synchronisation point with that ordinal on the communicator with that digest. Thread-safe. */
void sync_points_add(struct sync_points *sync_points, uint32_t host, uint64_t comm, uint32_t ordinal,
                     struct sync_point_times times);

void sync_points_pack(const struct sync_points *sync_points, struct pack_buffer *buffer);
/* Adds those of a share. The samples come out as if all its ranks had been added here. */
void sync_points_unpack(struct sync_points *sync_points, struct pack_buffer *buffer);

/* Each host's skew against host 0, directly or through other hosts. The caller frees the array. */
struct skew *sync_points_fit(const struct sync_points *sync_points);
