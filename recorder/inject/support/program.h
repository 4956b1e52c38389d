#pragma once

#include <stdbool.h>

/*
 * Whether an executable is one that the user means to record, and not a launcher, a shell or a script's utility. Such
 * a program is journalled from its start. Any other is from its first intercepted call, if it makes one.
 */
bool program_is_subject(const char *path);
