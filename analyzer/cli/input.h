/* What the user names: a trace, which is analysed, or the cube.json of an earlier analysis. */
#pragma once

#include "analyzer/analysis/analysis.h"
#include "analyzer/cli/options.h"
#include "analyzer/result/result.h"

struct input {
    const char *path;
    struct analysis analysis; /* All zero for a cube. */
    struct result result;
};

bool input_is_cube(const char *path);

/* Only the leader gets a result. Fails on all workers or on none. Free the input even if this fails. */
bool input_load(struct input *input, const char *path, struct catalog *catalog, const struct options *options,
                GError **error);
void input_free(struct input *input);
