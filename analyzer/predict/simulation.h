/* Works out the times that the scenarios give, in the order of cause and effect. */
#pragma once

#include "analyzer/predict/scenarios.h"

typedef ARRAY(patan_time) time_array;

struct prediction {
    patan_time gain;        /* How much sooner the working phase ends; negative if the changes do harm. */
    patan_time uncertainty; /* Of the gain, from seeing only a run's stretches: about two standard errors. */
    bool keeps_order;       /* It leans on an order of locks, tasks or receives that another run need not have. */
    bool lacks_cores;       /* It would gain more if the threads had more CPUs. */
};

#define ALL_THAT_CORES_ALLOW "which is all that its cores allow"
#define IF_ORDER_IS_KEPT "if locks, tasks and wildcard receives keep their recorded order"

/*
 * Sets each lane's prediction. If `times` is given, which is by location, each of the worker's
 * own gets the first lane's time for each of its entries. All workers call it together.
 */
void simulation_run(const struct scenarios *scenarios, struct prediction *predictions, time_array *times);
