#include "recorder/launcher/transcript.h"

#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

bool transcript_begin(struct transcript *transcript)
{
    transcript->real_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    transcript->file = memfd_create("transcript", MFD_CLOEXEC);
    return transcript->file >= 0 && dup2(transcript->file, STDERR_FILENO) >= 0;
}

char *transcript_read(const struct transcript *transcript)
{
    off_t end = lseek(transcript->file, 0, SEEK_CUR);
    size_t size = MAX(end, 0);
    char *text = g_malloc(size + 1);
    ssize_t length = pread(transcript->file, text, size, 0);
    text[MAX(length, 0)] = '\0';
    return text;
}

char *transcript_end(struct transcript *transcript)
{
    char *text = transcript_read(transcript);
    dup2(transcript->real_stderr, STDERR_FILENO);
    close(transcript->real_stderr);
    close(transcript->file);
    return text;
}

void transcript_print(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GHashTable) printed = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **line = lines; *line; line++)
        if (**line && g_hash_table_add(printed, *line))
            fprintf(stderr, "%s\n", *line);
}
