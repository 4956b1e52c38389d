#include "analyzer/findings/breakdown.h"

#include <math.h>

/* The time of all outermost wait states below a kind of time. */
static int64_t waiting_below(const struct catalog *catalog, const int64_t *totals, enum base_metric kind)
{
    int64_t sum = 0;
    for (uint32_t metric = BASE_METRIC_COUNT; metric < catalog->metrics.count; metric++)
        if (catalog_is_outermost(catalog, metric, TRAIT_WAITING, kind))
            sum += MIN(totals[metric], totals[kind] - sum);
    return sum;
}

static int64_t uncertainty_below(const struct catalog *catalog, const int64_t *uncertainties, enum base_metric kind)
{
    double squares = 0;
    for (uint32_t metric = BASE_METRIC_COUNT; uncertainties && metric < catalog->metrics.count; metric++)
        if (catalog_is_outermost(catalog, metric, TRAIT_WAITING, kind))
            squares += pow((double)uncertainties[metric], 2);
    return llround(MIN(sqrt(squares), 0x1p61));
}

breakdown_array breakdown_make(const struct catalog *catalog, const int64_t *totals, const int64_t *uncertainties,
                               int64_t without_core)
{
    int64_t of_ranks = uncertainty_below(catalog, uncertainties, METRIC_MPI);
    int64_t of_threads = uncertainty_below(catalog, uncertainties, METRIC_OMP_TIME) +
                         uncertainty_below(catalog, uncertainties, METRIC_PTHREAD_TIME);
    int64_t for_ranks = waiting_below(catalog, totals, METRIC_MPI);
    int64_t mpi_files = totals[METRIC_MPI_IO] - waiting_below(catalog, totals, METRIC_MPI_IO) +
                        totals[METRIC_MPI_MGMT_FILE] - waiting_below(catalog, totals, METRIC_MPI_MGMT_FILE);
    int64_t for_threads =
        waiting_below(catalog, totals, METRIC_OMP_TIME) + waiting_below(catalog, totals, METRIC_PTHREAD_TIME);
    uint32_t threading = totals[METRIC_PTHREAD_TIME] > totals[METRIC_OMP_TIME] ? METRIC_PTHREAD_TIME : METRIC_OMP_TIME;
    int64_t for_devices = waiting_below(catalog, totals, METRIC_DEVICE_RUNTIME);
    int64_t awake = totals[METRIC_OFF_CPU] - totals[METRIC_SLEEP];
    const struct breakdown_part parts[] = {
        {"Computation", METRIC_COMP, totals[METRIC_COMP] - totals[METRIC_OFF_CPU], 0},
        {"Off the CPU (asleep)", METRIC_OFF_CPU, totals[METRIC_SLEEP], 0},
        {"Off the CPU (no core free)", METRIC_OFF_CPU, MIN(without_core, awake), 0},
        {"Off the CPU (other)", METRIC_OFF_CPU, awake - without_core, 0},
        {"File access", METRIC_FILE_IO, totals[METRIC_FILE_IO], 0},
        {"File access through MPI", METRIC_MPI_IO, mpi_files, 0},
        {"Waiting for a device", METRIC_DEVICE_RUNTIME, for_devices, 0},
        {totals[METRIC_DEVICE_TIME] ? "GPU runtime, not waiting" : "GPU runtime", METRIC_DEVICE_RUNTIME,
         totals[METRIC_DEVICE_RUNTIME] - for_devices, 0},
        {"MPI, waiting for other ranks", METRIC_MPI, for_ranks, of_ranks},
        {"MPI, not waiting", METRIC_MPI, totals[METRIC_MPI] - for_ranks - mpi_files, of_ranks},
        {"Waiting for other threads", threading, for_threads, of_threads},
        {"Thread runtime, not waiting", threading, totals[METRIC_OMP_TIME] + totals[METRIC_PTHREAD_TIME] - for_threads,
         of_threads},
        {"Idle threads", METRIC_OMP_IDLE_THREADS, totals[METRIC_OMP_IDLE_THREADS], 0},
        {"Recording overhead", METRIC_OVERHEAD, totals[METRIC_OVERHEAD], 0}};
    breakdown_array breakdown = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i].time > 0)
            *array_push(&breakdown) = parts[i];
    return breakdown;
}
