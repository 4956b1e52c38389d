#include "recorder/inject/adapters/functions/filter_helper.h"

#include "recorder/format/functions.h"
#include "recorder/inject/core/file.h"
#include "recorder/inject/support/helper.h"
#include "recorder/inject/support/memory.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Copied at start-up, as the program may clear its environment. */
static char filter_path[PATH_MAX];

struct query {
    const char *module_path;
    int output;
    struct filter_result result;
};

void filter_helper_load(void)
{
    const char *filter = getenv(FILTER_VARIABLE);
    snprintf(filter_path, sizeof filter_path, "%s", filter ? filter : "");
}

bool filter_is_set(void)
{
    return filter_path[0] != '\0';
}

static int query_run(void *data)
{
    struct query *query = data;
    query->output = memfd_create("tracerec", MFD_CLOEXEC);
    if (query->output < 0)
        return errno;
    bool has_run = helper_execute(FILTER_HELPER_OPTION, filter_path, query->module_path, query->output);
    off_t size = has_run ? syscall(SYS_lseek, query->output, 0L, SEEK_END) : 0;
    void *words = size >= (off_t)sizeof(uint64_t) ? memory_map_file(size, query->output) : NULL;
    syscall(SYS_close, query->output);
    query->result = (struct filter_result){words, words ? size / sizeof(uint64_t) : 0};
    return 0;
}

struct filter_result filter_helper_run(const char *module_path)
{
    struct query query = {.module_path = module_path};
    descriptors_borrow(query_run, &query);
    return query.result;
}
