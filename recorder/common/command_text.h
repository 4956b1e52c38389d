/* The user's command, as the archive gives it. */
#pragma once

/* One line for a shell, without the values of the environment variables that it sets. The caller frees it. */
char *command_text(char **words);
