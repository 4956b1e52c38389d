/*
 * Files of ours in someone else's process, which may close all descriptors or need them all. So none is kept open.
 * Functions return 0 or an errno, and must run on the recorder's own stack. They pass by the C library's functions,
 * which are cancellation points and which I/O profilers wrap.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/*
 * Creates a file and maps it. The disk sets the blocks aside first, so that a store cannot raise SIGBUS. ENODEV means
 * that the file is there, but its file system has no shared mappings.
 */
int file_create_mapped(const char *path, size_t size, void **mapping);
/* Also takes an exclusive flock, which lasts as long as the mapping. */
int file_create_locked(const char *path, size_t size, void **mapping);
int file_create_empty(const char *path);
int file_write(const char *path, const void *data, size_t size, uint64_t offset);
/* Then, with the same descriptor, replaces the header that announces the data. */
int file_write_with_header(const char *path, const void *data, size_t size, uint64_t offset, const void *header,
                           size_t header_size);
int file_read(const char *path, void *data, size_t size, uint64_t offset);
/* Reads the start of a file in /proc or /sys, and terminates it. Returns its length, which is 0 after an error. */
size_t file_read_text(const char *path, char *text, size_t capacity);
/* The same within descriptors_borrow, but with an errno. `length` may be NULL. */
int file_read_borrowed(const char *path, char *text, size_t capacity, size_t *length);

/*
 * Runs a function that opens descriptors and closes them again, and returns its errno. Where another thread could
 * notice them, or the program has used them all, it runs in a short-lived thread with a table of its own.
 */
int descriptors_borrow(int (*function)(void *), void *argument);
/* From now on, the program's threads may be at work while one of them is in the recorder. */
void descriptors_expect_threads(void);
