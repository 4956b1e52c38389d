#include "recorder/inject/support/warning.h"

#include "recorder/inject/support/own_stack.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct stat original_stderr;
static const char *error_texts[EDQUOT + 1];

struct warning {
    const char *format;
    va_list arguments;
};

void warnings_load(void)
{
    syscall(SYS_fstat, STDERR_FILENO, &original_stderr);
    /* strerror allocates for the two numbers that Linux does not use. */
    for (int error = 1; error <= EDQUOT; error++)
        error_texts[error] = error == ELOOP + 1 || error == EBFONT - 1 ? NULL : strerror(error);
}

const char *error_describe(int error)
{
    return error > 0 && error <= EDQUOT && error_texts[error] ? error_texts[error] : "Unknown error";
}

static void warning_write(void *data)
{
    struct warning *warning = data;
    struct stat status;
    if (syscall(SYS_fstat, STDERR_FILENO, &status) != 0 || status.st_dev != original_stderr.st_dev ||
        status.st_ino != original_stderr.st_ino)
        return;
    char text[1024];
    size_t length = snprintf(text, sizeof text, "tracerec: warning: process %d: ", getpid());
    vsnprintf(text + length, sizeof text - length, warning->format, warning->arguments);
    for (; text[length]; length++)
        if ((unsigned char)text[length] < ' ' || text[length] == '\x7f')
            text[length] = '?';
    text[length++] = '\n';

    /* Our line must not kill the program if nobody reads the pipe any more. */
    uint64_t broken_pipe = UINT64_C(1) << (SIGPIPE - 1);
    if (syscall(SYS_write, STDERR_FILENO, text, length) < 0 && errno == EPIPE)
        syscall(SYS_rt_sigtimedwait, &broken_pipe, NULL, &(struct timespec){0}, sizeof broken_pipe);
}

void warning_print(const char *format, ...)
{
    struct warning warning = {.format = format};
    va_start(warning.arguments, format);
    own_stack_run(warning_write, &warning);
    va_end(warning.arguments);
}
