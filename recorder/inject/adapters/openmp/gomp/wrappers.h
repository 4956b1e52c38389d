/* The wrappers of libgomp's entry points. One serves all that differ only in the arguments that it passes on. */
#pragma once

#include "recorder/inject/adapters/openmp/event.h"
#include "recorder/inject/arch/stubs.h"
#include "recorder/inject/loader/redirect.h"
#include "recorder/inject/support/own_stack.h"

typedef void gomp_body(void *data);

/* A process may have several, as Python's wheels bring their own. */
struct gomp_library {
    int (*thread_number)(void);
    int (*team_size)(void);
    char unnamed_critical, atomic; /* their addresses stand for the library's two locks */
};

/* The context of a redirected function. */
struct gomp_entry {
    const struct gomp_library *library;
    enum omp_construct construct;
};

/* What the calling thread is running. */
extern THREAD_LOCAL struct gomp_thread {
    word team;     /* tells it from other teams that run at the same time; 0 outside all */
    uint64_t task; /* 0 for an implicit one */
} gomp_thread;

static inline const struct gomp_entry *gomp_entry_of(stub_argument stub)
{
    return redirect_of(stub)->context;
}

/* Calls the real function. Arguments that it does not take do no harm. */
#define GOMP_CALL(stub, ...) (((word(*)(word, ...))redirect_of(stub)->real)(__VA_ARGS__))

/* The entry's construct is the worksharing one that the region is combined with, or else OMP_PARALLEL. */
word gomp_parallel(word body, word data, word c, word d, word e, word f, MORE_PARAMETERS);
word gomp_parallel_reductions(word body, word data, word c, word d, stub_argument stub);
/* Before GCC 4.9, the program ran the master's part between two calls. */
void gomp_parallel_start(word body, word data, word c, word d, word e, word f, MORE_PARAMETERS);
void gomp_parallel_end(stub_argument stub);
void gomp_teams(word body, word data, word c, word d, word e, stub_argument stub);

redirect_prelude gomp_work_begin, gomp_work_end, gomp_doacross_wait;
/* A call that is the entry's construct from its start to its end. */
word gomp_wait(word argument, stub_argument stub);
word gomp_single_start(stub_argument stub);
word gomp_single_copy_start(stub_argument stub);

/* The construct tells which lock is meant, if the argument is none. */
void gomp_acquire(word lock, stub_argument stub);
void gomp_release(word lock, stub_argument stub);
void gomp_acquire_unnamed(stub_argument stub);
void gomp_release_unnamed(stub_argument stub);
word gomp_try(word lock, stub_argument stub);

void gomp_task(word body, word data, word copy, word size, word alignment, word may_defer, MORE_PARAMETERS);
void gomp_taskloop(word body, word data, word copy, word size, word alignment, word flags, MORE_PARAMETERS);
