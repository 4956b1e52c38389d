/* Runs the user's command as if we were not there. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The shell's statuses for a command that cannot be run. */
enum { EXIT_NOT_EXECUTABLE = 126, EXIT_NOT_FOUND = 127 };

struct command {
    char *program;
    char **words;
    char **environment;
    const char *journal; /* the folder in which to note when its processes were last seen */
    bool is_rank;        /* a launcher takes us for it */
};

/* Sets the program. If there is none that can be run, it reports that and returns a status from above; otherwise 0. */
int command_find_program(struct command *command, const char *name);

/* Returns the command's wait status. Signals that are sent to us alone meanwhile are passed on. */
int command_run(const struct command *command);

/* Ends this process the way the command ended. */
G_NORETURN void command_exit_alike(int wait_status);
