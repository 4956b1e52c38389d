/* A build without Capstone finds no loops. */
#include "recorder/finisher/binary/loops.h"

struct loop_finder *loop_finder_new(const struct binary *binary G_GNUC_UNUSED,
                                    struct source_index *sources G_GNUC_UNUSED, GHashTable *calls G_GNUC_UNUSED)
{
    return NULL;
}

void loop_finder_free(struct loop_finder *finder G_GNUC_UNUSED)
{
}

void loops_find(struct loop_finder *finder G_GNUC_UNUSED, uint64_t address G_GNUC_UNUSED, uint32_t depth G_GNUC_UNUSED,
                GArray *loops G_GNUC_UNUSED)
{
}
