/* A build without Capstone finds no accesses. */
#include "recorder/finisher/binary/access.h"

bool accesses_can_be_found(void)
{
    return false;
}

struct access_finder *access_finder_new(const struct binary *binary G_GNUC_UNUSED)
{
    return NULL;
}

struct access access_find(struct access_finder *finder G_GNUC_UNUSED,
                          const uint64_t registers[JOURNAL_REGISTER_COUNT] G_GNUC_UNUSED, uint64_t bias G_GNUC_UNUSED)
{
    return (struct access){0};
}
