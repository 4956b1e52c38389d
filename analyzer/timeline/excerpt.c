#include "analyzer/timeline/excerpt.h"

#include "analyzer/support/sort.h"

static struct range range_new(size_t first, size_t end)
{
    return (struct range){first, MAX(first, end)};
}

struct excerpt timeline_excerpt(const struct timeline_source *source, uint32_t location, struct stretch stretch)
{
    const struct timeline *timeline = &source->trace->locations.items[location].timeline;
    const struct location_blame *blame = &source->blame->locations[location];
    const arrival_array *arrivals = &source->arrivals[location];
    if (stretch.from >= stretch.until)
        return (struct excerpt){0};

    size_t before = array_count_leading(item, &timeline->entries, item->time < stretch.from);
    size_t end = array_count_leading(item, &timeline->entries, item->time <= stretch.until);
    /* The entry before the stretch says where the location is at its start, unless another is right at the start. */
    bool is_inherited =
        before && before < timeline->entries.count && timeline->entries.items[before].time > stretch.from;
    struct excerpt excerpt = {.entries = range_new(before - is_inherited, end)};
    /* At a gap's edges, its stays have no length within the stretch. */
    const struct location *own = &source->trace->locations.items[location];
    struct range *entries = &excerpt.entries;
    while (entries->first < entries->end && location_gap_at(own, entries->end - 1) &&
           timeline->entries.items[entries->end - 1].time == stretch.until)
        entries->end--;
    while (entries->first + 1 < entries->end && location_gap_at(own, entries->first) &&
           timeline->entries.items[entries->first + 1].time == stretch.from)
        entries->first++;
    size_t first = array_count_leading(item, &blame->waits, item->until <= stretch.from);
    excerpt.waits = range_new(first, array_count_leading(item, &blame->waits, item->from < stretch.until));
    first = array_count_leading(item, arrivals, item->leave < before);
    excerpt.arrivals = range_new(first, array_count_leading(item, arrivals, item->leave < end));
    first = array_count_leading(item, &blame->critical, item->from >= stretch.until);
    excerpt.critical = range_new(first, array_count_leading(item, &blame->critical, item->until > stretch.from));
    const struct entry *all = timeline->entries.items;
    first = array_count_leading(item, &own->operations, all[item->leave].time <= stretch.from);
    excerpt.operations =
        range_new(first, array_count_leading(item, &own->operations, all[item->enter].time < stretch.until));
    return excerpt;
}

struct stretch stretch_take_kept(struct stretch *rest, const struct location *location)
{
    const struct entry *entries = location->timeline.entries.items;
    size_t next = array_count_leading(gap, &location->gaps, entries[gap->end].time <= rest->from);
    for (; next < location->gaps.count && entries[location->gaps.items[next].first].time <= rest->from; next++)
        rest->from = MIN(entries[location->gaps.items[next].end].time, rest->until);
    struct stretch kept = *rest;
    if (next < location->gaps.count)
        kept.until = MIN(kept.until, entries[location->gaps.items[next].first].time);
    rest->from = kept.until;
    return kept;
}

size_t stretches_unite(struct stretch *stretches, size_t count)
{
    sort_stable(stretches, count, a->from < b->from);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept && stretches[i].from <= stretches[kept - 1].until)
            stretches[kept - 1].until = MAX(stretches[kept - 1].until, stretches[i].until);
        else
            stretches[kept++] = stretches[i];
    }
    return kept;
}
