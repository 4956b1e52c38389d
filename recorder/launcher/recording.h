#pragma once

#include "recorder/launcher/options.h"

/* Runs and records the command, and exits as it did. Returns an exit status only if the command was not started. */
int recording_run(const struct options *options, const char *stem);
