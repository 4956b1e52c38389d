/* The POP model's factors, for the run and for each annotated region. */
#pragma once

#include "analyzer/findings/working_phase.h"

/* parallel = load_balance * communication, and communication = serialisation * transfer */
struct factors {
    double parallel, load_balance, communication;
    double serialisation, transfer; /* 0 if they are not known. */
};

struct efficiency {
    bool is_known, is_hybrid;
    double running; /* The part of the work that was on the CPU and outside file calls; 0 if it is not known. */
    struct factors all;
    struct factors mpi, openmp; /* Their products are the above. They matter in a hybrid run. */
};

/* The share of all time that was computation on the CPU. */
static inline double efficiency_overall(const struct efficiency *efficiency)
{
    return efficiency->all.parallel * (efficiency->running ?: 1);
}

struct efficiency efficiency_measure(const struct findings_input *input, const struct working_phase *phase);

/* Transfer is the part of the run that an ideal network would leave. */
void efficiency_split(struct efficiency *efficiency, patan_time duration, patan_time ideal_gain);

/* A region with all that it calls, wherever it is entered, among the threads that spend time in it. */
struct annotated_region {
    uint32_t callpath;   /* The first. */
    patan_time duration; /* The longest of any thread. */
    struct efficiency efficiency;
};

typedef ARRAY(struct annotated_region) annotated_region_array;

/* The longest first. */
annotated_region_array annotated_regions_measure(const struct findings_input *input);
