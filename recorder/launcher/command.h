/* Runs the user's command with the recorder preloaded. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The shell's statuses for a command that cannot be run. */
enum { EXIT_NOT_EXECUTABLE = 126, EXIT_NOT_FOUND = 127 };

/* Reports a command that cannot be run, and returns one of the statuses above; otherwise 0. */
int command_check(const char *name);

/* Our environment, with what makes a process record itself into `journal`. */
char **command_environment(const char *journal, GError **error);

/* Returns the command's wait status. Signals that are sent to us meanwhile are passed on. */
int command_run(char **words, char **environment);

/* Ends this process the way the command ended. */
G_NORETURN void command_exit_alike(int wait_status);
