#include "analyzer/activity/activity.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

void activity_note_messages(struct activity *activity, const struct trace *trace, const struct catalog *catalog,
                            const claim_array *waits, const struct slicing *slicing, struct exchange *exchange)
{
}
void activity_depict(struct activity *activity, const struct evidence *evidence, const struct diagnosis *diagnosis,
                     const struct stretch *windows, size_t window_count, struct exchange *exchange)
{
}
void activity_free(struct activity *activity)
{
}
