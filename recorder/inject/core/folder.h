/* Where this process's journals go, and what they are called. */
#pragma once

#include "recorder/format/journal.h"

#include <limits.h>

enum { JOURNAL_PATH_MAX = PATH_MAX + 160 };

/* One of the process's files. */
struct journal_name {
    const char *suffix;
    bool is_numbered;
    uint32_t number;
    bool is_tail;
};

/* Reads the settings. Returns false if the process does not run under tracerec. */
bool folder_load(void);
/* Empty if it does not. */
const char *folder_path(void);
/* Creates a node's own folder if need be, and fixes the names. The time tells a program from one that it replaces. */
void folder_prepare(const struct journal_process *identity, uint64_t realtime_ns);
void folder_name_file(char path[JOURNAL_PATH_MAX], struct journal_name name);
void folder_delete_file(struct journal_name name);
/* Returns 0 or an errno. */
int folder_rename_file(struct journal_name old, struct journal_name new);
/* True for only one of the run's processes that ask with this word. It needs no descriptor. */
bool folder_claim(const char *word);
