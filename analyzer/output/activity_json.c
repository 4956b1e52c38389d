#include "analyzer/output/activity_json.h"

json_t *activity_json(G_GNUC_UNUSED const struct analysis *analysis)
{
    return json_object();
}
