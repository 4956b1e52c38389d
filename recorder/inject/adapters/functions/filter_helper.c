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

enum { BAILIFF_STACK_SIZE = 64 * 1024 };

/* Copied at start-up, as the program may clear its environment. */
static char judge_path[PATH_MAX];
static char filter_path[PATH_MAX];
static char library_path[8 * PATH_MAX];

struct hearing {
    const char *module_path;
    int output;
    struct verdicts verdicts;
};

void judge_load(void)
{
    const char *judge = getenv(FILTER_JUDGE_VARIABLE), *filter = getenv(FILTER_VARIABLE);
    if (!judge || !filter)
        return;
    const char *libraries = getenv("LD_LIBRARY_PATH");
    snprintf(judge_path, sizeof judge_path, "%s", judge);
    snprintf(filter_path, sizeof filter_path, "%s", filter);
    snprintf(library_path, sizeof library_path, "LD_LIBRARY_PATH=%s", libraries ? libraries : "");
}

bool judge_is_appointed(void)
{
    return filter_path[0] != '\0';
}

/*
 * An exec would give a child back its SIGCHLD, so one that has none starts the judge and waits for it. It shares the
 * program's memory, but neither its descriptors nor its signal handlers.
 */
static int bailiff_main(void *data)
{
    const struct hearing *hearing = data;
    char *arguments[] = {judge_path, JUDGE_OPTION, filter_path, (char *)hearing->module_path, NULL};
    char *environment[] = {library_path, NULL};
    signal(SIGCHLD, SIG_DFL);
    pid_t judge;
    int status;
    return dup2(hearing->output, STDOUT_FILENO) < 0 || fcntl(STDOUT_FILENO, F_SETFD, 0) != 0 ||
           posix_spawn(&judge, judge_path, NULL, NULL, arguments, environment) != 0 || waitpid(judge, &status, 0) < 0 ||
           status != 0;
}

static bool hearing_hold(struct hearing *hearing)
{
    static _Alignas(max_align_t) char stack[BAILIFF_STACK_SIZE];
    pid_t bailiff = clone(bailiff_main, stack + sizeof stack, CLONE_VM | CLONE_VFORK, hearing);
    int status = -1;
    while (bailiff > 0 && waitpid(bailiff, &status, __WCLONE) < 0 && errno == EINTR)
        continue;
    return status == 0;
}

static int hearing_run(void *data)
{
    struct hearing *hearing = data;
    hearing->output = memfd_create("tracerec", MFD_CLOEXEC);
    if (hearing->output < 0)
        return errno;
    off_t size = hearing_hold(hearing) ? syscall(SYS_lseek, hearing->output, 0L, SEEK_END) : 0;
    void *words = size >= (off_t)sizeof(uint64_t) ? memory_map_file(size, hearing->output) : NULL;
    syscall(SYS_close, hearing->output);
    hearing->verdicts = (struct verdicts){words, words ? size / sizeof(uint64_t) : 0};
    return 0;
}

struct verdicts judge_ask(const char *module_path)
{
    struct hearing hearing = {.module_path = module_path};
    descriptors_borrow(hearing_run, &hearing);
    return hearing.verdicts;
}
