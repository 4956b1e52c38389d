/*
 * `tracerec --agent SETTINGS PROGRAM...`: Open MPI starts each rank through this, on whatever host, after it has
 * applied the user's -x. It passes no environment to other hosts, and its own list of variables to pass on cannot be
 * used beside -x.
 */
#pragma once

#include <glib.h>

#define AGENT_OPTION "--agent"

/* Takes and returns an environment, in which Open MPI then applies the settings (see setting.h) to every rank. */
char **agent_install(char **environment, const GPtrArray *settings);

/* Takes the words after the option, two or more. Returns an exit status if the program cannot be run. */
int agent_main(char **words);
