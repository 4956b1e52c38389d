/*
 * Blocks take a power of two of the file's offsets, which cost nothing. Only their true size takes disk space, and that
 * is claimed before the block is used: writing to a hole on a full disk would raise SIGBUS.
 */
#include "analyzer/support/spill.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "analyzer/support/eviction.h"
#include "analyzer/support/memory.h"
#include "analyzer/support/output_file.h"
#include "analyzer/support/text.h"

/* Blocks smaller than a slab are cut from one. */
enum { SMALLEST_ORDER = 4, SLAB_ORDER = 18, SLAB_SIZE = 1 << SLAB_ORDER, ORDER_COUNT = 64 };

/* Smaller blocks keep their disk space for their next use, as giving it back may wait for the device. */
enum { LEAST_RETURNED = 32 << 20 };

#define LARGEST_FILE ((size_t)1 << 43)

static struct {
    GMutex lock;
    const char *folder;
    int file;
    char *_Atomic start;
    size_t size, used;
    struct {
        GPtrArray *free_blocks;
        char *uncut, *slab_end;
    } orders[ORDER_COUNT];
} spill;

static _Noreturn void spill_fail(int cause)
{
    /* Of several threads, only the first speaks. */
    flockfile(stderr);
    fprintf(stderr,
            "patan: the analysis outgrows its memory, and cannot keep a temporary file in %s: %s; set TMPDIR to a "
            "folder with room, or raise --memory\n",
            text_printable(spill.folder), g_strerror(cause));
    output_abandon();
    _exit(EXIT_FAILURE);
}

static bool folder_is_memory(const char *folder)
{
    struct statfs system;
    return statfs(folder, &system) == 0 && (system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC);
}

static const char *folder_choose(void)
{
    const char *folder = g_getenv("TMPDIR");
    if (!folder || !*folder)
        folder = folder_is_memory("/tmp") && access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
    if (folder_is_memory(folder)) {
        g_autofree char *name = text_printable(folder);
        fprintf(stderr, "patan: warning: temporary files in %s take memory too; set TMPDIR to a folder on a disk\n",
                name);
    }
    return folder;
}

static void spill_open(size_t resident_limit)
{
    spill.folder = folder_choose();
    g_autofree char *path = g_build_filename(spill.folder, "patan-XXXXXX", NULL);
    spill.file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (spill.file < 0 || unlink(path) != 0)
        spill_fail(errno);
    /* Past `ulimit -f`, the file should fail to grow as on a full disk. */
    signal(SIGXFSZ, SIG_IGN);

    struct rlimit addresses;
    getrlimit(RLIMIT_AS, &addresses);
    spill.size = MIN(LARGEST_FILE, addresses.rlim_cur / 2);
    char *start;
    while ((start = mmap(NULL, spill.size, PROT_READ | PROT_WRITE, MAP_SHARED, spill.file, 0)) == MAP_FAILED)
        if ((spill.size /= 2) < SLAB_SIZE)
            spill_fail(errno);
    madvise(start, spill.size, MADV_DONTDUMP);
    eviction_start(spill.file, start, spill.size, resident_limit);
    spill.start = start;
}

static unsigned order_of(size_t size)
{
    return MAX(SMALLEST_ORDER, g_bit_storage(size - 1));
}

static void disk_reserve(const char *block, size_t size)
{
    /* Whole slabs, since the kernel may make several pages writable at once. */
    int cause;
    do
        cause = posix_fallocate(spill.file, block - spill.start, (size + SLAB_SIZE - 1) / SLAB_SIZE * SLAB_SIZE);
    while (cause == EINTR);
    if (cause)
        spill_fail(cause);
}

static char *offsets_take(size_t size)
{
    if (size > spill.size - spill.used)
        memory_exhausted(size);
    spill.used += size;
    return spill.start + spill.used - size;
}

static char *block_take(unsigned order)
{
    __auto_type stock = &spill.orders[order];
    size_t size = (size_t)1 << order;
    if (stock->free_blocks && stock->free_blocks->len)
        return g_ptr_array_steal_index_fast(stock->free_blocks, stock->free_blocks->len - 1);
    if (order >= SLAB_ORDER)
        return offsets_take(size);
    if (stock->uncut == stock->slab_end) {
        stock->uncut = offsets_take(SLAB_SIZE);
        stock->slab_end = stock->uncut + SLAB_SIZE;
        disk_reserve(stock->uncut, SLAB_SIZE);
    }
    stock->uncut += size;
    return stock->uncut - size;
}

void *spill_allocate(size_t size, size_t resident_limit)
{
    if (size > LARGEST_FILE)
        memory_exhausted(size);
    g_mutex_lock(&spill.lock);
    if (!spill.start)
        spill_open(resident_limit);
    char *block = block_take(order_of(size));
    g_mutex_unlock(&spill.lock);
    if (order_of(size) >= SLAB_ORDER)
        disk_reserve(block, size);
    return block;
}

bool spill_holds(const void *block)
{
    const char *start = spill.start;
    return start && (uintptr_t)block - (uintptr_t)start < spill.size;
}

bool spill_resize(void *block, size_t old_size, size_t size)
{
    if (order_of(size) != order_of(old_size))
        return false;
    if (order_of(size) >= SLAB_ORDER && size > old_size)
        disk_reserve(block, size);
    return true;
}

void spill_free(void *block, size_t size)
{
    unsigned order = order_of(size);
    /* This also spares the kernel writing the contents. Where it fails, the space waits for the block's next use. */
    if (size >= LEAST_RETURNED)
        fallocate(spill.file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (char *)block - spill.start,
                  (off_t)1 << order);
    g_mutex_lock(&spill.lock);
    GPtrArray **free_blocks = &spill.orders[order].free_blocks;
    g_ptr_array_add(*free_blocks ?: (*free_blocks = g_ptr_array_new()), block);
    g_mutex_unlock(&spill.lock);
}
