/* tracerec's command line. */
#pragma once

#include "recorder/finisher/finish.h"

struct options {
    char *output;
    char *finish;
    char *collect;
    char *snapshot;
    char *journal_dir;
    char *counters;    /* with commas between them, or NULL */
    uint64_t max_size; /* 0 for none */
    uint64_t budget;   /* likewise */
    char *filter;      /* the file's name, or NULL */
    GBytes *filter_contents;
    unsigned sample_hz;
    unsigned data_threshold;
    unsigned throttle_calls; /* 0 for no throttling */
    unsigned throttle_us;
    gboolean data;
    gboolean no_finish;
    gboolean no_pthreads;
    gboolean no_io;
    gboolean version;
    struct archive_options archive;
    char **command; /* points into argv */
};

/* Call it once. What it allocates lasts as long as the process. */
bool options_parse(struct options *options, int argc, char **argv, GError **error);
