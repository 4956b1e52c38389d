#include "analyzer/replay/overlaps.h"

#include "analyzer/support/sort.h"

/* Appends the part of the claim that lies between the two times, if there is one. */
static inline void append_part(claim_array *parts, const struct claim *claim, patan_time from, patan_time until)
{
    from = MAX(from, claim->from);
    until = MIN(until, claim->until);
    if (from < until) {
        struct claim *part = array_push(parts);
        *part = *claim;
        part->from = from;
        part->until = until;
    }
}

/* A frame's sampled time is its own, whichever pool holds it. */
static inline bool is_own(const struct call_node *nodes, uint32_t node, uint32_t call)
{
    return node == call || (nodes[node].callpath == nodes[call].callpath && nodes[node].kind == nodes[call].kind &&
                            (nodes[node].pool != NONE || nodes[call].pool != NONE));
}

/* Leaves out the time that the call spent in others: a callback, a task, a buffer flush. */
static void append_own_time(claim_array *parts, const struct claim *claim, const struct location *location)
{
    const struct timeline *timeline = &location->timeline;
    const struct entry *entries = timeline->entries.items;
    uint32_t node = entries[claim->position].node, leave = timeline_leave(timeline, claim->position);
    /* Another task may be at the same node while this one is suspended, so with tasks no part can be skipped unseen. */
    uint32_t i = timeline->has_tasks ? claim->position : timeline_search(timeline, claim->position, leave, claim->from);
    while (i < leave && entries[i].time < claim->until) {
        uint32_t back = entries[i].kind == ENTRY_SWITCH ? id_map_get(&timeline->distant_leaves, i) : NONE, first = i++;
        if (back != NONE) {
            i = back;
        } else if (is_own(location->tree.nodes.items, entries[first].node, node)) {
            while (i < leave && entries[i].node == entries[first].node && entries[i].kind != ENTRY_SWITCH &&
                   entries[i].time < claim->until)
                i++;
            append_part(parts, claim, entries[first].time, entries[i].time);
        }
    }
}

/* Of two that start together the longer comes first, so that its cause, the later one, is the cause of the whole. */
static bool claim_before(const void *first, const void *second, G_GNUC_UNUSED const void *context)
{
    const struct claim *a = first, *b = second;
    return a->from != b->from ? a->from < b->from : a->until > b->until;
}

static void claims_unite(claim_array *claims)
{
    array_sort(claims, claim_before, NULL);
    size_t kept = 0;
    patan_time covered = INT64_MIN;
    array_each (claim, claims) {
        if (claim->until <= covered)
            continue;
        claim->from = MAX(claim->from, covered);
        covered = claim->until;
        claims->items[kept++] = *claim;
    }
    claims->count = kept;
}

enum keep { KEEP_INSIDE, KEEP_OUTSIDE };

/* Both lists are sorted and free of overlaps, and the result is too. */
static void claims_mask(claim_array *claims, const claim_array *mask, enum keep keep)
{
    if (!claims->count || (keep == KEEP_OUTSIDE && !mask->count))
        return;
    claim_array parts = {0};
    size_t first = 0, intact = 0; /* Mostly all stay as they are, and those that lead need no copy. */
    array_each (claim, claims) {
        while (first < mask->count && mask->items[first].until <= claim->from)
            first++;
        patan_time free_from = claim->from;
        for (size_t i = first; i < mask->count && mask->items[i].from < claim->until; i++) {
            if (keep == KEEP_INSIDE)
                append_part(&parts, claim, mask->items[i].from, mask->items[i].until);
            else
                append_part(&parts, claim, free_from, mask->items[i].from);
            free_from = mask->items[i].until;
        }
        if (keep == KEEP_OUTSIDE)
            append_part(&parts, claim, free_from, claim->until);
        if (claim == claims->items + intact && parts.count == 1 && parts.items->from == claim->from &&
            parts.items->until == claim->until) {
            intact++;
            parts.count = 0;
        }
    }
    claims->count = intact;
    array_move(claims, &parts);
}

static void claims_confine(claim_array *by_metric, uint32_t metric, const struct catalog *catalog)
{
    uint32_t parent = catalog->metrics.items[metric].parent;
    claims_unite(&by_metric[metric]);
    if (parent == NONE)
        return;
    if (parent >= TIME_KIND_COUNT)
        claims_mask(&by_metric[metric], &by_metric[parent], KEEP_INSIDE);
    for (uint32_t sibling = parent + 1; sibling < metric; sibling++)
        if (catalog->metrics.items[sibling].parent == parent)
            claims_mask(&by_metric[metric], &by_metric[sibling], KEEP_OUTSIDE);
}

/* A part lies at one node, but in a sampled frame that need not be the one at which the call was entered. */
static uint32_t claim_node(const struct claim *claim, const struct location *location)
{
    const struct timeline *timeline = &location->timeline;
    uint32_t position = claim->position;
    if (location->tree.pools.count &&
        location->tree.nodes.items[timeline->entries.items[position].node].kind == METRIC_COMP)
        position = timeline_search(timeline, position, timeline_leave(timeline, position), claim->from);
    return timeline->entries.items[position].node;
}

static void claims_tally(const claim_array *claims, uint32_t index, const struct location *location,
                         struct tally *tally)
{
    const struct metric *metrics = tally->catalog->metrics.items;
    uint32_t instances = metrics[index].instances;
    bool outermost = instances != NONE && metrics[instances].parent == METRIC_WAITS;
    ARRAY(uint8_t) counted = {0}; /* A bit for each call. */
    array_of_zeros(&counted, location->timeline.entries.count / 8 + 1);
    array_each (claim, claims) {
        uint32_t node = claim_node(claim, location);
        tally_add_time(tally, index, node, (struct stretch){claim->from, claim->until});
        uint8_t bit = 1U << claim->position % 8;
        if (instances != NONE && !(counted.items[claim->position / 8] & bit)) {
            counted.items[claim->position / 8] |= bit;
            tally_add(tally, instances, node, 1);
            if (outermost)
                tally_add(tally, METRIC_WAITS, node, 1);
        }
    }
    array_free(&counted);
}

/* The built-in patterns' waits lie in different kinds of time, or are siblings, and so never overlap. */
static claim_array waits_take(claim_array *by_metric, const struct catalog *catalog)
{
    claim_array waits = {0};
    array_each (metric, &catalog->metrics) {
        claim_array *claims = &by_metric[metric - catalog->metrics.items];
        if (metric->delay != NONE && claims->count) {
            if (catalog->modules.items[metric->module].origin)
                claims_mask(claims, &waits, KEEP_OUTSIDE);
            array_move(&waits, claims);
            array_sort(&waits, claim_before, NULL);
        }
        array_free(claims);
    }
    array_trim(&waits);
    return waits;
}

static bool charge_before(const void *first, const void *second, G_GNUC_UNUSED const void *context)
{
    const struct sample_charge *a = first, *b = second;
    return id_pair(a->sample, a->metric) < id_pair(b->sample, b->metric);
}

/* A sample's charges that count form a chain down from the computation, in the order of the catalog. */
static void sample_charges_settle(struct location *location, struct tally *tally)
{
    array_sort(&location->sample_charges, charge_before, NULL);
    struct sample_charge last = {NONE, NONE};
    size_t kept = 0;
    array_each (charge, &location->sample_charges) {
        if (tally->catalog->metrics.items[charge->metric].parent !=
            (charge->sample == last.sample ? last.metric : METRIC_COMP))
            continue;
        const struct sample *sample = &location->samples.items[charge->sample];
        tally_seek_call(tally, location, sample->position);
        tally_add(tally, charge->metric, sample->node, sample->weight);
        location->sample_charges.items[kept++] = last = *charge;
    }
    location->sample_charges.count = kept;
}

claim_array settle_claims(struct location *location, parcel_array *parcels, struct tally *tally)
{
    const struct catalog *catalog = tally->catalog;
    g_autofree claim_array *by_metric = g_new0(claim_array, catalog->metrics.count);
    array_each (parcel, parcels) {
        parcel_each (const struct claim, claim, parcel) {
            uint32_t node = location->timeline.entries.items[claim->position].node;
            uint32_t parent = catalog->metrics.items[claim->metric].parent;
            if (claim->from == CLAIM_AMOUNT)
                tally_add_upwards(tally, claim->metric, tally_seek_call(tally, location, claim->position),
                                  claim->until);
            else if (claim->from == CLAIM_SAMPLE)
                *array_push(&location->sample_charges) = (struct sample_charge){claim->until, claim->metric};
            else if (parent >= TIME_KIND_COUNT || parent == location->tree.nodes.items[node].kind)
                append_own_time(&by_metric[claim->metric], claim, location);
        }
        array_free(&parcel->bytes);
    }
    parcels_free(parcels);
    sample_charges_settle(location, tally);

    for (uint32_t metric = 0; metric < catalog->metrics.count; metric++) {
        if (by_metric[metric].count) {
            claims_confine(by_metric, metric, catalog);
            claims_tally(&by_metric[metric], metric, location, tally);
        }
    }
    return waits_take(by_metric, catalog);
}
