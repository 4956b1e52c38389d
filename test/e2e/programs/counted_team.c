/* Each thread of a team causes its own number of page faults, and the master causes more between two regions. */
#include <omp.h>
#include <stddef.h>
#include <sys/mman.h>

enum { PAGE_SIZE = 4096 };

static void touch(size_t pages)
{
    volatile char *memory = mmap(NULL, pages * PAGE_SIZE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, pages * PAGE_SIZE, MADV_NOHUGEPAGE);
    for (size_t page = 0; page < pages; page++)
        memory[page * PAGE_SIZE] = 1;
}

int main(void)
{
    /* The reading at this call keeps the faults of start-up apart from those of the first fork. */
    omp_lock_t lock;
    omp_init_lock(&lock);
    omp_set_lock(&lock);
    omp_unset_lock(&lock);
    for (int round = 0; round < 2; round++) {
#pragma omp parallel num_threads(2)
        {
            touch(1000 * (size_t)(1 + omp_get_thread_num()));
#pragma omp critical
            touch(300);
        }
        touch(5000);
    }
    return 0;
}
