/* What makes the command's processes record themselves, and how it reaches them on every host. */
#pragma once

#include "recorder/launcher/options.h"

/* The folder of the preloaded library. */
char *library_folder_find(GError **error);

/* Our environment, prepared for the command. */
char **environment_build(const struct options *options, const char *library_folder, const char *stem);

/* The command's words. Where hydra's -genv or -env would replace LD_PRELOAD, our library is added to the user's. */
char **command_keep_preload(const struct options *options, const char *library_folder);
