/* launches BARRIERS ACTION: barriers on the whole world, then one of the ways in which a job goes on or ends. */
#include "scenario.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUT_SIZE = 200000 };

static int own_rank;

static void pid_print(void)
{
    printf("%d\n", getpid());
    fflush(stdout);
}

static void exchange_for_ever(void)
{
    int size, token = 0;
    MPI_Comm_size(WORLD, &size);
    pid_print();
    for (;;) {
        MPI_Sendrecv_replace(&token, 1, MPI_INT, (own_rank + 1) % size, 0, (own_rank + size - 1) % size, 0, WORLD,
                             MPI_STATUS_IGNORE);
        for (int i = 0; i < 100; i++)
            MPI_Barrier(MPI_COMM_SELF);
        usleep(500);
    }
}

static void children_spawn(char *program)
{
    MPI_Comm children;
    MPI_Comm_spawn(program, (char *[]){"7", "none", NULL}, 2, MPI_INFO_NULL, 0, WORLD, &children, MPI_ERRCODES_IGNORE);
    MPI_Comm_disconnect(&children);
}

static void output_write(void)
{
    FILE *file = fopen("result", "w");
    CHECK(file);
    for (int i = 0; i < OUTPUT_SIZE; i++)
        fputc('x', file);
    CHECK(fclose(file) == 0);
    puts("written");
}

/* The last rank fails, while the others wait for it. */
static void job_fail(const char *action)
{
    int size;
    MPI_Comm_size(WORLD, &size);
    if (own_rank < size - 1)
        MPI_Recv(NULL, 0, MPI_INT, size - 1, 0, WORLD, MPI_STATUS_IGNORE);
    if (strcmp(action, "abort") == 0)
        MPI_Abort(WORLD, 9);
    if (strcmp(action, "exit") == 0)
        exit(7);
    /* An OpenCL runtime, which MPI loads through hwloc, would catch it and return. */
    signal(SIGSEGV, SIG_DFL);
    raise(strcmp(action, "segfault") == 0 ? SIGSEGV : SIGKILL);
}

static void act(const char *action, char *program)
{
    if (strcmp(action, "endless") == 0) {
        exchange_for_ever();
    } else if (strcmp(action, "hang") == 0) {
        pid_print();
        for (;;)
            pause();
    } else if (strcmp(action, "spawn") == 0) {
        children_spawn(program);
    } else if (strcmp(action, "write") == 0) {
        output_write();
    } else if (strcmp(action, "environment") == 0) {
        printf("%s %s\n", getenv("GREETING"), getenv("LD_PRELOAD"));
    } else if (strcmp(action, "none") != 0) {
        job_fail(action);
    }
}

/* What a program may do before it starts MPI, in a child of its own. */
static void daemon_become(char **argv)
{
    argv[2] = "none";
    int status;
    if (fork() > 0)
        exit(wait(&status) < 0 || status != 0);
    CHECK(chdir("/") == 0);
    closefrom(STDERR_FILENO + 1);
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    if (strcmp(argv[2], "exec") == 0)
        execl(argv[0], argv[0], argv[1], "none", NULL);
    if (strcmp(argv[2], "daemon") == 0)
        daemon_become(argv);
    if (strcmp(argv[2], "early") == 0)
        return 3;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &own_rank);
    for (long i = strtol(argv[1], NULL, 10); i > 0; i--)
        MPI_Barrier(WORLD);
    act(argv[2], argv[0]);

    MPI_Comm parent;
    MPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL)
        MPI_Comm_disconnect(&parent);
    MPI_Finalize();
    return 0;
}
