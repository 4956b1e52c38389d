#include "recorder/inject/adapters/annotations/nvtx_names.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { BUCKET_BITS = 12 };

/* Entries are never changed or freed, so that readers need no lock. A later one hides an earlier one. */
struct entry {
    const struct entry *next;
    const void *handle;
    char text[];
};

static const struct entry *_Atomic buckets[1 << BUCKET_BITS];

static const struct entry *_Atomic *bucket_find(const void *handle)
{
    return &buckets[(uintptr_t)handle * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)];
}

static const char *handle_text(const void *handle)
{
    for (const struct entry *entry = *bucket_find(handle); entry; entry = entry->next)
        if (entry->handle == handle)
            return entry->text;
    return NULL;
}

/* As UTF-8. The C library would convert by the program's locale, which is mostly "C". */
static void name_append_wide(struct name *name, const wchar_t *text)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    for (; text && *text && name->length < sizeof name->text; text++) {
        uint32_t code = *text;
        unsigned further = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        char bytes[sizeof leads];
        for (unsigned i = further; i > 0; i--, code >>= 6)
            bytes[i] = (char)(0x80 | (code & 0x3f));
        bytes[0] = (char)(leads[further] | code);
        name_append(name, bytes, further + 1);
    }
}

void name_append_message(struct name *name, enum nvtx_message_type type, const void *message)
{
    if (type == NVTX_WIDE)
        name_append_wide(name, message);
    else if (type == NVTX_ASCII || type == NVTX_REGISTERED)
        name_append(name, type == NVTX_ASCII ? message : handle_text(message), SIZE_MAX);
}

const void *nvtx_name_register(const void *handle, enum nvtx_message_type type, const void *message)
{
    struct name name = {0};
    name_append_message(&name, type, message);
    /* Equal names must give the same domain. */
    handle = handle ? handle : (const void *)name_hash(&name);
    const char *known = handle_text(handle);
    if (known && strlen(known) == name.length && memcmp(known, name.text, name.length) == 0)
        return handle;

    int saved_errno = errno;
    struct entry *entry = calloc(1, sizeof *entry + name.length + 1);
    errno = saved_errno;
    if (entry) {
        entry->handle = handle;
        memcpy(entry->text, name.text, name.length);
        while (!atomic_compare_exchange_weak(bucket_find(handle), &entry->next, entry))
            continue;
    }
    return handle;
}
