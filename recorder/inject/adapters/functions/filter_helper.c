#include "recorder/inject/adapters/functions/filter_helper.h"

#include "recorder/format/functions.h"
#include "recorder/inject/core/file.h"
#include "recorder/inject/support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SPAWNER_STACK_SIZE = 64 * 1024 };

/* Copied at start-up, as the program may clear its environment. */
static char helper_path[PATH_MAX];
static char filter_path[PATH_MAX];
static char library_path[8 * PATH_MAX];

struct query {
    const char *module_path;
    int output;
    struct filter_result result;
};

void filter_helper_load(void)
{
    const char *helper = getenv(FILTER_HELPER_VARIABLE), *filter = getenv(FILTER_VARIABLE);
    if (!helper || !filter)
        return;
    const char *libraries = getenv("LD_LIBRARY_PATH");
    snprintf(helper_path, sizeof helper_path, "%s", helper);
    snprintf(filter_path, sizeof filter_path, "%s", filter);
    snprintf(library_path, sizeof library_path, "LD_LIBRARY_PATH=%s", libraries ? libraries : "");
}

bool filter_is_set(void)
{
    return filter_path[0] != '\0';
}

/*
 * An exec would give a child back its SIGCHLD, so one that has none starts the helper and waits for it. It shares the
 * program's memory, but neither its descriptors nor its signal handlers.
 */
static int spawner_main(void *data)
{
    const struct query *query = data;
    char *arguments[] = {helper_path, FILTER_HELPER_OPTION, filter_path, (char *)query->module_path, NULL};
    char *environment[] = {library_path, NULL};
    signal(SIGCHLD, SIG_DFL);
    pid_t helper;
    int status;
    return dup2(query->output, STDOUT_FILENO) < 0 || fcntl(STDOUT_FILENO, F_SETFD, 0) != 0 ||
           posix_spawn(&helper, helper_path, NULL, NULL, arguments, environment) != 0 ||
           waitpid(helper, &status, 0) < 0 || status != 0;
}

static bool query_spawn_helper(struct query *query)
{
    static _Alignas(max_align_t) char stack[SPAWNER_STACK_SIZE];
    pid_t spawner = clone(spawner_main, stack + sizeof stack, CLONE_VM | CLONE_VFORK, query);
    int status = -1;
    while (spawner > 0 && waitpid(spawner, &status, __WCLONE) < 0 && errno == EINTR)
        continue;
    return status == 0;
}

static int query_run(void *data)
{
    struct query *query = data;
    query->output = memfd_create("tracerec", MFD_CLOEXEC);
    if (query->output < 0)
        return errno;
    off_t size = query_spawn_helper(query) ? syscall(SYS_lseek, query->output, 0L, SEEK_END) : 0;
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
