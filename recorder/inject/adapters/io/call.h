/*
 * What all intercepted file functions share. Nothing here changes errno or is a cancellation point. No state outlives a
 * wrapper's frame, so a thread may be cancelled in the real function, or jump out of it.
 */
#pragma once

#include "recorder/format/io.h"
#include "recorder/inject/adapters/io/descriptors.h"
#include "recorder/inject/adapters/io/real.h"
#include "recorder/inject/core/polls.h"

#include <otf2/OTF2_Definitions.h>
#include <sys/types.h>

/* A call as its wrapper sees it. */
struct io_call {
    const struct region *region;
    void *const *frame;
    bool is_stdio;
    bool has_ignored_path;
    struct journal *journal; /* NULL unless it is being recorded */
    struct poll poll;
    struct journal_io *record; /* its last */
};

/* Declares `call` in a wrapper. */
#define IO_CALL(name, role, stdio)                                                           \
    static const struct region region = {name, OTF2_PARADIGM_NONE, OTF2_REGION_ROLE_##role}; \
    struct io_call call;                                                                     \
    io_call_init(&call, &region, __builtin_frame_address(0), stdio)

static inline void io_call_init(struct io_call *call, const struct region *region, void *const *frame, bool is_stdio)
{
    call->region = region;
    call->frame = frame;
    call->is_stdio = is_stdio;
    call->has_ignored_path = false;
    call->journal = NULL;
}

/*
 * Defines the wrapper of a function. Depending on _FILE_OFFSET_BITS and _FORTIFY_SOURCE the C library's headers rename
 * or define many of them, so it has another name in C.
 */
#define WRAPPER(type, name, parameters)                     \
    EXPORTED type wrapper_##name parameters __asm__(#name); \
    type wrapper_##name parameters

/* A call on a descriptor whose file is known. `file` may be 0. */
void io_enter(struct io_call *call, enum journal_io_operation operation, int descriptor, uint32_t file);
/* `result` is a number of bytes, or negative. Returns it. */
ssize_t io_return(struct io_call *call, ssize_t result);

/* A call that reads one descriptor and writes another. It ends with io_return. */
void io_enter_copy(struct io_call *call, int from, int to);
/* This too. The descriptor is forgotten. */
void io_enter_close(struct io_call *call, int descriptor);

/* A call that has only a path, which may be NULL. It ends with io_return, or with the next if it opens a file. */
void io_enter_path(struct io_call *call, const char *path);
/* Returns the descriptor. The call is taken back if that is not a regular file's. */
int io_return_open(struct io_call *call, int descriptor, int flags);
