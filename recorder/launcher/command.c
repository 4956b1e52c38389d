#include "recorder/launcher/command.h"

#include "recorder/common/report.h"
#include "recorder/finisher/journal/last_seen.h"
#include "recorder/finisher/node_local.h"
#include "recorder/launcher/signal_probe.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Time for a sender to get from us to the others, as timeout(1) and batch systems do. */
enum { SIGNAL_SPREAD_US = 100000 };

static const int passed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

int command_find_program(struct command *command, const char *name)
{
    command->program = g_find_program_in_path(name);
    /* mpirun would have looked in the current folder too. */
    if (!command->program && command->is_rank) {
        g_autofree char *here = g_build_filename(".", name, NULL);
        command->program = g_find_program_in_path(here);
    }
    if (command->program)
        return 0;
    if (strchr(name, '/') && g_file_test(name, G_FILE_TEST_EXISTS)) {
        report("cannot run %s: it is not an executable file.", name);
        return EXIT_NOT_EXECUTABLE;
    }
    report("cannot run %s: there is no such command. Check its name and your PATH.", name);
    return EXIT_NOT_FOUND;
}

static void signal_pass_on(int number, pid_t child, struct signal_probe *probe)
{
    g_usleep(SIGNAL_SPREAD_US);
    sigset_t same;
    sigemptyset(&same);
    sigaddset(&same, number);
    sigtimedwait(&same, NULL, &(struct timespec){0});

    bool has_arrived = signal_probe_end(*probe) == number && getpgid(child) == getpgrp();
    *probe = signal_probe_start();
    if (!has_arrived)
        kill(child, number);
}

/* A launcher's ranks are out of sight once they have ended, and a signal is likely to end them. */
static void ranks_note_seen(const struct command *command)
{
    g_autofree char *node_local = node_local_find(command->journal);
    if (!command->is_rank)
        last_seen_write_all(command->journal, node_local ? node_local : command->journal);
}

static int child_await(const struct command *command, pid_t child, const sigset_t *signals)
{
    struct signal_probe probe = signal_probe_start();
    int status;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        if (sigwaitinfo(signals, &info) > 0 && info.si_signo != SIGCHLD && info.si_pid != child) {
            ranks_note_seen(command);
            signal_pass_on(info.si_signo, child, &probe);
        }
    }
    if (WIFSIGNALED(status))
        last_seen_write(command->journal, child);
    signal_probe_end(probe);
    return status;
}

int command_run(const struct command *command)
{
    sigset_t signals, original_mask;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (size_t i = 0; i < G_N_ELEMENTS(passed_signals); i++)
        sigaddset(&signals, passed_signals[i]);
    sigprocmask(SIG_BLOCK, &signals, &original_mask);
    /* Were it ignored, there would be no status to wait for. */
    sighandler_t original_handler = signal(SIGCHLD, SIG_DFL);

    pid_t child = fork();
    if (child == 0) {
        signal(SIGCHLD, original_handler);
        sigprocmask(SIG_SETMASK, &original_mask, NULL);
        /* A launcher that kills us means to kill the rank. */
        if (command->is_rank)
            prctl(PR_SET_PDEATHSIG, SIGKILL);
        execvpe(command->program, command->words, command->environment);
    }
    if (child <= 0)
        report("cannot run %s: %s", command->words[0], g_strerror(errno));
    if (child == 0)
        _exit(EXIT_NOT_EXECUTABLE);
    int status = child > 0 ? child_await(command, child, &signals) : W_EXITCODE(EXIT_NOT_EXECUTABLE, 0);

    /* A signal that was meant for the command must not keep us from finishing its archive. */
    while (sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &original_mask, NULL);
    return status;
}

void command_exit_alike(int wait_status)
{
    if (WIFEXITED(wait_status))
        exit(WEXITSTATUS(wait_status));
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(WTERMSIG(wait_status), SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    raise(WTERMSIG(wait_status));
    exit(128 + WTERMSIG(wait_status));
}
