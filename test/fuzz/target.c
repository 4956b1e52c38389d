#include "test/fuzz/target.h"

#include <stdio.h>
#include <string.h>

/* As in run.py. */
static const char separator[] = "<next file>";

void files_unpack(const uint8_t *data, size_t size, const char *const *names)
{
    for (const uint8_t *end = data + size; *names; names++) {
        remove(*names);
        if (!data)
            continue;
        const uint8_t *next = memmem(data, end - data, separator, strlen(separator));
        g_autofree char *folder = g_path_get_dirname(*names);
        g_mkdir_with_parents(folder, 0777);
        if (!g_file_set_contents_full(*names, (const char *)data, (next ?: end) - data, G_FILE_SET_CONTENTS_NONE, 0666,
                                      NULL))
            g_error("cannot write %s", *names);
        data = next ? next + strlen(separator) : NULL;
    }
}
