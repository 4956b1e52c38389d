/*
 * A file of ours in someone else's process. Functions return 0 or an errno. Opening, writing and closing are safe in a
 * signal handler: they pass by the C library's functions, which are cancellation points and which I/O profilers wrap.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct file {
    int fd;
    dev_t device;
    ino_t inode;
};

int file_create(struct file *file, const char *path);
int file_create_anonymous(struct file *file);
int file_reopen(struct file *file, const char *path);
/* Maps the first `size` bytes. The disk sets them aside first, so that a store to them cannot raise SIGBUS. */
int file_map(const struct file *file, size_t size, void **mapping);
int file_write(const struct file *file, const void *data, size_t size, uint64_t offset);
/* The program may have closed our descriptor and opened a file of its own under the same number. */
bool file_is_ours(const struct file *file);
void file_close(const struct file *file);
