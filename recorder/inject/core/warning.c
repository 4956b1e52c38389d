#include "recorder/inject/core/warning.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

void warning_print(const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = '?';
    dprintf(STDERR_FILENO, "tracerec: warning: process %d: %s\n", getpid(), text);
}
