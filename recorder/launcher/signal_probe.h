/*
 * A signal for our whole process group, such as Ctrl-C's, has reached the command already, and mpirun takes a second
 * SIGINT for "exit at once". A signal does not say for whom it was meant, so an idle member of the group stands by.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct witness {
    pid_t pid;
    int leash; /* it exits when this is closed */
};

struct witness witness_start(void);
/* Ends it, and returns the signal that had killed it, or 0. */
int witness_dismiss(struct witness witness);
