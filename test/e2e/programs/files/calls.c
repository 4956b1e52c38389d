/* Uses files in the way that its argument names, and fails if any call does not behave as it does untraced. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

#define EXPECT(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))
#define CASE static __attribute__((noinline)) void

static char block[1 << 20];
/* What the compiler cannot see makes _FORTIFY_SOURCE call its checking functions. */
static volatile size_t hundred = 100;
static volatile int read_only = O_RDONLY;

static int create(const char *name)
{
    int fd = open(name, O_RDWR | O_CREAT | O_TRUNC, 0640);
    EXPECT(fd >= 0);
    return fd;
}

static void await_success(pid_t child)
{
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

CASE posix(void)
{
    struct iovec parts[] = {{block, 10}, {block, 200}};
    int fd = create("a.dat");
    EXPECT(write(fd, block, sizeof block) == sizeof block && pwrite(fd, block, 33, 5) == 33);
    EXPECT(writev(fd, parts, 2) == 210 && pwritev(fd, parts, 2, 7) == 210 && pwritev2(fd, parts, 1, 7, 0) == 10);
    EXPECT(fsync(fd) == 0 && fdatasync(fd) == 0 && ftruncate(fd, 500000) == 0 && close(fd) == 0);

    fd = openat(AT_FDCWD, "a.dat", read_only);
    EXPECT(read(fd, block, hundred) == 100 && pread(fd, block, hundred, 499990) == 10 && readv(fd, parts, 2) == 210);
    EXPECT(preadv(fd, parts, 2, 0) == 210 && preadv2(fd, parts, 1, 0, 0) == 10);
    int copy = creat("b.dat", 0600);
    EXPECT(sendfile(copy, fd, NULL, 1000) == 1000 && copy_file_range(fd, NULL, copy, NULL, 3000, 0) == 3000);
    EXPECT(read(fd, block, sizeof block) > 0 && read(fd, block, 1) == 0 && close(fd) == 0);

    char name[] = "XXXXXX.dat";
    fd = mkstemps(name, 4);
    EXPECT(write(fd, block, 77) == 77 && unlink(name) == 0 && write(fd, block, 1) == 1);
}

CASE stdio(void)
{
    FILE *file = fopen("text.dat", "w");
    for (int i = 0; i < 20000; i++)
        EXPECT(fprintf(file, "%d %f", i, i * 0.5) > 0 && putc_unlocked('\n', file) != EOF);
    EXPECT(fwrite(block, 1, sizeof block, file) == sizeof block && fclose(file) == 0);

    file = fopen("text.dat", "r");
    char line[100];
    for (int i = 0; i < 5000; i++)
        EXPECT(fscanf(file, "%99s", line) == 1 && fgets(line, sizeof line, file));
    EXPECT(fread(block, 1, 300000, file) == 300000 && fclose(file) == 0);

    file = fopen("wide.dat", "a");
    EXPECT(fwprintf(file, L"%d\n", 12345) == 6 && fclose(file) == 0);
    EXPECT(freopen("first.dat", "w", stdout) && printf("%d\n", 1) == 2);
    EXPECT(freopen("flushed_at_exit.dat", "w", stdout) && printf("%d\n", 1000) == 5);
}

CASE not_files(void)
{
    int ends[2], null = open("/dev/null", O_WRONLY), folder = open(".", O_RDONLY);
    EXPECT(write(null, block, 5) == 5 && close(null) == 0 && fsync(folder) == 0 && close(folder) == 0);
    EXPECT(pipe(ends) == 0 && write(ends[1], block, 5) == 5 && read(ends[0], block, 5) == 5);
    EXPECT(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && write(ends[1], block, 5) == 5);
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    EXPECT(terminal < 0 || write(terminal, block, 5) == 5);
    FILE *status = fopen("/proc/self/status", "r");
    EXPECT(fgets(block, 100, status) && fclose(status) == 0);
}

CASE errors(void)
{
    umask(0);
    errno = EDOM;
    int fd = create("a.dat");
    struct stat status;
    EXPECT(write(fd, block, 9) == 9 && fstat(fd, &status) == 0 && (status.st_mode & 0777) == 0640);
    EXPECT(close(fd) == 0 && errno == EDOM);
    EXPECT(write(fd, block, 9) == -1 && errno == EBADF && close(-1) == -1 && errno == EBADF);
    EXPECT(open("missing.dat", O_RDONLY) == -1 && errno == ENOENT && !fopen("missing.dat", "r") && errno == ENOENT);
    const char *volatile nowhere = (const char *)8;
    EXPECT(open(nowhere, O_RDONLY) == -1 && errno == EFAULT);
    EXPECT(open("a.dat", O_RDONLY) == fd && write(fd, block, 9) == -1 && errno == EBADF);
}

CASE descriptors(void)
{
    int first = create("first.dat"), second = create("second.dat"), ends[2];
    EXPECT(write(first, block, 1) == 1 && dup2(second, first) == first && write(first, block, 20) == 20);
    int copy = fcntl(second, F_DUPFD, 100);
    EXPECT(write(copy, block, 300) == 300);
    EXPECT(syscall(SYS_close, first) == 0 && pipe(ends) == 0 && ends[0] == first);
    EXPECT(write(ends[1], block, 7) == 7 && read(ends[0], block, 7) == 7);
    /* Nothing tells the recorder of this one, but its next look at the descriptor. */
    EXPECT(syscall(SYS_close, second) == 0 &&
           syscall(SYS_openat, AT_FDCWD, "raw.dat", O_WRONLY | O_CREAT, 0600) == second);
    usleep(2000);
    EXPECT(write(second, block, 4000) == 4000);
}

CASE children(void)
{
    int fd = create("parent.dat");
    EXPECT(write(fd, block, 1) == 1);
    for (int way = 0; way < 3; way++) {
        // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork)
        pid_t child = way == 0 ? fork() : way == 1 ? vfork() : (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
        if (child == 0) {
            for (int i = 0; i < 100 && way != 1; i++)
                EXPECT(write(fd, block, 1 << 16) == 1 << 16);
            _exit(dup2(open("child.dat", O_WRONLY | O_CREAT, 0600), fd) != fd || write(fd, block, 5000) != 5000);
        }
        // NOLINTEND(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork)
        await_success(child);
        EXPECT(write(fd, block, 10) == 10);
    }
}

static void *write_until_cancelled(void *fd)
{
    pthread_cancel(pthread_self());
    EXPECT(write(*(int *)fd, block, 1000) < 0 && !"cancelled");
    return NULL;
}

static sigjmp_buf target;

static void jump_out(int signal)
{
    siglongjmp(target, signal);
}

CASE jumps(void)
{
    static int fd;
    fd = create("a.dat");
    pthread_t thread;
    void *result;
    EXPECT(pthread_create(&thread, NULL, write_until_cancelled, &fd) == 0);
    EXPECT(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
    signal(SIGXFSZ, jump_out);
    EXPECT(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 30, 1 << 30}) == 0);
    if (!sigsetjmp(target, 1))
        EXPECT(pwrite(fd, block, 1, 1 << 30) < 0 && !"signalled");
    EXPECT(write(fd, block, 42) == 42);
}

static int handler_fd;
static volatile sig_atomic_t handled;

static void write_in_handler(int signal)
{
    handled += write(handler_fd, &signal, 1) == 1;
}

CASE handlers(void)
{
    int fd = create("main.dat");
    handler_fd = create("handler.dat");
    signal(SIGALRM, write_in_handler);
    EXPECT(raise(SIGALRM) == 0);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    long count = 0;
    for (; handled < 1000; count++) {
        EXPECT(pwrite(fd, block, 3, 0) == 3);
        free(malloc(count % 5000));
    }
    signal(SIGALRM, SIG_IGN);
    EXPECT(lseek(handler_fd, 0, SEEK_CUR) == handled);
    printf("%ld\n", 3 * count);
}

CASE small_calls(void)
{
    int files[] = {create("even.dat"), create("odd.dat")};
    for (int i = 0; i < 100000; i++)
        EXPECT(write(files[i % 2], block, 1 + i % 2) > 0);
    for (int i = 0; i < 300; i++)
        EXPECT(close(create("again.dat")) == 0);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

CASE checkpoint(void)
{
    double start = now();
    FILE *file = fopen("checkpoint.dat", "w");
    while (now() - start < 0.5) {
        for (int i = 0; i < 16; i++)
            EXPECT(fwrite(block, sizeof block, 1, file) == 1);
        EXPECT(fseek(file, 0, SEEK_SET) == 0 && fsync(fileno(file)) == 0);
    }
    EXPECT(fclose(file) == 0);
    printf("%f\n", now() - start);
    EXPECT(remove("checkpoint.dat") == 0);
}

int main(int argc, char **argv)
{
#define ROW(name)   \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {ROW(posix),    ROW(stdio), ROW(not_files), ROW(errors),      ROW(descriptors),
                 ROW(children), ROW(jumps), ROW(handlers),  ROW(small_calls), ROW(checkpoint)};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (argc == 2 && strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    }
    return 2;
}
