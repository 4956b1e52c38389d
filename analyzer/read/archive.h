/* Finding and opening an OTF2 archive. */
#pragma once

#include <otf2/otf2.h>

#include "analyzer/support/failure.h"

/* The anchor file that the user means by an anchor's name, its folder or the folder of its event files. */
char *archive_find_anchor(const char *input, GError **error);

/* A reader for one thread. */
OTF2_Reader *archive_open(const char *anchor, GError **error);

/* What libotf2 complained about first since this thread last asked. It prints nothing itself. */
const char *archive_take_complaint(void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OTF2_Reader, OTF2_Reader_Close)
