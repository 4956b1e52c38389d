/* A finding is first a proposal. It becomes one only if a replay shows that its remedy gains enough. */
#pragma once

#include "analyzer/findings/diagnosis/diagnosis.h"

struct proposal {
    struct finding finding; /* Its text stops short of the saving, and its gain is the least that a bound can be. */
    bool is_bound;          /* The changes only limit what the remedy gains, and are not shown. There may be none. */
    const char *action;     /* "Balancing it" */
    char *remark;           /* A sentence to follow the saving, or NULL. */
    int64_t *explains;      /* By the catalog's delays: the costs that it accounts for; or NULL. */
    patan_time most_gain;   /* Of a bound, whatever its replay says; 0 for no limit. */
    /* For one that may have to be fixed together with others: */
    char *subject;            /* "`solve`" */
    size_t statement_length;  /* Of the text's first sentence. */
    const char *joint_action; /* "Balancing them together" */
    uint32_t trial, trial_of_others;
};

typedef ARRAY(struct proposal) proposal_array;

/* Takes over all that the proposal holds, and asks for its replay. */
void proposal_add(proposal_array *proposals, struct proposal proposal, const struct findings_input *input);

void proposal_free(struct proposal *proposal);

/* Asks for the replays that tell which of them hide each other. */
void proposals_ask_together(proposal_array *proposals, const struct findings_input *input);

/* Makes one proposal of those that do. */
void proposals_join_hidden(proposal_array *proposals, const struct working_phase *phase,
                           const struct findings_input *input);

/* Turns those that gain enough into findings, and frees the array. */
void proposals_settle(proposal_array *proposals, struct diagnosis *diagnosis, const struct findings_input *input);

/* What the call paths cause, by the catalog's delays. */
int64_t *delay_costs_sum(const struct findings_input *input, const uint32_t *callpaths, size_t count);
