/*
 * Threads that fight over a cache line. A sample counts if other threads were seen on its line shortly before it and
 * shortly after it as well, which a line that is merely handed over never shows.
 */
#include <patan/pattern.h>

enum { FALSE_SHARING, TRUE_SHARING };

static const patan_metric metrics[] = {
    [FALSE_SHARING] =
        {
            .id = "false_sharing",
            .remedy = "data_layout",
            .parent = "comp",
            .unit = PATAN_SECONDS,
            .name = "False sharing",
            .meaning =
                "Time at accesses to a cache line on which threads touch different bytes in the same period, while "
                "at least one of them writes. It needs tracerec --data.",
            .advice =
                "Give each thread a cache line of its own: pad or align the elements to 64 bytes, or work on a private "
                "copy and combine the copies at the end.",
            .diagram = "thread 0  ##w##w##w##   byte 0\n"
                       "thread 1  #w##w##w###   byte 8 of the same line\n",
        },
    [TRUE_SHARING] =
        {
            .id = "true_sharing",
            .remedy = "data_layout",
            .parent = "comp",
            .unit = PATAN_SECONDS,
            .name = "True sharing",
            .meaning =
                "Time at accesses to bytes that other threads touch in the same period, while at least one of them "
                "writes. It needs tracerec --data.",
            .advice =
                "Update it less often: let each thread keep its own value, as a reduction clause does, and combine the "
                "values at the end.",
            .diagram = "thread 0  ##w##w##w##   byte 0\n"
                       "thread 1  #w##w##w###   byte 0\n",
        },
};

#define SHORTEST_PERIOD (20 * PATAN_MILLISECOND)
enum { SAMPLES_PER_PERIOD = 5, MOST_NEIGHBOURS = 256 };

/* Each is also a bit in a set. */
enum conflict { OTHER_BYTES = 1 << FALSE_SHARING, SAME_BYTES = 1 << TRUE_SHARING };

static unsigned conflicts_find(patan_context *context, const patan_sample *sample, int direction)
{
    const patan_access *own = sample->access;
    patan_time period =
        SAMPLES_PER_PERIOD * sample->weight > SHORTEST_PERIOD ? SAMPLES_PER_PERIOD * sample->weight : SHORTEST_PERIOD;
    unsigned found = 0;
    for (int step = 1; step <= MOST_NEIGHBOURS; step++) {
        const patan_access *other = patan_access_on_line(context, sample, direction * step);
        if (!other || direction * (other->time - own->time) > period)
            break;
        if (other->location == own->location || !(own->writes || other->writes))
            continue;
        bool overlaps = own->address < other->address + other->width && other->address < own->address + own->width;
        found |= overlaps ? SAME_BYTES : OTHER_BYTES;
    }
    return found;
}

static void on_access(patan_context *context, const patan_sample *sample)
{
    unsigned lasting = conflicts_find(context, sample, -1) & conflicts_find(context, sample, 1);
    if (lasting)
        patan_charge_sample(context, lasting & SAME_BYTES ? TRUE_SHARING : FALSE_SHARING, sample);
}

PATAN_MODULE(metrics, .access = on_access);
