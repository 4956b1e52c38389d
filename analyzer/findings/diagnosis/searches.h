/* The searches for findings, in the order in which the diagnosis makes them. */
#pragma once

#include "analyzer/findings/diagnosis/proposals.h"

/* Makes its findings at once, since all others are then held against a run in which no thread lacks a core. */
void placement_examine(struct diagnosis *diagnosis, const struct findings_input *input);
/* `running` is each location's computation on the CPU. */
void slow_node_propose(proposal_array *proposals, const struct diagnosis *diagnosis, const struct findings_input *input,
                       const int64_t *running);

/* Their proposals may hide each other. */
proposal_array causes_propose(const struct diagnosis *diagnosis, const struct findings_input *input);
proposal_array blocking_sends_propose(const struct diagnosis *diagnosis, const struct findings_input *input);
proposal_array barriers_propose(const struct diagnosis *diagnosis, const struct findings_input *input);

/* What is caused inside the runtime of a GPU that was not recorded counts as explained, even if it is no finding. */
proposal_array gpu_delays_propose(struct diagnosis *diagnosis, const struct findings_input *input);

proposal_array slow_files_propose(const struct diagnosis *diagnosis, const struct findings_input *input);

/* The metrics that are of devices get no other findings. */
proposal_array devices_propose(const struct diagnosis *diagnosis, const struct findings_input *input);
bool metric_is_of_devices(const struct catalog *catalog, uint32_t metric);

/* Each of these leaves out what the findings so far account for. `ideal_gain` is that of a network that takes no time.
 */
proposal_array network_propose(const struct diagnosis *diagnosis, const struct findings_input *input,
                               patan_time ideal_gain);
proposal_array remaining_waits_propose(const struct diagnosis *diagnosis, const struct findings_input *input,
                                       patan_time ideal_gain);
void slow_calls_propose(proposal_array *proposals, const struct diagnosis *diagnosis,
                        const struct findings_input *input);
void grains_propose(proposal_array *proposals, const struct diagnosis *diagnosis, const struct findings_input *input);
void patterns_propose(proposal_array *proposals, const struct diagnosis *diagnosis, const struct findings_input *input);

/* Asks early for the replays of those patterns that no other finding can account for. */
void patterns_ask(const struct diagnosis *diagnosis, const struct findings_input *input);

/* Asks what each of the hottest functions would gain at twice its speed, and then sets that. */
void speed_ups_ask(struct diagnosis *diagnosis, const struct findings_input *input);
void speed_ups_answer(struct diagnosis *diagnosis, const struct findings_input *input);
proposal_array speed_up_propose(const struct diagnosis *diagnosis, const struct findings_input *input);

/* Adds to the findings' texts how they change over time. */
void trends_find(struct diagnosis *diagnosis, const struct findings_input *input);

/* For findings in their final order. */
void plan_make(struct diagnosis *diagnosis, const struct findings_input *input);

/* Last of all. */
void memory_findings_add(struct diagnosis *diagnosis, const struct findings_input *input);

/* Whether a blocking send mostly waits, and for other blocking sends. */
bool send_forms_chain(const struct findings_input *input, uint32_t callpath);
