#include "analyzer/predict/balance.h"

struct measured_piece {
    patan_time time;
    uint32_t end, junction; /* The next one. */
    uint32_t majors_before; /* The location's earlier pieces that are not negligible. */
};

/* A location's. */
struct survey {
    ARRAY(struct measured_piece) pieces;
    ARRAY(uint32_t) phase_ends; /* The junction after the last of each. */
    uint32_t major_count;
    bool has_caller; /* It ran what calls the work. */
    bool is_peer;
};

/* The pieces and the junctions of one phase on one location. */
struct phase_part {
    uint32_t first_piece, end_piece, first_junction, end_junction;
};

/* Of all peers. The largest numbers are negated, so that all are reduced to their least. */
struct phase {
    int64_t fewest_pieces, most_pieces, fewest_junctions, most_junctions, fewest_majors, most_majors;
};

struct balancing {
    const struct trace *trace;
    const struct dependence_graph *graph;
    struct balance balance;
    bool is_in_team, has_one_caller;
    struct survey *surveys;
    const struct exchange *exchange;
    int64_t peer_count;
    ARRAY(struct phase) phases;
    ARRAY(size_t) first_sums; /* By phase. */
    ARRAY(int64_t) sums;      /* The work that is shared, by phase and by the index of bin_of. */
};

/* By node: the part of its time that is shared. */
static float *weights_find(const struct location *location, const uint8_t *is_shared)
{
    const struct call_tree *tree = &location->tree;
    float *weights = g_new0(float, tree->nodes.count);
    for (size_t node = 0; node < tree->nodes.count; node++)
        weights[node] = kind_is_balanced(tree->nodes.items[node].kind) && is_shared[tree->nodes.items[node].callpath];
    array_each (pool, &tree->pools) {
        uint32_t samples = 0;
        for (uint32_t i = pool->first_share; i < pool->first_share + pool->share_count; i++)
            samples +=
                is_shared[tree->nodes.items[tree->shares.items[i].node].callpath] * tree->shares.items[i].samples;
        if (pool->share_count)
            weights[pool->node] = (float)samples / (float)pool->samples;
    }
    return weights;
}

/* The mean is weighted by time, so that many negligible pieces do not lower it. */
static void majors_count(struct survey *survey)
{
    enum { NEGLIGIBLE_PART = 50 };
    double sum = 0, squares = 0;
    array_each (piece, &survey->pieces) {
        sum += (double)piece->time;
        squares += (double)piece->time * (double)piece->time;
    }
    array_each (piece, &survey->pieces) {
        piece->majors_before = survey->major_count;
        survey->major_count += (double)piece->time * NEGLIGIBLE_PART * sum > squares;
    }
}

static uint32_t majors_before(const struct survey *survey, uint32_t piece)
{
    return piece < survey->pieces.count ? survey->pieces.items[piece].majors_before : survey->major_count;
}

static void location_survey(uint32_t index, void *context)
{
    const struct balancing *balancing = context;
    const struct location *location = &balancing->trace->locations.items[index];
    const struct location_graph *graph = &balancing->graph->locations[index];
    const struct entry *entries = location->timeline.entries.items;
    const uint8_t *is_shared = balancing->balance.is_shared;
    struct survey *survey = &balancing->surveys[index];
    g_autofree float *weights = weights_find(location, is_shared);
    g_autofree bool *starts_piece = g_new0(bool, location->tree.nodes.count);
    g_autofree bool *calls_work = g_new0(bool, balancing->trace->tree.nodes.count);
    array_each (node, &balancing->trace->tree.nodes)
        calls_work[node->parent] |= is_shared[node->callpath] && node->parent != OUTSIDE;
    array_each (node, &location->tree.nodes) {
        starts_piece[node - location->tree.nodes.items] = !is_shared[location->tree.nodes.items[node->parent].callpath];
        survey->has_caller |= calls_work[node->callpath];
    }

    uint32_t position = graph->first_working;
    struct stall_cursor waits = stall_cursor_new(&graph->stalls, balancing->balance.has_cores);
    for (uint32_t next = 0; next <= graph->junctions.count; next++) {
        const struct junction *junction = next < graph->junctions.count ? &graph->junctions.items[next] : NULL;
        uint32_t end = junction ? MIN(junction->begin, graph->last_working) : graph->last_working;
        for (bool is_open = false; position < end; position++) {
            const struct entry *entry = &entries[position];
            if (!weights[entry->node])
                continue;
            is_open &= entry->kind != ENTRY_ENTER || !starts_piece[entry->node];
            patan_time time = (patan_time)((double)(entry[1].time - entry->time - stall_cursor_take(&waits, position)) *
                                           weights[entry->node]);
            if (!time)
                continue;
            if (!is_open)
                *array_push(&survey->pieces) = (struct measured_piece){.junction = next};
            is_open = true;
            array_last(&survey->pieces)->time += time;
            array_last(&survey->pieces)->end = position + 1;
        }
        position = junction ? MAX(position, junction->end) : position;
    }
    majors_count(survey);
}

/* Work in a parallel region is for all threads of teams, and other work for all ranks, unless threads of the program's
 * own did it. A kernel is for the streams that ran it. Returns the trait of the junctions that end a phase. */
static unsigned peers_find(struct balancing *balancing, const struct exchange *exchange)
{
    const struct location *locations = balancing->trace->locations.items;
    bool is_on_threads = false, is_on_streams = false;
    array_each (node, &balancing->trace->tree.nodes)
        is_on_streams |= balancing->balance.is_shared[node->callpath] && node->kind == METRIC_DEVICE_KERNELS;
    int64_t callers = 0;
    span_each (index, exchange->locations)
        callers += balancing->surveys[index].has_caller || balancing->surveys[index].pieces.count;
    /* Work that one thread was started for can only be shared with the others. */
    bool has_one_caller = balancing->has_one_caller = network_sum(exchange->network, callers) == 1;
    span_each (index, exchange->locations)
        is_on_threads |= locations[index].info.thread > 0 && locations[index].info.kind == PATAN_THREAD &&
                         balancing->surveys[index].pieces.count;
    is_on_threads = network_max(exchange->network, is_on_threads);
    span_each (index, exchange->locations) {
        struct survey *survey = &balancing->surveys[index];
        const struct location *location = &locations[index];
        survey->is_peer = location->info.kind == PATAN_THREAD && location->timeline.entries.count &&
                          (survey->pieces.count ||
                           (balancing->is_in_team ? location->memberships.count > 0
                            : is_on_threads       ? (survey->has_caller || has_one_caller) && location->master == NONE
                                                  : location->info.thread == 0));
        if (is_on_streams)
            survey->is_peer = survey->pieces.count > 0;
        balancing->peer_count += survey->is_peer;
    }
    balancing->has_one_caller &= is_on_threads && !balancing->is_in_team;
    balancing->peer_count = network_sum(exchange->network, balancing->peer_count);
    return balancing->is_in_team || is_on_threads ? JUNCTION_OF_TEAM : JUNCTION_OF_WORLD;
}

/* Unless all peers have equally many, the whole run is one phase. */
static void phases_find(struct balancing *balancing, unsigned trait, const struct exchange *exchange)
{
    int64_t counts[2] = {INT64_MAX, 0};
    span_each (index, exchange->locations) {
        const junction_array *junctions = &balancing->graph->locations[index].junctions;
        struct survey *survey = &balancing->surveys[index];
        if (!survey->is_peer)
            continue;
        array_each (junction, junctions)
            if (junction->traits & trait)
                *array_push(&survey->phase_ends) = junction - junctions->items + 1;
        *array_push(&survey->phase_ends) = junctions->count + 1;
        counts[0] = MIN(counts[0], (int64_t)survey->phase_ends.count);
        counts[1] = MIN(counts[1], -(int64_t)survey->phase_ends.count);
    }
    network_reduce_each(exchange->network, counts, 2, REDUCE_MIN);
    span_each (index, exchange->locations) {
        struct survey *survey = &balancing->surveys[index];
        if (survey->is_peer && counts[0] != -counts[1]) {
            survey->phase_ends.items[0] = *array_last(&survey->phase_ends);
            survey->phase_ends.count = 1;
        }
    }
    for (int64_t i = 0; i < (counts[0] == -counts[1] ? counts[0] : 1); i++)
        *array_push(&balancing->phases) = (struct phase){INT64_MAX, 0, INT64_MAX, 0, INT64_MAX, 0};
}

/* Moves on to a phase from the one before it, or from all zeros. */
static void part_advance(struct phase_part *part, const struct survey *survey, size_t phase)
{
    *part = (struct phase_part){part->end_piece, part->end_piece, part->end_junction, survey->phase_ends.items[phase]};
    while (part->end_piece < survey->pieces.count &&
           survey->pieces.items[part->end_piece].junction < part->end_junction)
        part->end_piece++;
}

enum binning { BY_PIECE, BY_JUNCTION, BY_MAJOR_PIECE, AS_A_WHOLE };

static enum binning binning_of(const struct phase *phase)
{
    return phase->fewest_pieces == -phase->most_pieces                           ? BY_PIECE
           : phase->fewest_junctions == -phase->most_junctions                   ? BY_JUNCTION
           : phase->fewest_majors && phase->fewest_majors == -phase->most_majors ? BY_MAJOR_PIECE
                                                                                 : AS_A_WHOLE;
}

/* What is in the same bin on all peers gets the same time. */
static size_t bin_of(const struct phase *phase, const struct phase_part *part, const struct survey *survey,
                     uint32_t piece)
{
    switch (binning_of(phase)) {
    case BY_PIECE:
        return piece - part->first_piece;
    case BY_JUNCTION:
        return survey->pieces.items[piece].junction - part->first_junction;
    case BY_MAJOR_PIECE:
        return MIN(majors_before(survey, piece) - majors_before(survey, part->first_piece), phase->fewest_majors - 1);
    default:
        return 0;
    }
}

static size_t bin_count(const struct phase *phase)
{
    return (const int64_t[]){phase->fewest_pieces, phase->fewest_junctions, phase->fewest_majors, 1}[binning_of(phase)];
}

/* The phases are divided among the threads, so that no two add to one sum. */
static struct span phases_of_task(const struct balancing *balancing, uint32_t task)
{
    size_t count = balancing->phases.count, tasks = balancing->exchange->threads;
    return (struct span){count * task / tasks, count * (task + 1) / tasks};
}

/* What part_advance needs in order to reach a phase. */
static struct phase_part part_before(const struct survey *survey, size_t phase)
{
    uint32_t junction = phase && survey->is_peer ? survey->phase_ends.items[phase - 1] : 0;
    return (struct phase_part){.end_piece = array_count_leading(piece, &survey->pieces, piece->junction < junction),
                               .end_junction = junction};
}

static void phases_measure(uint32_t task, void *context)
{
    const struct balancing *balancing = context;
    struct span phases = phases_of_task(balancing, task);
    span_each (index, balancing->exchange->locations) {
        const struct survey *survey = &balancing->surveys[index];
        struct phase_part part = part_before(survey, phases.first);
        for (size_t i = phases.first; survey->is_peer && i < phases.end; i++) {
            part_advance(&part, survey, i);
            int64_t pieces = part.end_piece - part.first_piece, junctions = part.end_junction - part.first_junction;
            int64_t majors = majors_before(survey, part.end_piece) - majors_before(survey, part.first_piece);
            struct phase *phase = &balancing->phases.items[i];
            *phase = (struct phase){MIN(phase->fewest_pieces, pieces),       MIN(phase->most_pieces, -pieces),
                                    MIN(phase->fewest_junctions, junctions), MIN(phase->most_junctions, -junctions),
                                    MIN(phase->fewest_majors, majors),       MIN(phase->most_majors, -majors)};
        }
    }
}

static void phases_sum(uint32_t task, void *context)
{
    const struct balancing *balancing = context;
    struct span phases = phases_of_task(balancing, task);
    span_each (index, balancing->exchange->locations) {
        const struct survey *survey = &balancing->surveys[index];
        struct phase_part part = part_before(survey, phases.first);
        for (size_t i = phases.first; survey->is_peer && i < phases.end; i++) {
            part_advance(&part, survey, i);
            for (uint32_t piece = part.first_piece; piece < part.end_piece; piece++)
                balancing->sums.items[balancing->first_sums.items[i] +
                                      bin_of(&balancing->phases.items[i], &part, survey, piece)] +=
                    survey->pieces.items[piece].time;
        }
    }
}

static void bins_sum(struct balancing *balancing, const struct exchange *exchange)
{
    parallel_for(exchange->threads, exchange->threads, phases_measure, balancing);
    network_reduce_each(exchange->network, (int64_t *)balancing->phases.items,
                        balancing->phases.count * sizeof(struct phase) / sizeof(int64_t), REDUCE_MIN);
    size_t count = 0;
    array_each (phase, &balancing->phases) {
        /* The junctions of threads that run different code do not correspond. */
        phase->most_junctions = balancing->has_one_caller ? 1 : phase->most_junctions;
        *array_push(&balancing->first_sums) = count;
        count += bin_count(phase);
    }
    array_of_zeros(&balancing->sums, count);
    parallel_for(exchange->threads, exchange->threads, phases_sum, balancing);
    network_reduce_each(exchange->network, balancing->sums.items, count, REDUCE_SUM);
}

/* The last computation before a junction and after the one before it, or NONE. */
static uint32_t computation_before(const struct balancing *balancing, uint32_t index, uint32_t junction)
{
    const struct location *location = &balancing->trace->locations.items[index];
    const struct location_graph *graph = &balancing->graph->locations[index];
    uint32_t first = MAX(junction ? graph->junctions.items[junction - 1].end : 0, graph->first_working);
    uint32_t position =
        MIN(junction < graph->junctions.count ? graph->junctions.items[junction].begin : NONE, graph->last_working);
    while (position-- > first) {
        const struct call_node *node = &location->tree.nodes.items[location->timeline.entries.items[position].node];
        if ((node->kind == METRIC_COMP || node->callpath == OUTSIDE) &&
            balancing->trace->tree.nodes.items[node->callpath].in_team == balancing->is_in_team)
            return position;
    }
    return NONE;
}

/* The share goes before those of the junctions at which the location waited, in proportion to that. */
static void share_insert(const struct balancing *balancing, uint32_t index, struct span junctions, double time)
{
    const struct entry *entries = balancing->trace->locations.items[index].timeline.entries.items;
    const junction_array *all = &balancing->graph->locations[index].junctions;
    struct location_balance *own = &balancing->balance.locations[index];
    size_t first = own->insertions.count;
    double sum = 0;
    span_each (next, junctions) {
        uint32_t position = computation_before(balancing, index, next);
        const struct junction *junction = next < all->count ? &all->items[next] : NULL;
        double waiting =
            junction ? (double)(entries[junction->end].time - entries[junction->begin].time - MAX(junction->own, 0))
                     : 0;
        if (position == NONE)
            continue;
        /* Without any waiting, all get the same. */
        *array_push(&own->insertions) = (struct insertion){waiting + 1e-6, position};
        sum += array_last(&own->insertions)->time;
    }
    for (size_t i = first; i < own->insertions.count; i++)
        own->insertions.items[i].time *= time / sum;
}

static void location_even_out(uint32_t index, void *context)
{
    const struct balancing *balancing = context;
    struct survey *survey = &balancing->surveys[index];
    struct location_balance *own = &balancing->balance.locations[index];
    struct phase_part part = {0};
    array_reserve(&own->pieces, survey->pieces.count + 1);
    for (size_t i = 0; i < survey->phase_ends.count; i++) {
        const struct phase *phase = &balancing->phases.items[i];
        part_advance(&part, survey, i);
        for (uint32_t bin = 0, piece = part.first_piece; bin < bin_count(phase); bin++) {
            double mean =
                (double)balancing->sums.items[balancing->first_sums.items[i] + bin] / (double)balancing->peer_count;
            patan_time time = 0;
            uint32_t first = piece;
            for (; piece < part.end_piece && bin_of(phase, &part, survey, piece) == bin; piece++)
                time += survey->pieces.items[piece].time;
            for (; first < piece; first++)
                *array_push(&own->pieces) = (struct piece){mean / (double)time - 1, survey->pieces.items[first].end};
            if (!time && mean > 0)
                share_insert(balancing, index,
                             binning_of(phase) == BY_JUNCTION
                                 ? (struct span){part.first_junction + bin, part.first_junction + bin + 1}
                                 : (struct span){part.first_junction, part.end_junction},
                             mean);
        }
    }
    *array_push(&own->pieces) = (struct piece){0, NONE};
    array_free(&survey->pieces);
    array_free(&survey->phase_ends);
}

struct balance balance_new(uint8_t *is_shared, bool has_cores, const struct dependence_graph *graph,
                           const struct trace *trace, struct exchange *exchange)
{
    g_autofree struct survey *surveys = g_new0(struct survey, trace->locations.count);
    struct balancing balancing = {trace,
                                  graph,
                                  {is_shared, g_new0(struct location_balance, trace->locations.count), has_cores},
                                  .surveys = surveys,
                                  .exchange = exchange};
    array_each (node, &trace->tree.nodes)
        balancing.is_in_team |= is_shared[node->callpath] && node->in_team;
    exchange_each_location(exchange, location_survey, &balancing);
    phases_find(&balancing, peers_find(&balancing, exchange), exchange);
    bins_sum(&balancing, exchange);
    exchange_each_location(exchange, location_even_out, &balancing);
    array_free(&balancing.phases);
    array_free(&balancing.first_sums);
    array_free(&balancing.sums);
    return balancing.balance;
}

void balance_free(struct balance *balance, const struct exchange *exchange)
{
    span_each (index, exchange->locations) {
        array_free(&balance->locations[index].pieces);
        array_free(&balance->locations[index].insertions);
    }
    g_free(balance->locations);
    g_free(balance->is_shared);
}
