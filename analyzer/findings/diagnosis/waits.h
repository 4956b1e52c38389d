/* Where the run waited most. The location of an instance is NONE if there is none. */
#pragma once

#include "analyzer/findings/working_phase.h"

/* Of a metric, or of any for NONE. */
struct instance longest_wait(const struct blame *blame, uint32_t metric, uint32_t callpath);

/*
 * The longest wait of the metric and call path with the most waiting. Only metrics within `root` count, and only those
 * of one of the catalog's delays, unless that is NONE.
 */
struct instance main_wait(const struct findings_input *input, const struct working_phase *phase, uint32_t root,
                          uint32_t delay);

/*
 * In a run with gaps: the call path with the most waiting, among those whose calls wait for longer on average than a
 * stretch lasts. No replay sees both ends of such a wait. NONE unless they matter together.
 */
uint32_t waits_outlasting_stretches(const struct findings_input *input, const struct working_phase *phase);

/* The working phase's waiting, by the catalog's delays, in metrics within `root`; idle threads are left out. */
int64_t *waiting_by_delay(const struct findings_input *input, const struct working_phase *phase, uint32_t root);
