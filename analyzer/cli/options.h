/* patan's command line. */
#pragma once

#include "analyzer/exchange/network.h"
#include "analyzer/model/timeline.h"

struct options {
    const struct network *network;
    GStrv inputs, outputs, modules, limits, changes; /* NULL if there are none. */
    char *region;
    int threads, slices;
    size_t memory; /* For this worker. */
    ARRAY(struct stretch) windows;
    struct stretch during; /* Empty if it is not given. */
    gboolean keep_clocks, no_sources, diff, scaling, strong, weak, list_patterns, markdown, version;
};

/* Prints the help and exits if asked to. Free the options even if this fails. */
bool options_parse(struct options *options, const struct network *network, int argc, char **argv, GError **error);
void options_free(struct options *options);
