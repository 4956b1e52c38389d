/* Finding an OTF2 archive. */
#pragma once

#include "analyzer/support/failure.h"

/* The anchor file that the user means by an anchor's name, its folder or the folder of its event files. */
char *archive_find_anchor(const char *input, GError **error);
