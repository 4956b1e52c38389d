#include "analyzer/predict/predictor.h"

#include "analyzer/model/stretches.h"

struct predictor predictor_new(const struct trace *trace, const struct dependence_graph *graph,
                               struct exchange *exchange)
{
    return (struct predictor){.input = {trace_clamp(trace), graph, exchange, .selector = selector_new(trace),
                                        .floor = core_floor_new(trace, &exchange->locations)},
                              .whole = trace};
}

void predictor_free(struct predictor *predictor)
{
    array_each (trial, &predictor->trials)
        g_strfreev(trial->changes);
    array_free(&predictor->trials);
    array_each (balance, &predictor->input.balances)
        balance_free(balance, predictor->input.exchange);
    array_free(&predictor->input.balances);
    core_floor_free(&predictor->input.floor, &predictor->input.exchange->locations);
    selector_free(&predictor->input.selector);
    widened_trace_free(predictor->input.trace, predictor->whole);
}

uint32_t predictor_ask(struct predictor *predictor, const char *const *changes)
{
    GStrv sorted = g_strdupv((char **)changes);
    sort_stable(sorted, g_strv_length(sorted), strcmp(*a, *b) < 0);
    array_each (trial, &predictor->trials) {
        if (g_strv_equal((const char *const *)trial->changes, (const char *const *)sorted)) {
            g_strfreev(sorted);
            return trial - predictor->trials.items;
        }
    }
    *array_push(&predictor->trials) = (struct trial){.changes = sorted};
    return predictor->trials.count - 1;
}

/*
 * One replay of the leader's request: each change with its terminator, and an empty one after each trial. Returns false
 * if that was empty. `trials` are the leader's.
 */
static bool request_serve(struct predictor *predictor, const byte_array *own, struct trial *trials)
{
    byte_array request = network_join_bytes(predictor->input.exchange->network, own->items, own->count, true);
    if (!request.count)
        return false;
    struct scenarios scenarios = scenarios_new(&predictor->input);
    bool is_applied[MOST_LANES];
    g_autoptr(GPtrArray) changes = g_ptr_array_new();
    for (char *change = request.items; change < request.items + request.count; change += strlen(change) + 1) {
        g_ptr_array_add(changes, *change ? change : NULL);
        if (!*change) {
            unsigned lane = scenarios.count;
            is_applied[lane] = scenario_add(&scenarios, (const char *const *)changes->pdata, NULL);
            g_ptr_array_set_size(changes, 0);
        }
    }
    struct prediction predictions[MOST_LANES];
    simulation_run(&scenarios, predictions, NULL);
    for (unsigned lane = 0; trials && lane < scenarios.count; lane++)
        trials[lane] =
            (struct trial){trials[lane].changes, true, is_applied[lane] ? predictions[lane] : (struct prediction){0}};
    scenarios_free(&scenarios);
    array_free(&request);
    return true;
}

struct prediction predictor_answer(struct predictor *predictor, uint32_t index)
{
    struct trial *trials = predictor->trials.items;
    for (size_t first = 0; !trials[index].is_done; first++) {
        byte_array request = {0};
        for (size_t i = first; !trials[first].is_done && i < MIN(predictor->trials.count, first + MOST_LANES); i++) {
            for (char **change = trials[i].changes; *change; change++)
                bytes_append(&request, *change, strlen(*change) + 1);
            bytes_append(&request, "", 1);
        }
        if (request.count)
            request_serve(predictor, &request, trials + first);
        array_free(&request);
    }
    return trials[index].prediction;
}

void predictor_finish(struct predictor *predictor)
{
    request_serve(predictor, &(byte_array){0}, NULL);
}

void predictor_serve(struct predictor *predictor)
{
    while (request_serve(predictor, &(byte_array){0}, NULL))
        continue;
}
