#include "recorder/finisher/symbols/search.h"

#include <string.h>

static GSList *folders;

bool symbol_path_add(const char *folder)
{
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return false;
    folders = g_slist_append(folders, g_canonicalize_filename(folder, NULL));
    return true;
}

/* As debuggers and distributions lay them out: .build-id/ab/cdef... */
static char *build_id_path(const struct journal_module *record)
{
    if (record->build_id_size == 0)
        return NULL;
    GString *path = g_string_new(".build-id/");
    for (size_t i = 0; i < MIN(record->build_id_size, sizeof record->build_id); i++)
        g_string_append_printf(path, i == 0 ? "%02x/" : "%02x", record->build_id[i]);
    return g_string_free(path, FALSE);
}

GPtrArray *symbol_path_list_candidates(const struct journal_module *record)
{
    g_autofree char *by_build_id = build_id_path(record);
    const char *names[] = {basename(record->path), record->path, by_build_id};
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const GSList *folder = folders; folder; folder = folder->next) {
        for (size_t i = 0; i < G_N_ELEMENTS(names) && names[i]; i++) {
            char *path = g_build_filename(folder->data, names[i], NULL);
            g_ptr_array_add(paths, path);
            g_ptr_array_add(paths, g_strconcat(path, ".debug", NULL));
        }
    }
    return paths;
}
