/* What all sources of annotations share. Nothing here changes errno. */
#pragma once

#include "recorder/format/annotations.h"
#include "recorder/inject/loader/next.h"
#include "recorder/inject/support/own_stack.h"

#include <stdbool.h>

/* A name that is put together from parts. What does not fit is dropped. */
struct name {
    size_t length;
    char text[ANNOTATION_NAME_MAX + 1];
};

/* Takes at most `length` bytes, and stops at a null character. `text` may be NULL. */
void name_append(struct name *name, const char *text, size_t length);
void name_append_number(struct name *name, int64_t number);

static inline void name_start(struct name *name, const char *text, size_t length)
{
    name->length = 0;
    name_append(name, text, length);
}

/* Never 0. */
uint64_t name_hash(const struct name *name);

/* Journals a record, with the present call path if its kind has one. `name` may be NULL. */
void annotation_note(enum journal_annotation_kind kind, enum annotation_source source, uint64_t id,
                     const struct name *name);
