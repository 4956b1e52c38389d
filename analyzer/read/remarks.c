#include "analyzer/read/remarks.h"

#include "analyzer/support/failure.h"
#include "analyzer/support/text.h"

enum { MOST_WARNINGS = 10 };

struct warning {
    const char *text;
    ARRAY(uint32_t) ranks;
};

/* Equal strings of an archive have equal pointers. */
void remarks_gather(struct trace *trace, GPtrArray *warnings)
{
    ARRAY(struct warning) distinct = {0};
    struct id_map index_by_text = {0}, listed = {0};
    array_each (location, &trace->locations) {
        array_each (remark, &location->remarks) {
            if (!remark->is_warning) {
                if (id_map_put(&listed, (uintptr_t)remark->text, 0) == NONE)
                    *array_push(&trace->throttled) = remark->text;
                continue;
            }
            if (id_map_get(&index_by_text, (uintptr_t)remark->text) == NONE) {
                id_map_put(&index_by_text, (uintptr_t)remark->text, distinct.count);
                *array_push(&distinct) = (struct warning){remark->text, {0}};
            }
            struct warning *warning = &distinct.items[id_map_get(&index_by_text, (uintptr_t)remark->text)];
            *array_push(&warning->ranks) = location->info.rank;
        }
        array_free(&location->remarks);
    }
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
