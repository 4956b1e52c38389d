#pragma once

/* Reads the settings, and finds the hooks that ours hide. It is needed also in a process that is not recorded. */
void hooks_load(void);
