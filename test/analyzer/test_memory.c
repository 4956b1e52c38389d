#include <glib/gstdio.h>

#include "analyzer/support/memory.h"
#include "analyzer/support/spill.h"
#include "harness.h"

TEST(arrays_keep_their_contents_between_memory_and_the_temporary_file)
{
    enum { ARRAYS = 40, LONGEST_ORDER = 20 };
    ARRAY(uint32_t) arrays[ARRAYS] = {0};
    size_t spilled = 0, kept = 0;
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    arrays_limit_memory(12 << 20);
    for (int turn = 0; turn < 1000; turn++) {
        uint32_t which = g_rand_int_range(random, 0, ARRAYS);
        __auto_type array = &arrays[which];
        size_t count = g_rand_int_range(random, 1, 2 << g_rand_int_range(random, 0, LONGEST_ORDER));
        array->items = array_resize(array->items, array->capacity, count, sizeof *array->items);
        array->capacity = count;
        size_t wrong = 0;
        for (size_t i = 0; i < MIN(count, array->count); i++)
            wrong += array->items[i] != i * ARRAYS + which;
        assert_int_equal(wrong, 0);
        for (size_t i = array->count; i < count; i++)
            array->items[i] = i * ARRAYS + which;
        array->count = count;
        ++*(spill_holds(array->items) ? &spilled : &kept);
    }
    for (int i = 0; i < ARRAYS; i++)
        array_free(&arrays[i]);
    arrays_limit_memory(SIZE_MAX);
    assert_true(spilled > 20 && kept > 20);
}

/* Takes pairs of a path and its contents, and NULL. */
static size_t allowed_with_files(unsigned processes, const char *const *files)
{
    g_autofree char *root = g_dir_make_tmp(NULL, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (; *files; files += 2) {
        char *path = g_build_filename(root, files[0], NULL);
        g_autofree char *folder = g_path_get_dirname(path);
        g_mkdir_with_parents(folder, 0700);
        assert_true(g_file_set_contents_full(path, files[1], -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
        g_ptr_array_add(paths, path);
    }
    size_t allowed = memory_allowed(root, processes);
    for (guint i = 0; i < paths->len; i++)
        for (char *path = paths->pdata[i]; g_str_has_prefix(path, root) && g_remove(path) == 0;)
            *strrchr(path, '/') = 0;
    return allowed;
}

TEST(the_tightest_cgroup_above_the_process_sets_the_memory)
{
    const char *const unified[] = {"proc/self/cgroup",
                                   "0::/slurm/job/step\n",
                                   "sys/fs/cgroup/slurm/job/step/memory.max",
                                   "max\n",
                                   "sys/fs/cgroup/slurm/job/memory.max",
                                   "8000000\n",
                                   "sys/fs/cgroup/slurm/memory.high",
                                   "9000000\n",
                                   NULL};
    assert_int_equal(allowed_with_files(4, unified), 2000000);
    const char *const container[] = {"proc/self/cgroup", "5:cpu:/other\n4:memory:/docker/abc\n0::/\n",
                                     "sys/fs/cgroup/memory/memory.limit_in_bytes", "7000000\n", NULL};
    assert_int_equal(allowed_with_files(1, container), 7000000);
}
