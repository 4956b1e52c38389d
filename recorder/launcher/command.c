#include "recorder/launcher/command.h"

#include "config.h"
#include "recorder/finisher/report.h"
#include "recorder/journal_format.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIBRARY_NAME "libtracerec.so"

static const int passed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

int command_check(const char *name)
{
    g_autofree char *path = g_find_program_in_path(name);
    if (path)
        return 0;
    if (strchr(name, '/') && g_file_test(name, G_FILE_TEST_EXISTS)) {
        report("cannot run %s: it is not an executable file.", name);
        return EXIT_NOT_EXECUTABLE;
    }
    report("cannot run %s: there is no such command. Check its name and your PATH.", name);
    return EXIT_NOT_FOUND;
}

/* The library is found relative to this program, in an installed tree or else in a build tree. */
static char *library_folder_find(GError **error)
{
    static const char *const places[] = {PRIVATE_LIBDIR_FROM_BINDIR, "inject"};
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (!program)
        return NULL;
    g_autofree char *bindir = g_path_get_dirname(program);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *folder = g_canonicalize_filename(places[i], bindir);
        g_autofree char *library = g_build_filename(folder, LIBRARY_NAME, NULL);
        if (g_file_test(library, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&folder);
    }
    error_set(error, "cannot find " LIBRARY_NAME " in %s/%s. Reinstall tracerec.", bindir, places[0]);
    return NULL;
}

/* Ours goes last, as some libraries insist on being first. */
static char **environment_append(char **environment, const char *variable, const char *item)
{
    const char *old = g_environ_getenv(environment, variable);
    g_autofree char *value = old && *old ? g_strconcat(old, ":", item, NULL) : g_strdup(item);
    return g_environ_setenv(environment, variable, value, TRUE);
}

char **command_environment(const char *journal, GError **error)
{
    g_autofree char *folder = library_folder_find(error);
    if (!folder)
        return NULL;
    if (strpbrk(folder, ":;")) {
        error_set(error, "the loader cannot preload from %s. Move tracerec to a path without ':' and ';'.", folder);
        return NULL;
    }

    g_autofree char *current = g_get_current_dir();
    g_autofree char *absolute =
        g_path_is_absolute(journal) ? g_strdup(journal) : g_build_filename(current, journal, NULL);
    char **environment = g_environ_setenv(g_get_environ(), JOURNAL_FOLDER_VARIABLE, absolute, TRUE);

    /* The loader splits LD_PRELOAD at spaces, but not its search path. */
    if (strchr(folder, ' '))
        return environment_append(environment_append(environment, "LD_LIBRARY_PATH", folder), "LD_PRELOAD",
                                  LIBRARY_NAME);
    g_autofree char *library = g_build_filename(folder, LIBRARY_NAME, NULL);
    return environment_append(environment, "LD_PRELOAD", library);
}

static int child_await(pid_t child, const sigset_t *signals)
{
    int status;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        /* What the terminal sends has reached the command already, and mpirun takes a second SIGINT for "at once". */
        if (sigwaitinfo(signals, &info) > 0 && info.si_signo != SIGCHLD && info.si_code != SI_KERNEL &&
            info.si_pid != child)
            kill(child, info.si_signo);
    }
    return status;
}

int command_run(char **words, char **environment)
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
        execvpe(words[0], words, environment);
    }
    if (child <= 0)
        report("cannot run %s: %s", words[0], g_strerror(errno));
    if (child == 0)
        _exit(EXIT_NOT_EXECUTABLE);
    int status = child > 0 ? child_await(child, &signals) : W_EXITCODE(EXIT_NOT_EXECUTABLE, 0);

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
    raise(WTERMSIG(wait_status));
    exit(128 + WTERMSIG(wait_status));
}
