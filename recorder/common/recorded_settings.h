/* The environment variables that a trace may hold. Any other could be a secret. */
#pragma once

#include <stdbool.h>

/* For NAME or NAME=VALUE: whether it is one of OpenMP's, or binds ranks or threads. */
bool setting_is_recorded(const char *variable);
