/* MPI in the gaps of a journal. */
#pragma once

#include "recorder/finisher/adapters/mpi/calls.h"
#include "recorder/finisher/convert/gap.h"

void gap_take(struct mpi_state *state, struct thread *thread, const struct journal_head *head);

/* Gives each Wait and Test the kind of time of what it completed. */
void gap_sums_survey(struct gap *gap);
void gap_sum_write(struct mpi_state *state, struct thread *thread, const struct gap_path *path,
                   const struct journal_gap_sum *sum);
/* Adds the sum that the fold could not make, as another thread knew the request. To be called before it is used. */
void gap_sum_foreign_use(struct mpi_state *state, struct gap *gap, const struct transfer *transfer,
                         const struct journal_gap_use *use);
