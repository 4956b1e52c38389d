/* Numbers and foreign text, made fit for people to read. Every function that returns text returns a new string. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { SCREEN_WIDTH = 100 };

/* Valid UTF-8 with control characters escaped, so that a name from a trace cannot steer a terminal. */
char *text_printable(const char *text);

/* A function's name without its C++ parameters and template arguments, cut to a little over half a line. */
char *text_short_name(const char *name);

/* One word for a shell, quoted only where that is needed. */
char *text_shell_word(const char *text);

/* Three digits and a unit: "41.2 ms". */
char *text_duration(int64_t nanoseconds);

/* The same for the magnitude of a number of seconds. */
char *text_seconds(double seconds);

/* The other way round: a number that is not negative, and ns, us, ms or s. */
bool text_parse_duration(const char *text, int64_t *nanoseconds);

/* Three digits and a unit, in powers of 1000: "512 B", "41.2 MB". */
char *text_bytes(double bytes);

/* "1,234,567". */
char *text_number(uint64_t number);

/* "1 rank", "1,024 ranks". */
char *text_count(uint64_t count, const char *noun);

/* "rank 3", "ranks 0-2, 7", "ranks 1, 3, 5 and 20 more", from numbers in any order and with repeats. */
char *text_ranges(const char *noun, const uint32_t *numbers, size_t count);

static inline char *text_ranks(const uint32_t *ranks, size_t count)
{
    return text_ranges("rank", ranks, count);
}

/* Appends the words in lines of at most `width` columns, the first after `lead` and the others indented as far. */
void text_append_wrapped(GString *out, const char *lead, const char *text, int width);

/* As --window and --during take it, in seconds and exactly: "1.5-1.625". */
char *text_time_range(int64_t from, int64_t until);

/* Says that an option's times lie outside the run, and what was probably meant. */
char *text_beyond_run(const char *option, int64_t from, int64_t until, int64_t run_from, int64_t run_until);
