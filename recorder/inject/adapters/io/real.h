/* The C library's file functions that ours hide. */
#pragma once

#include "recorder/inject/loader/next.h"

/* clang-format off */
#define REAL_FUNCTIONS(X)                                                                                        \
    X(open) X(open64) X(openat) X(openat64) X(creat) X(creat64) X(__open_2) X(__open64_2) X(__openat_2)          \
    X(__openat64_2) X(mkstemp) X(mkstemp64) X(mkostemp) X(mkostemp64) X(close)                                   \
    X(read) X(__read_chk) X(pread) X(pread64) X(__pread_chk) X(__pread64_chk) X(readv) X(preadv) X(preadv64)     \
    X(preadv2) X(preadv64v2) X(write) X(pwrite) X(pwrite64) X(writev) X(pwritev) X(pwritev64) X(pwritev2)        \
    X(pwritev64v2) X(sendfile) X(sendfile64) X(copy_file_range) X(fsync) X(fdatasync)                            \
    X(ftruncate) X(ftruncate64) X(fallocate) X(fallocate64) X(posix_fallocate) X(posix_fallocate64)              \
    X(unlink) X(remove) X(rename) X(dup) X(dup2) X(dup3) X(pipe) X(pipe2) X(socket) X(socketpair)                \
    X(fopen) X(fopen64) X(tmpfile) X(tmpfile64) X(freopen) X(freopen64)
/* clang-format on */

#define REAL_INDEX(name) REAL_##name,
enum real_function { REAL_FUNCTIONS(REAL_INDEX) REAL_COUNT };

extern void (*real_functions[REAL_COUNT])(void);

/* Looks up all at once, before the program has threads. */
void real_functions_bind(void);

/* Calls may come before any constructor. */
static inline void (*real_function_get(enum real_function index))(void)
{
    if (__builtin_expect(!real_functions[index], 0))
        real_functions_bind();
    return real_functions[index];
}

/* The real function has the type of its wrapper. */
#define REAL(name) ((__typeof__(wrapper_##name) *)real_function_get(REAL_##name))
