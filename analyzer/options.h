/* patan's command line. */
#pragma once

#include "analyzer/read/timeline.h"
#include "analyzer/support/failure.h"

struct options {
    GStrv inputs, outputs, modules, limits; /* NULL if there are none. */
    char *region;
    int threads, slices;
    ARRAY(struct stretch) windows;
    gboolean keep_clocks, diff, list_patterns, markdown, version;
};

/* Prints the help and exits if asked to. Free the options even if this fails. */
bool options_parse(struct options *options, int argc, char **argv, GError **error);
void options_free(struct options *options);
