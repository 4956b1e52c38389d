/*
 * A meeting is a collective that no rank leaves before all have entered. Those between hosts show how their clocks
 * differ. Each host keeps a bounded sample, chosen by a hash, so that all hosts keep much the same ones.
 */
#pragma once

#include "recorder/finisher/clocks/skew_fit.h"
#include "recorder/finisher/definitions/pack_buffer.h"

#include <glib.h>

struct meetings *meetings_new(uint32_t host_count);
void meetings_free(struct meetings *meetings);

/* One rank's part in the meeting with that ordinal on the communicator with that digest. Thread-safe. */
void meetings_add(struct meetings *meetings, uint32_t host, uint64_t comm, uint32_t ordinal,
                  struct meeting_times times);

void meetings_pack(const struct meetings *meetings, struct parcel *parcel);
/* Adds those of a share. The samples come out as if all its ranks had been added here. */
void meetings_unpack(struct meetings *meetings, struct parcel *parcel);

/* Each host's skew against host 0, directly or through other hosts. The caller frees the array. */
struct skew *meetings_fit(const struct meetings *meetings);
