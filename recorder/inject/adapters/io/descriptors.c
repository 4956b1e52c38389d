#include "recorder/inject/adapters/io/descriptors.h"

#include "recorder/format/io.h"
#include "recorder/inject/core/process.h"
#include "recorder/inject/core/space.h"
#include "recorder/inject/support/memory.h"
#include "recorder/inject/support/own_stack.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <otf2/OTF2_Events.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Higher descriptors are looked up at each use. */
enum { DESCRIPTORS_MAX = 16384, RECENT_FILES = 512, CHECKS_PER_MS = 4 };

/* Names are never dropped, and each file adds to a gap's sums, so they may take only this part of a budget. */
enum { BUDGET_DIVISOR = 32 };
#define FURTHER_FILES "(further files)"

#define FILE_UNKNOWN 0
#define FILE_IGNORED UINT32_MAX

/* A file's number, and what tells whether that still applies. Threads read and write the two as one. */
struct tagged_file {
    _Alignas(uint64_t) uint32_t file;
    uint32_t tag;
};

struct descriptor {
    _Atomic struct tagged_file known; /* the tag is a hash of the inode */
    _Atomic uint64_t check_due;
};

/* The kernel empties this in any child that has memory of its own, even if no fork handler runs. */
static struct table {
    /* So that opening a file again and again adds nothing to the process file. Slot and tag are a hash of its record.
     */
    _Atomic struct tagged_file recent[RECENT_FILES];
    _Atomic uint64_t name_bytes;
    _Atomic uint32_t further_files;
    struct descriptor descriptors[DESCRIPTORS_MAX];
} * table;

static pid_t owner;

void descriptors_load(void)
{
    owner = getpid();
    table = memory_map(sizeof *table);
    if (table)
        syscall(SYS_madvise, table, sizeof *table, MADV_WIPEONFORK);
}

void descriptors_leave_to_parent(void)
{
    owner = getpid();
    if (table)
        syscall(SYS_madvise, table, sizeof *table, MADV_DONTNEED);
}

bool descriptors_are_watched(void)
{
    return table && atomic_load_explicit(&process_recording, memory_order_relaxed) && !own_stack_is_in_use();
}

bool process_owns_descriptors(void)
{
    return getpid() == owner;
}

bool thread_is_main(void)
{
    return syscall(SYS_gettid) == owner;
}

/* ---- Names ---- */

bool path_is_ignored(const char *path)
{
    static const char *const starts[] = {
        "/proc/", "/sys/", "/etc/", "/usr/lib/", "/usr/lib64/", "/usr/share/zoneinfo/", "/usr/share/locale/",
        "/memfd:"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (strncmp(path, starts[i], strlen(starts[i])) == 0)
            return true;
    /* The last is how LLVM's OpenMP runtime looks for other copies of itself. */
    const char *suffix = strrchr(path, '.');
    return (suffix && (strcmp(suffix, ".py") == 0 || strcmp(suffix, ".pyc") == 0 || strcmp(suffix, ".pth") == 0)) ||
           strstr(path, "__pycache__/") || strstr(path, "/__KMP_REGISTERED_LIB_");
}

static uint64_t hash_add(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static struct journal_io_file file_describe(int flags)
{
    static const uint8_t modes[O_ACCMODE + 1] = {[O_RDONLY] = OTF2_IO_ACCESS_MODE_READ_ONLY,
                                                 [O_WRONLY] = OTF2_IO_ACCESS_MODE_WRITE_ONLY,
                                                 [O_RDWR] = OTF2_IO_ACCESS_MODE_READ_WRITE};
    OTF2_IoStatusFlag sync = (flags & O_SYNC) == O_SYNC ? OTF2_IO_STATUS_FLAG_SYNC : OTF2_IO_STATUS_FLAG_DATA_SYNC;
    return (struct journal_io_file){.head = {JOURNAL_IO_FILE, modes[flags & O_ACCMODE], 0},
                                    .creation_flags = (flags & O_CREAT ? OTF2_IO_CREATION_FLAG_CREATE : 0) |
                                                      (flags & O_TRUNC ? OTF2_IO_CREATION_FLAG_TRUNCATE : 0) |
                                                      (flags & O_EXCL ? OTF2_IO_CREATION_FLAG_EXCLUSIVE : 0),
                                    .status_flags = (flags & O_APPEND ? OTF2_IO_STATUS_FLAG_APPEND : 0) |
                                                    (flags & O_DIRECT ? OTF2_IO_STATUS_FLAG_AVOID_CACHING : 0) |
                                                    (flags & O_SYNC ? sync : 0)};
}

static uint32_t further_files_define(void)
{
    if (!table->further_files) {
        struct journal_io_file record = file_describe(O_RDWR);
        table->further_files = process_append(&record, sizeof record, FURTHER_FILES);
        PROCESS_SAY_UNSEEN_ONCE(
            "the names of the files outgrew their part of --budget, so access to later files counts "
            "only for its call path");
    }
    return table->further_files;
}

static uint32_t file_define(const char *path, int flags)
{
    uint64_t hash = hash_add(0, flags);
    for (const char *c = path; *c; c++)
        hash = hash_add(hash, (unsigned char)*c);
    _Atomic struct tagged_file *slot = &table->recent[hash % RECENT_FILES];
    struct tagged_file recent = *slot;
    if (recent.file == FILE_UNKNOWN || recent.tag != hash >> 32) {
        struct journal_io_file record = file_describe(flags);
        size_t size = sizeof record + strlen(path);
        if (atomic_fetch_add(&table->name_bytes, size) + size > space_budget() / BUDGET_DIVISOR)
            return further_files_define();
        recent = (struct tagged_file){process_append(&record, sizeof record, path), hash >> 32};
        *slot = recent;
    }
    return recent.file;
}

struct naming {
    int descriptor;
    int flags;
    uint32_t file;
};

static void descriptor_name(void *data)
{
    static const char deleted[] = " (deleted)";
    struct naming *naming = data;
    char link[48], path[PATH_MAX];
    snprintf(link, sizeof link, "/proc/thread-self/fd/%d", naming->descriptor);
    ssize_t length = syscall(SYS_readlinkat, AT_FDCWD, link, path, sizeof path - 1);
    if (length > 0)
        path[length] = '\0';
    else
        length = snprintf(path, sizeof path, "[descriptor %d]", naming->descriptor);
    if ((size_t)length > strlen(deleted) && strcmp(path + length - strlen(deleted), deleted) == 0)
        path[length - strlen(deleted)] = '\0';
    int flags = (int)syscall(SYS_fcntl, naming->descriptor, F_GETFL) | naming->flags;
    naming->file = path_is_ignored(path) ? FILE_IGNORED : file_define(path, flags);
}

/* ---- The table ---- */

/* On NFS and Lustre a plain fstat writes back the file's data or asks a server, so it is only for Linux before 4.11. */
static bool descriptor_is_regular(int descriptor, uint32_t *tag)
{
    int saved_errno = errno;
    union {
        struct statx cached;
        struct stat plain;
    } status;
    mode_t mode = 0;
    *tag = 0;
    if (syscall(SYS_statx, descriptor, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO, &status) == 0) {
        mode = status.cached.stx_mode;
        *tag = hash_add(hash_add(status.cached.stx_ino, status.cached.stx_dev_major), status.cached.stx_dev_minor);
    } else if (syscall(SYS_fstat, descriptor, &status) == 0) {
        mode = status.plain.st_mode;
        *tag = hash_add(hash_add(status.plain.st_ino, 0), status.plain.st_dev);
    }
    errno = saved_errno;
    return S_ISREG(mode);
}

static struct descriptor *descriptor_find(int descriptor)
{
    return table && (unsigned)descriptor < DESCRIPTORS_MAX ? &table->descriptors[descriptor] : NULL;
}

static void descriptor_store(int descriptor, struct tagged_file known)
{
    struct descriptor *entry = descriptor_find(descriptor);
    if (entry) {
        atomic_store_explicit(&entry->known, known, memory_order_relaxed);
        atomic_store_explicit(&entry->check_due, clock_read(process_clock) + process_ticks_per_ms / CHECKS_PER_MS,
                              memory_order_relaxed);
    }
}

static __attribute__((noinline)) uint32_t descriptor_check(int descriptor, struct tagged_file known, int flags)
{
    if (descriptor < 0 || !process_owns_descriptors())
        return 0;
    uint32_t tag;
    struct naming naming = {descriptor, flags, known.file};
    if (!descriptor_is_regular(descriptor, &tag))
        naming.file = FILE_IGNORED;
    else if (known.file == FILE_UNKNOWN || known.tag != tag)
        own_stack_run(descriptor_name, &naming);
    descriptor_store(descriptor, (struct tagged_file){naming.file, tag});
    return naming.file == FILE_IGNORED ? 0 : naming.file;
}

uint32_t descriptor_file(int descriptor)
{
    if (!descriptors_are_watched())
        return 0;
    struct descriptor *entry = descriptor_find(descriptor);
    struct tagged_file known = {0};
    if (entry)
        known = atomic_load_explicit(&entry->known, memory_order_relaxed);
    if (known.file == FILE_UNKNOWN ||
        clock_read(process_clock) >= atomic_load_explicit(&entry->check_due, memory_order_relaxed))
        return descriptor_check(descriptor, known, 0);
    return known.file == FILE_IGNORED ? 0 : known.file;
}

uint32_t descriptor_known_file(int descriptor)
{
    struct descriptor *entry = descriptor_find(descriptor);
    if (!entry)
        return descriptor_file(descriptor);
    struct tagged_file known = atomic_load_explicit(&entry->known, memory_order_relaxed);
    return known.file == FILE_UNKNOWN || known.file == FILE_IGNORED ? 0 : descriptor_file(descriptor);
}

uint32_t descriptor_admit(int descriptor, int flags)
{
    return descriptor_check(descriptor, (struct tagged_file){0}, flags & (O_CREAT | O_TRUNC | O_EXCL));
}

/* Without a tag it is looked up after all, if it is still in use at its first check. */
void descriptor_ignore(int descriptor)
{
    descriptor_store(descriptor, (struct tagged_file){FILE_IGNORED, 0});
}

int descriptor_forget(int descriptor)
{
    struct descriptor *entry = descriptor_find(descriptor);
    if (entry)
        atomic_store_explicit(&entry->known, (struct tagged_file){0}, memory_order_relaxed);
    return descriptor;
}
