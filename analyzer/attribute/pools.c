/*
 * Most bursts are shorter than the sampling period, so like bursts share their samples: those between the same two
 * calls, of about the same length, and in the same part of the run. Length matters because a step in which something
 * more ran is longer, and it is such steps that make others wait.
 */
#include "analyzer/attribute/attribute.h"
#include "analyzer/attribute/bursts.h"
#include "analyzer/support/sort.h"

enum {
    OWN_SAMPLES = 8,   /* A burst with so many needs no pool: each sample stands for the time before it. */
    BAND_SAMPLES = 16, /* Bursts of a length with fewer join those of all other rare lengths. */
    POOL_SAMPLES = 128,
    MOST_FULL_POOLS = 256,
    RARE_LENGTHS = 255
};

/* A burst that ran for so many periods without a sample was not being sampled. */
#define SILENT_PERIODS 25
#define LONGEST_TICK (10 * PATAN_MILLISECOND)

/* A family's bursts of about one length. */
struct band {
    uint32_t samples, samples_left;
    uint32_t pool; /* The node of the one that is being filled, or NONE. */
};

/* What the last burst that ended at a node found, which the next one usually finds too. */
struct last_lookup {
    bool ends_sampled_burst;
    uint32_t before, node, family;
    uint32_t length;
    struct band *band;
};

struct pooled_sample {
    uint32_t pool, node, count;
};

struct pooling {
    const struct trace *trace;
    struct location *location;
    struct id_map pair_by_calls, family_by_key, band_by_key, single_by_key;
    /* A family is the bursts between the same two calls. Its frame is the innermost that holds them and their samples.
     */
    ARRAY(uint32_t) family_frames;
    ARRAY(struct band) bands;
    ARRAY(struct pooled_sample) pooled_samples;
    struct last_lookup *lookups;      /* By node. */
    bool *is_sampled_at, *is_visited; /* Likewise. */
    uint32_t pool_samples;
    const uint32_t *sleepers; /* By stay off the CPU. */
};

/* Two bands to an octave. */
static uint32_t length_class(patan_time length)
{
    int bits = 63 - __builtin_clzll(MAX(length, 2));
    return 2 * bits + (length >> (bits - 1) & 1);
}

/* A stay of a gap is many bursts, of unknown lengths. */
static uint32_t burst_class(const struct location *location, const struct burst *burst)
{
    size_t gap = array_count_leading(item, &location->gaps, item->end <= burst->first);
    bool is_sum = gap < location->gaps.count && location->gaps.items[gap].first <= burst->first;
    return is_sum ? RARE_LENGTHS : length_class(burst->on_cpu);
}

/* A gap does not say what lay next to a burst in the same way as the events do, unless both are calls. */
static void neighbours_generalise(const struct location *location, uint32_t *before, uint32_t *after)
{
    if (!location->gaps.count)
        return;
    uint32_t first = location->tree.nodes.items[*before].kind, second = location->tree.nodes.items[*after].kind;
    if (!(kind_is_mpi(first) || kind_is_file(first)) || !(kind_is_mpi(second) || kind_is_file(second)))
        *before = *after = OUTSIDE;
}

static struct band *band_open(struct pooling *pooling, uint32_t family, uint32_t length)
{
    return array_find_or_add(&pooling->bands, &pooling->band_by_key, id_pair(family, length), .pool = NONE);
}

static struct band *band_find(const struct pooling *pooling, uint32_t family, uint32_t length)
{
    uint32_t index = id_map_get(&pooling->band_by_key, id_pair(family, length));
    if (index == NONE || pooling->bands.items[index].samples < BAND_SAMPLES)
        index = id_map_get(&pooling->band_by_key, id_pair(family, RARE_LENGTHS));
    return index == NONE ? NULL : &pooling->bands.items[index];
}

static void burst_survey(struct pooling *pooling, const struct burst *burst)
{
    const struct location *location = pooling->location;
    const struct entry *entries = location->timeline.entries.items;
    uint32_t before = burst->first ? entries[burst->first - 1].node : OUTSIDE, after = entries[burst->end].node;
    neighbours_generalise(location, &before, &after);
    uint32_t pair = id_map_number(&pooling->pair_by_calls, id_pair(before, after));
    uint32_t family = id_map_number(&pooling->family_by_key, id_pair(pair, burst->node));
    if (family == pooling->family_frames.count)
        *array_push(&pooling->family_frames) = burst->node;
    uint32_t *frame = &pooling->family_frames.items[family], count = burst->sample_count;
    for (uint32_t i = burst->first_sample; i < burst->end_sample; i++)
        *frame = call_tree_common_ancestor(&location->tree, *frame, location->samples.items[i].node) ?: *frame;
    pooling->lookups[after].ends_sampled_burst = true;
    if (count < OWN_SAMPLES || burst_class(location, burst) == RARE_LENGTHS)
        band_open(pooling, family, burst_class(location, burst))->samples += count;
}

static void bursts_survey(struct pooling *pooling)
{
    const struct location *location = pooling->location;
    const struct entry *entries = location->timeline.entries.items;
    for (uint32_t sample = 0, off = 0; sample < location->samples.count;) {
        uint32_t first = location->samples.items[sample].position;
        while (off < location->off_cpu.count && location->off_cpu.items[off] < first)
            off++;
        for (; first && entries[first - 1].node == entries[first].node; first--) {
            if (off && location->off_cpu.items[off - 1] + 1 == first) {
                off--;
                first--;
            } else if (entries[first].kind != ENTRY_MARK) {
                break;
            }
        }
        struct burst burst = burst_measure(location, first, sample, off);
        if (burst.end_sample > sample)
            burst_survey(pooling, &burst);
        sample = MAX(burst.end_sample, sample + 1);
    }

    ARRAY(struct id_slot) rare = {0};
    for (size_t slot = 0; slot < pooling->band_by_key.capacity; slot++)
        if (pooling->band_by_key.slots[slot].value != NONE &&
            (uint32_t)pooling->band_by_key.slots[slot].key != RARE_LENGTHS)
            *array_push(&rare) = pooling->band_by_key.slots[slot];
    array_each (slot, &rare) {
        uint32_t samples = pooling->bands.items[slot->value].samples;
        if (samples < BAND_SAMPLES)
            band_open(pooling, slot->key >> 32, RARE_LENGTHS)->samples += samples;
    }
    array_free(&rare);
    array_each (band, &pooling->bands)
        band->samples_left = band->samples;
}

static struct pool *pool_at(const struct pooling *pooling, uint32_t node)
{
    const struct call_tree *tree = &pooling->location->tree;
    return &tree->pools.items[tree->nodes.items[node].pool];
}

static void pool_add_sample(struct pooling *pooling, uint32_t pool, uint32_t node, uint32_t count)
{
    *array_push(&pooling->pooled_samples) = (struct pooled_sample){pool, node, count};
    pool_at(pooling, pool)->samples += count;
    if (pooling->location->tree.nodes.items[node].kind == METRIC_DEVICE_RUNTIME)
        pool_at(pooling, pool)->samples_in_gpu += count;
}

/* The pool in a frame that holds one call path alone. */
static uint32_t pool_single(struct pooling *pooling, uint32_t frame, uint32_t node)
{
    uint32_t pool = id_map_get(&pooling->single_by_key, id_pair(frame, node));
    if (pool == NONE) {
        pool = call_tree_add_pool(&pooling->location->tree, frame);
        id_map_put(&pooling->single_by_key, id_pair(frame, node), pool);
        pool_add_sample(pooling, pool, node, 1);
    }
    return pool;
}

static void burst_label(struct pooling *pooling, uint32_t first, uint32_t end, uint32_t pool)
{
    for (uint32_t i = first; i < end; i++)
        pooling->location->timeline.entries.items[i].node = pool;
}

static void burst_follow_samples(struct pooling *pooling, const struct burst *burst)
{
    for (uint32_t i = burst->first_sample, first = burst->first; i < burst->end_sample; i++) {
        const struct sample *sample = &pooling->location->samples.items[i];
        uint32_t end = i + 1 == burst->end_sample ? burst->end : sample->position;
        burst_label(pooling, first, end, pool_single(pooling, burst->node, sample->node));
        first = end;
    }
}

static void burst_join_pool(struct pooling *pooling, const struct burst *burst, struct band *band)
{
    const struct sample *samples = pooling->location->samples.items;
    if (band->pool == NONE || (pool_at(pooling, band->pool)->samples >= pooling->pool_samples &&
                               band->samples_left >= pooling->pool_samples / 2))
        band->pool = call_tree_add_pool(&pooling->location->tree, burst->node);
    for (uint32_t i = burst->first_sample; i < burst->end_sample; i++)
        pool_add_sample(pooling, band->pool, samples[i].node, samples[i].count);
    band->samples_left -= burst->sample_count;
    burst_label(pooling, burst->first, burst->end, band->pool);
}

static inline const struct last_lookup *lookup_refresh(struct pooling *pooling, const struct burst *burst,
                                                       uint32_t before, uint32_t after)
{
    struct last_lookup *lookup = &pooling->lookups[after];
    if (lookup->before != before || lookup->node != burst->node) {
        uint32_t pair = id_map_get(&pooling->pair_by_calls, id_pair(before, after));
        *lookup =
            (struct last_lookup){lookup->ends_sampled_burst,
                                 before,
                                 burst->node,
                                 pair == NONE ? NONE : id_map_get(&pooling->family_by_key, id_pair(pair, burst->node)),
                                 NONE,
                                 NULL};
    }
    if (lookup->family != NONE && lookup->length != burst_class(pooling->location, burst)) {
        lookup->length = burst_class(pooling->location, burst);
        lookup->band = band_find(pooling, lookup->family, lookup->length);
    }
    return lookup;
}

static uint32_t off_cpu_node(const struct pooling *pooling, uint32_t frame, uint32_t sleeper)
{
    const struct trace *trace = pooling->trace;
    struct call_tree *tree = &pooling->location->tree;
    uint32_t region = sleeper == NONE                                            ? trace->off_cpu_region
                      : tree->nodes.items[sleeper].kind == METRIC_DEVICE_RUNTIME ? trace->off_cpu_in_gpu_region
                                                                                 : trace->sleep_region;
    return call_tree_child(tree, sleeper == NONE ? frame : sleeper, region, NONE, trace->regions.items[region].kind);
}

static inline void burst_assign(struct pooling *pooling, const struct burst *burst, uint32_t before, uint32_t after)
{
    struct location *location = pooling->location;
    const struct last_lookup *lookup = lookup_refresh(pooling, burst, before, after);
    uint32_t family = lookup->family, count = burst->sample_count;
    struct band *band = lookup->band;
    if (count >= OWN_SAMPLES && lookup->length != RARE_LENGTHS)
        burst_follow_samples(pooling, burst);
    else if (band && (count || burst->on_cpu / SILENT_PERIODS < MAX(pooling->trace->sample_period, LONGEST_TICK)))
        burst_join_pool(pooling, burst, band);

    for (uint32_t i = burst->first_off; i < burst->end_off; i++) {
        uint32_t frame = family == NONE ? burst->node : pooling->family_frames.items[family];
        uint32_t node = off_cpu_node(pooling, frame, pooling->sleepers[i]);
        location->timeline.entries.items[location->off_cpu.items[i]].node = pool_single(pooling, burst->node, node);
    }
}

static void bursts_assign(struct pooling *pooling)
{
    const struct location *location = pooling->location;
    const struct entry *entries = location->timeline.entries.items;
    uint32_t before = OUTSIDE, sample = 0, off = 0;
    for (uint32_t first = 0; first + 1 < location->timeline.entries.count;) {
        uint32_t node = entries[first].node;
        const struct entry *next = &entries[first + 1];
        pooling->is_visited[node] = true;
        if (!pooling->is_sampled_at[node] ||
            (next->kind < ENTRY_MARK && !location->gaps.count && !pooling->lookups[next->node].ends_sampled_burst)) {
            before = node;
            first++;
            continue;
        }
        while (sample < location->samples.count && location->samples.items[sample].position <= first)
            sample++;
        while (off < location->off_cpu.count && location->off_cpu.items[off] <= first)
            off++;
        struct burst burst = burst_measure(location, first, sample, off);
        uint32_t after = entries[burst.end].node;
        neighbours_generalise(location, &before, &after);
        if (pooling->lookups[after].ends_sampled_burst || burst.end_off > off)
            burst_assign(pooling, &burst, before, after);
        before = node;
        first = burst.end;
    }
}

static void pooled_samples_count(struct pooling *pooling)
{
    struct call_tree *tree = &pooling->location->tree;
    array_sort(&pooling->pooled_samples, id_pair(a->pool, a->node) < id_pair(b->pool, b->node));
    array_each (pooled, &pooling->pooled_samples) {
        struct pool *pool = pool_at(pooling, pooled->pool);
        if (!pool->share_count)
            pool->first_share = tree->shares.count;
        if (!pool->share_count || array_last(&tree->shares)->node != pooled->node) {
            *array_push(&tree->shares) = (struct portion){pooled->node, 0};
            pool->share_count++;
        }
        array_last(&tree->shares)->samples += pooled->count;
    }
}

static void pool_location(uint32_t index, void *context)
{
    const struct trace *trace = context;
    struct location *location = &trace->locations.items[index];
    pauses_blank(location);
    if (!location->samples.count && !location->off_cpu.count)
        return;
    g_autofree uint32_t *sleepers = bursts_extract_sleepers(trace, location);
    bursts_extract_samples(trace, location);
    size_t nodes = location->tree.nodes.count;
    g_autofree struct last_lookup *lookups = g_new0(struct last_lookup, nodes);
    g_autofree bool *is_sampled_at = g_new(bool, nodes), *is_visited = g_new0(bool, nodes);
    for (uint32_t node = 0; node < nodes; node++)
        is_sampled_at[node] = bursts_are_sampled_at(trace, location, node);
    is_visited[array_last(&location->timeline.entries)->node] = true;
    struct pooling pooling = {trace,
                              location,
                              .lookups = lookups,
                              .is_sampled_at = is_sampled_at,
                              .is_visited = is_visited,
                              .sleepers = sleepers,
                              .pool_samples = MAX(POOL_SAMPLES, location->samples.count / MOST_FULL_POOLS)};
    bursts_survey(&pooling);
    bursts_assign(&pooling);
    pooled_samples_count(&pooling);
    bursts_grade_nodes(location, is_visited, nodes);
    id_map_free(&pooling.pair_by_calls);
    id_map_free(&pooling.family_by_key);
    id_map_free(&pooling.band_by_key);
    id_map_free(&pooling.single_by_key);
    array_free(&pooling.family_frames);
    array_free(&pooling.bands);
    array_free(&pooling.pooled_samples);
    array_free(&location->off_cpu);
}

void samples_pool(struct trace *trace, struct exchange *exchange)
{
    exchange_each_location(exchange, pool_location, trace);
}
