/* Files whose names end with ".gz". */
#pragma once

#include <glib.h>
#include <stdio.h>

/* A stream that compresses into `file`, which stays open when this one is closed. */
FILE *gzip_open(FILE *file);

/* The whole content of a file, whether or not it is compressed. */
GString *gzip_read(const char *path, GError **error);
