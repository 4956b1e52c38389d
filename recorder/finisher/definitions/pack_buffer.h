/*
 * What a process that has converted a share of the ranks leaves for the one that joins the shares. Both are the same
 * build, and a parcel is checked as a whole when it is loaded, so its items are taken on trust.
 */
#pragma once

#include "recorder/finisher/definitions/id_table.h"

struct parcel {
    GByteArray *bytes;
    size_t position; /* of the next item to take */
};

void parcel_put(struct parcel *parcel, const void *item, size_t size);
void parcel_put_number(struct parcel *parcel, uint64_t number);
/* The number of keys, then each key. */
void parcel_put_catalog(struct parcel *parcel, const struct catalog *catalog);

/* The item is aligned, and lives as long as the parcel. `size` may be NULL. */
const void *parcel_take(struct parcel *parcel, size_t *size);
uint64_t parcel_take_number(struct parcel *parcel);

struct parcel parcel_new(void);
void parcel_clear(struct parcel *parcel);
/* These two report a failure and exit with EXIT_FAILURE, as all writing of an archive does. */
void parcel_save(struct parcel *parcel, const char *path);
struct parcel parcel_load(const char *path);
