/*
 * What a process that has converted a share of the ranks leaves for the one that joins the shares. Both are the same
 * build, and a buffer is checked as a whole when it is loaded, so its items are taken on trust.
 */
#pragma once

#include "recorder/finisher/definitions/id_table.h"

struct pack_buffer {
    GByteArray *bytes;
    size_t position; /* of the next item to take */
};

void pack_buffer_put(struct pack_buffer *buffer, const void *item, size_t size);
void pack_buffer_put_number(struct pack_buffer *buffer, uint64_t number);
void pack_buffer_put_key(struct pack_buffer *buffer, const struct id_table *table, uint32_t id);
/* The number of keys, then each key. */
void pack_buffer_put_table(struct pack_buffer *buffer, const struct id_table *table);

/* The item is aligned, and lives as long as the buffer. `size` may be NULL. */
const void *pack_buffer_take(struct pack_buffer *buffer, size_t *size);
uint64_t pack_buffer_take_number(struct pack_buffer *buffer);
/* Adds the item to the table, and returns its id there. */
uint32_t pack_buffer_take_key(struct pack_buffer *buffer, struct id_table *table);

/* Reports a failure and exits with EXIT_FAILURE, as all writing of an archive does, and as the next two do. */
G_NORETURN void share_fail(const char *path, const char *reason);
void pack_buffer_save(struct pack_buffer *buffer, const char *path);
struct pack_buffer pack_buffer_load(const char *path);
