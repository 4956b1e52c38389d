/* The call tree of one thread's samples, as far as it has been journalled. Safe in a signal handler. */
#pragma once

#include "recorder/inject/sample/sample_file.h"
#include "recorder/inject/sample/walk.h"

enum { PATH_NODE_BITS = 14 };

struct path_node {
    uintptr_t address;
    uint32_t caller;
    uint32_t number; /* 0 in a free slot */
};

/* All zeros is an empty tree. When it fills, it starts afresh, and the finisher merges what is journalled twice. */
struct paths {
    uint32_t module_count; /* in the file, as is the next */
    uint32_t frame_count;
    unsigned node_count;
    struct path_node nodes[1 << PATH_NODE_BITS];
    union {
        struct journal_module record;
        char room[sizeof(struct journal_module) + 2 * (size_t)PATH_MAX];
    } module;
};

void paths_forget(struct paths *paths);
/* Journals the module, unless that is done. */
uint32_t paths_number_module(struct paths *paths, struct walk_module *module, struct sample_file *file);
/* Journals the walk's new frames and modules. Returns the innermost frame's number, or 0 if there is none. */
uint32_t path_define(struct paths *paths, const struct walk *walk, struct sample_file *file);
