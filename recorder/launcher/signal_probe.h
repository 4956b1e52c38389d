/*
 * A signal for our whole process group, such as Ctrl-C's, has reached the command already, and mpirun takes a second
 * SIGINT for "exit at once". A signal does not say for whom it was meant, so an idle member of the group stands by.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct signal_probe {
    pid_t pid;
    int end_pipe; /* it exits when this is closed */
};

struct signal_probe signal_probe_start(void);
/* Ends it, and returns the signal that had killed it, or 0. */
int signal_probe_end(struct signal_probe probe);
