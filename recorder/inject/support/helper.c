#include "recorder/inject/support/helper.h"

#include "recorder/format/launch.h"
#include "recorder/inject/support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SPAWNER_STACK_SIZE = 64 * 1024 };

/* Copied at start-up, as the program may clear its environment. */
static char helper_path[PATH_MAX];
static char library_path[8 * PATH_MAX];

struct request {
    char *arguments[5];
    int output;
};

void helper_load(void)
{
    const char *helper = getenv(HELPER_VARIABLE), *libraries = getenv("LD_LIBRARY_PATH");
    snprintf(helper_path, sizeof helper_path, "%s", helper ? helper : "");
    snprintf(library_path, sizeof library_path, "LD_LIBRARY_PATH=%s", libraries ? libraries : "");
}

/*
 * An exec would give a child back its SIGCHLD, so one that has none starts the helper and waits for it. It shares the
 * program's memory, but neither its descriptors nor its signal handlers.
 */
static int spawner_main(void *data)
{
    const struct request *request = data;
    char *environment[] = {library_path, NULL};
    signal(SIGCHLD, SIG_DFL);
    if (request->output >= 0 && (dup2(request->output, STDOUT_FILENO) < 0 || fcntl(STDOUT_FILENO, F_SETFD, 0) != 0))
        return EXIT_FAILURE;
    pid_t helper;
    int status;
    return posix_spawn(&helper, helper_path, NULL, NULL, request->arguments, environment) != 0 ||
           waitpid(helper, &status, 0) < 0 || status != 0;
}

bool helper_execute(const char *option, const char *first, const char *second, int output)
{
    struct request request = {{helper_path, (char *)option, (char *)first, (char *)second, NULL}, output};
    char *stack = memory_map(SPAWNER_STACK_SIZE);
    pid_t spawner = stack ? clone(spawner_main, stack + SPAWNER_STACK_SIZE, CLONE_VM | CLONE_VFORK, &request) : -1;
    int status = -1;
    while (spawner > 0 && waitpid(spawner, &status, __WCLONE) < 0 && errno == EINTR)
        continue;
    memory_unmap(stack, SPAWNER_STACK_SIZE);
    return status == 0;
}
