/* How much of the process's CPU time went to threads that are not recorded, whoever started them and however. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>
#include <sys/queue.h>
#include <time.h>

struct thread_time {
    LIST_ENTRY(thread_time) link;
    clockid_t clock;
};

/* In the main thread, at the start and in a forked child. */
void thread_times_reset(void);
/* For a recorded thread other than the main one. These two and the last must run on the recorder's own stack. */
void thread_time_open(struct thread_time *time);
void thread_time_close(struct thread_time *time);
/* At the end of a thread of the recorder's own. */
void thread_time_add_helper(void);
uint64_t thread_times_unrecorded_ns(void);
