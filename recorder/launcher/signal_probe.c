#include "recorder/launcher/signal_probe.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* It takes another name, so that a signal to every process called tracerec does not pass for one to the group. */
static _Noreturn void signal_probe_main(const int ends[2])
{
    close(ends[1]);
    dup2(ends[0], STDIN_FILENO);
    fcntl(STDIN_FILENO, F_SETFD, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execl("/bin/cat", "cat", NULL);
    _exit(read(STDIN_FILENO, &(char){0}, 1) != 0);
}

struct signal_probe signal_probe_start(void)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return (struct signal_probe){-1, -1};
    pid_t pid = fork();
    if (pid == 0)
        signal_probe_main(ends);
    close(ends[0]);
    return (struct signal_probe){pid, ends[1]};
}

int signal_probe_end(struct signal_probe probe)
{
    close(probe.end_pipe);
    if (probe.pid < 0)
        return 0;
    kill(probe.pid, SIGCONT);
    int status;
    return waitpid(probe.pid, &status, 0) > 0 && WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}
