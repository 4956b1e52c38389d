/* A build without Capstone finds no accesses. */
#include "recorder/finisher/binary/access.h"

const char *accesses_find_obstacle(void)
{
    return "needs a tracerec that was built with Capstone";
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
