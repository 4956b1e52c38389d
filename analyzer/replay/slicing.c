#include "analyzer/replay/slicing.h"

struct slicing slicing_even(const struct trace *trace, uint32_t count)
{
    struct stretch run = trace_extent(trace);
    count = CLAMP(count, 1, MAX(run.until - run.from, 1));
    struct slicing slicing = {count, g_new(patan_time, count + 1)};
    for (uint32_t i = 0; i <= count; i++)
        slicing.bounds[i] = run.from + (patan_time)((__int128)(run.until - run.from) * i / count);
    return slicing;
}
