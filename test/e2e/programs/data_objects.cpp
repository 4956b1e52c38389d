/* Counts in one kind of C++ object after another. */
#include "cpu_time.h"

#include <cstdlib>
#include <vector>

namespace mesh
{
long cells[8];
}

static __attribute__((noinline)) void count_up(volatile long *count)
{
    FOR_CPU_SECONDS (0.125)
        for (int i = 0; i < 200000; i++)
            *count = *count + 1;
}

static __attribute__((noinline)) long *checked_malloc(std::size_t size)
{
    long *block = static_cast<long *>(std::calloc(1, size));
    if (!block)
        std::abort();
    return block;
}

int main()
{
    /* These use up what is allowed for small blocks, but for the first few of each other place. */
    for (int i = 0; i < 100000; i++) {
        long *volatile brief = new long;
        delete brief;
    }
    std::vector<long> values(4);                                                 /* by vector */
    long *array = new long[4]();                                                 /* by new */
    long *wrapped = checked_malloc(32);                                          /* by wrapper */
    long *grown = static_cast<long *>(std::realloc(checked_malloc(8), 1 << 20)); /* by realloc */
    long *aligned = static_cast<long *>(aligned_alloc(64, 64));                  /* by aligned_alloc */
    grown[1] = aligned[1] = 0;
    for (long *counts : {mesh::cells, values.data(), array, wrapped, grown, aligned})
        count_up(&counts[1]);
    delete[] array;
    std::free(wrapped);
    std::free(grown);
    std::free(aligned);
}
