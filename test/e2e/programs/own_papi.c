/* Counts its own page faults with PAPI, across MPI calls, and shuts PAPI down before the last of them. */
#include "scenario.h"

#include <papi.h>
#include <sys/mman.h>

enum { PAGES = 400, PAGE_SIZE = 4096 };

SCENARIO touching(void)
{
    MPI_Barrier(WORLD);
    volatile char *memory = mmap(NULL, (size_t)PAGES * PAGE_SIZE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t page = 0; page < PAGES; page++)
        memory[page * PAGE_SIZE] = 1;
    MPI_Barrier(WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    CHECK(PAPI_is_initialized() == PAPI_NOT_INITED && PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
    int set = PAPI_NULL;
    long long faults = 0;
    CHECK(PAPI_create_eventset(&set) == PAPI_OK && PAPI_add_named_event(set, "perf::PAGE-FAULTS") == PAPI_OK);
    CHECK(PAPI_start(set) == PAPI_OK);
    touching();
    CHECK(PAPI_stop(set, &faults) == PAPI_OK && faults >= PAGES && faults < 2LL * PAGES);
    PAPI_shutdown();
    touching();
    return MPI_Finalize();
}
