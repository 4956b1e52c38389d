/* Holds back what this process and its children write to stderr, so that of many processes only one speaks. */
#pragma once

#include <stdbool.h>

struct transcript {
    int file;
    int real_stderr;
};

bool transcript_begin(struct transcript *transcript);
/* All that was written so far. The caller frees it. */
char *transcript_read(const struct transcript *transcript);
/* Gives stderr back, and returns all that was written. */
char *transcript_end(struct transcript *transcript);

/* Writes each distinct line once. */
void transcript_print(const char *text);
