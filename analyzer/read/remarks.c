#include "analyzer/read/read.h"

#include "analyzer/support/failure.h"
#include "analyzer/support/text.h"

enum { MOST_WARNINGS = 10 };

struct warning {
    const char *text;
    ARRAY(uint32_t) ranks;
};

/* Equal strings of an archive have equal pointers. */
void remarks_gather(struct trace *trace, const struct network *network, GPtrArray *warnings)
{
    ARRAY(struct warning) distinct = {0};
    struct id_map index_by_text = {0}, listed = {0};
    ARRAY(struct remark) remarks = {0};
    array_each (location, &trace->locations)
        array_move(&remarks, &location->remarks);
    network_gather(network, &remarks);
    array_each (remark, &remarks) {
        const char *text = trace->names.items[remark->text];
        if (!remark->is_warning) {
            if (id_map_put(&listed, (uintptr_t)text, 0) == NONE)
                *array_push(&trace->throttled) = text;
            continue;
        }
        struct warning *warning = array_find_or_add(&distinct, &index_by_text, (uintptr_t)text, .text = text);
        *array_push(&warning->ranks) = remark->rank;
    }
    array_free(&remarks);
    array_each (warning, &distinct) {
        g_autofree char *where = text_ranks(warning->ranks.items, warning->ranks.count);
        if (warning - distinct.items < MOST_WARNINGS)
            warn(warnings, "%s (%s)", warning->text, where);
        array_free(&warning->ranks);
    }
    if (distinct.count > MOST_WARNINGS)
        warn(warnings, "the recorder left %zu more such warnings", distinct.count - MOST_WARNINGS);
    array_free(&distinct);
    id_map_free(&index_by_text);
    id_map_free(&listed);
}
