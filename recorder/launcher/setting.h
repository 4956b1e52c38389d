/*
 * A change to the environment, as text that can travel to another host. "NAME=VALUE" sets a variable.
 * "NAME+=VALUE" adds an item to a list with colons, and keeps what the user has put there.
 */
#pragma once

/* Takes and returns a vector such as g_get_environ's. To apply a setting twice is to apply it once. */
char **setting_apply(char **environment, const char *setting);
