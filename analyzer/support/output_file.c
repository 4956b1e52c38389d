/* The content can be larger than the memory, so it is streamed to a temporary file beside its place. */
#include "analyzer/support/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#define TEMPORARY_NAME "/patan-XXXXXX"

static char temporary[PATH_MAX + sizeof TEMPORARY_NAME];

/* stdio does not keep the cause of a failed write, which may also have been another thread's. */
struct output {
    int descriptor, cause;
};

void output_abandon(void)
{
    unlink(temporary);
}

static void on_signal(int number)
{
    output_abandon();
    signal(number, SIG_DFL);
    raise(number);
}

static void signals_catch(void)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};
    struct sigaction present;
    /* One that is ignored, as under nohup, stays so. */
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (sigaction(endings[i], NULL, &present) == 0 && present.sa_handler == SIG_DFL)
            signal(endings[i], on_signal);
    /* Past `ulimit -f`, a write should fail as on a full disk. */
    signal(SIGXFSZ, SIG_IGN);
}

static ssize_t write_bytes(void *context, const char *bytes, size_t size)
{
    struct output *output = context;
    for (size_t done = 0; !output->cause && done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(write(output->descriptor, bytes + done, size - done));
        output->cause = count < 0 ? errno : 0;
        done += count;
    }
    return output->cause ? 0 : (ssize_t)size;
}

static bool fail_to_write(const char *path, int cause, GError **error)
{
    return fail(error, "cannot write %s (%s); choose another place", path, g_strerror(cause));
}

bool output_create(const char *path, output_writer *writer, const void *content, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    snprintf(temporary, sizeof temporary, "%s" TEMPORARY_NAME, folder);
    signals_catch();
    struct output output = {g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666), 0};
    if (output.descriptor < 0)
        return fail_to_write(path, errno, error);
    g_autoptr(GError) refusal = NULL;
    FILE *file = fopencookie(&output, "w", (cookie_io_functions_t){.write = write_bytes});
    bool written = writer(file, content, &refusal);
    fclose(file);
    if (close(output.descriptor) != 0 || (written && !output.cause && rename(temporary, path) != 0))
        output.cause = output.cause ?: errno;
    if (!written || output.cause)
        output_abandon();
    *temporary = 0;
    if (output.cause)
        return fail_to_write(path, output.cause, error);
    return written || fail(error, "cannot write %s: %s", path, refusal->message);
}
