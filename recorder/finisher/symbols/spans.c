#include "recorder/finisher/symbols/spans.h"
#include "common/search.h"

static int span_compare(const void *a, const void *b)
{
    const struct span *left = a, *right = b;
    return (left->start > right->start) - (left->start < right->start);
}

void spans_sort(GArray *spans)
{
    g_array_sort(spans, span_compare);
}

static struct span *spans_at(GArray *spans, size_t index)
{
    return (struct span *)(spans->data + index * g_array_get_element_size(spans));
}

void *spans_find(GArray *spans, uint64_t address)
{
    size_t low = count_leading(i, spans->len, spans_at(spans, i)->start <= address);
    return low > 0 && span_holds(*spans_at(spans, low - 1), address) ? spans_at(spans, low - 1) : NULL;
}
