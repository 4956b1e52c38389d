#include "analyzer/findings/memory_use.h"

/* All ranks' bins together, so that the cube of a large run stays small. */
enum { BINS_IN_ALL = 1 << 16, BINS_MIN = 8 };

/* Growth is judged in equal parts of a process's life, without its start, where it sets up, and its end. */
enum { GROWTH_PARTS = 6, GROWTH_FROM_PERCENT = 20, GROWTH_UNTIL_PERCENT = 95 };
enum { GROWTH_MIN_BYTES = 20 * 1000 * 1000, GROWTH_MIN_PERCENT = 10 };

static void bins_fill(struct process_memory *memory, const struct location *location, patan_time start,
                      patan_time interval, uint32_t count)
{
    int64_t level = 0;
    array_each (reading, &location->memory) {
        uint32_t bin = CLAMP((reading->time - start) / interval, 0, count - 1);
        for (; memory->bin_count < bin; memory->bin_count++)
            memory->bins[memory->bin_count] = level;
        memory->bin_count = MAX(memory->bin_count, bin + 1);
        level = reading->bytes[MEMORY_RESIDENT];
        memory->bins[bin] = MAX(memory->bins[bin], level);
        memory->peak_private = MAX(memory->peak_private, reading->bytes[MEMORY_PRIVATE]);
    }
    /* Nothing is recorded while nothing changes. */
    patan_time end = location->facts.extent.until;
    for (; memory->bin_count < count && start + memory->bin_count * interval < end; memory->bin_count++)
        memory->bins[memory->bin_count] = level;
}

/* The lowest reading in a stretch, or without any the one before. What is soon freed again leaves it unchanged. */
static const struct memory_reading *lowest_reading(const struct location *location, struct stretch stretch)
{
    const struct memory_reading *lowest = location->memory.items;
    array_each (reading, &location->memory)
        if (reading->time < stretch.until &&
            (lowest->time < stretch.from || reading->bytes[MEMORY_PRIVATE] < lowest->bytes[MEMORY_PRIVATE]))
            lowest = reading;
    return lowest;
}

static struct memory_growth growth_find(const struct location *location)
{
    patan_time start = location->memory.items[0].time, life = array_last(&location->memory)->time - start;
    patan_time from = start + life / 100 * GROWTH_FROM_PERCENT;
    patan_time part = life / 100 * (GROWTH_UNTIL_PERCENT - GROWTH_FROM_PERCENT) / GROWTH_PARTS;
    const struct memory_reading *lows[GROWTH_PARTS];
    for (int i = 0; i < GROWTH_PARTS; i++)
        lows[i] = lowest_reading(location, (struct stretch){from + i * part, from + (i + 1) * part});

    const struct memory_reading *first = lows[0], *last = lows[GROWTH_PARTS - 1];
    int64_t rise = last->bytes[MEMORY_PRIVATE] - first->bytes[MEMORY_PRIVATE];
    bool grows = life >= PATAN_SECOND && rise >= GROWTH_MIN_BYTES &&
                 rise >= first->bytes[MEMORY_PRIVATE] / 100 * GROWTH_MIN_PERCENT;
    /* Filling an array raises the private memory too, but comes to an end. By the second part it was allocated. */
    grows &= last->bytes[MEMORY_ALLOCATED] - lows[1]->bytes[MEMORY_ALLOCATED] >=
             (last->bytes[MEMORY_PRIVATE] - lows[1]->bytes[MEMORY_PRIVATE]) / 2;
    for (int i = 1; i < GROWTH_PARTS; i++)
        grows &= lows[i]->bytes[MEMORY_PRIVATE] - lows[i - 1]->bytes[MEMORY_PRIVATE] >= rise / (GROWTH_PARTS - 1) / 4;
    if (!grows || last->time <= first->time)
        return (struct memory_growth){0};
    return (struct memory_growth){{first->time, last->time}, first->bytes[MEMORY_PRIVATE], last->bytes[MEMORY_PRIVATE]};
}

void memory_use_measure(struct memory_use *use, const struct trace *trace, const struct exchange *exchange)
{
    uint32_t count = CLAMP(BINS_IN_ALL / trace->processes.count, BINS_MIN, MEMORY_BINS_MAX);
    struct stretch run = trace_extent(trace);
    *use = (struct memory_use){.interval = MAX(run.until - run.from, 0) / count + 1};
    for (uint32_t rank = 0; rank < trace->processes.count; rank++) {
        const struct location *location = process_location(trace, rank, 0);
        if (!location->memory.count)
            continue;
        *array_push(&use->processes) = (struct process_memory){.rank = rank, .growth = growth_find(location)};
        bins_fill(array_last(&use->processes), location, run.from, use->interval, count);
    }
    network_gather(exchange->network, &use->processes);
}
