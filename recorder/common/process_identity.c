#include "recorder/common/process_identity.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STAT_STATE_FIELD = 3, STAT_TERMINAL_FIELD = 7, STAT_START_TIME_FIELD = 22 };

void system_text_read(const char *path, char *text, size_t capacity)
{
    ssize_t length = 0;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        length = read(fd, text, capacity - 1);
        close(fd);
    }
    if (length > 0 && text[length - 1] == '\n')
        length--;
    text[length > 0 ? length : 0] = '\0';
}

void boot_id_read(char *id, size_t capacity)
{
    system_text_read("/proc/sys/kernel/random/boot_id", id, capacity);
}

/* Returns 0 if the process has ended. */
static uint64_t process_stat_read(uint32_t pid, int wanted_field)
{
    char path[32], text[1024];
    snprintf(path, sizeof path, "/proc/%u/stat", pid);
    system_text_read(path, text, sizeof text);

    /* The second field is the command's name in parentheses, and may hold anything. */
    const char *field = strrchr(text, ')');
    if (!field || strncmp(field, ") Z", 3) == 0)
        return 0;
    for (int number = STAT_STATE_FIELD; field && number <= wanted_field; number++)
        field = strchr(field + 1, ' ');
    return field ? strtoull(field, NULL, 10) : 0;
}

uint64_t process_birth_read(uint32_t pid)
{
    return process_stat_read(pid, STAT_START_TIME_FIELD);
}

bool process_has_terminal(void)
{
    return process_stat_read(getpid(), STAT_TERMINAL_FIELD) != 0;
}
