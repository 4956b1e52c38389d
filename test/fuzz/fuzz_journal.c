/* The journals of two processes with two threads each, through the finisher. */
#include "recorder/finisher/archive/archive.h"
#include "recorder/finisher/output.h"
#include "test/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"journal/a.process",   "journal/a.0.thread", "journal/a.0.samples",
                                        "journal/a.1.thread",  "journal/b.process",  "journal/b.0.thread",
                                        "journal/b.0.samples", "journal/b.1.thread", NULL};
    /* Each rank that a world claims costs files, whether it has a journal or not. */
    enum { MOST_RANKS = 16 };
    files_unpack(data, size, names);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) processes = g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
    g_autoptr(GPtrArray) worlds = processes_read(processes, "journal", &error) ? worlds_form(processes, &error) : NULL;
    for (guint i = 0; worlds && i < worlds->len; i++) {
        const struct world *world = worlds->pdata[i];
        folder_remove("archive");
        if (world->size <= MOST_RANKS)
            archive_write(world, "archive", "trace", &(struct archive_options){.enter_leave = size % 2});
    }
    return 0;
}
