/* An OTF2 archive that is open for writing. Any failure in it is reported, and ends the process with EXIT_FAILURE. */
#pragma once

#include <otf2/otf2.h>

/* `longest_list` is the most members that a group or a mapping table will have. */
OTF2_Archive *archive_open(const char *folder, const char *name, uint64_t longest_list);
