#include "recorder/inject/sample/paths.h"

#include "recorder/inject/core/modules.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NODE_SLOTS = 1 << PATH_NODE_BITS, NODES_MAX = NODE_SLOTS / 4 * 3 };

void paths_forget(struct paths *paths)
{
    if (paths->node_count > 0)
        memset(paths->nodes, 0, sizeof paths->nodes);
    paths->node_count = 0;
}

/* realpath may allocate. `path` has room for twice PATH_MAX. */
static void module_find_path(const struct dl_phdr_info *info, char *path)
{
    const char *name = info->dlpi_name[0] ? info->dlpi_name : module_program_path();
    long folder_size = name[0] == '/' ? 0 : syscall(SYS_getcwd, path, PATH_MAX);
    if (folder_size > 0) {
        path += folder_size;
        path[-1] = '/';
    }
    *(char *)mempcpy(path, name, strnlen(name, PATH_MAX - 1)) = '\0';
}

uint32_t paths_number_module(struct paths *paths, struct walk_module *module, struct sample_file *file)
{
    if (!module->number) {
        struct journal_module *record = &paths->module.record;
        char *path = paths->module.room + offsetof(struct journal_module, path);
        module_find_path(&module->info, path);
        module_describe(&module->info, path, record);
        sample_file_append(file, record, sizeof *record + strlen(path) + 1);
        module->number = ++paths->module_count;
    }
    return module->number;
}

/* A frame whose address is 0 stands for those that could not be found. */
static uint32_t frame_define(struct paths *paths, uint32_t caller, const struct walk_frame *frame,
                             struct sample_file *file)
{
    size_t slot = (frame->address + ((uint64_t)caller << 32)) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - PATH_NODE_BITS);
    for (const struct path_node *node; (node = &paths->nodes[slot])->number; slot = (slot + 1) % NODE_SLOTS)
        if (node->address == frame->address && node->caller == caller)
            return node->number;

    /* Generated code has no known functions, so it all counts as one. */
    struct journal_frame record = {.head = {JOURNAL_FRAME, frame->address ? 0 : JOURNAL_FRAME_TRUNCATED, 0},
                                   .caller = caller};
    if (frame->module) {
        record.module = paths_number_module(paths, frame->module, file);
        record.address = frame->address - frame->module->info.dlpi_addr;
        record.function = frame->function - frame->module->info.dlpi_addr;
    }
    sample_file_append(file, &record, sizeof record);
    paths->nodes[slot] = (struct path_node){frame->address, caller, ++paths->frame_count};
    paths->node_count++;
    return paths->frame_count;
}

uint32_t path_define(struct paths *paths, const struct walk *walk, struct sample_file *file)
{
    if (paths->node_count > NODES_MAX)
        paths_forget(paths);
    uint32_t number = walk->truncated ? frame_define(paths, 0, &(struct walk_frame){0}, file) : 0;
    bool was_in_interpreter = false;
    for (unsigned i = walk->frame_count; i-- > 0;) {
        const struct walk_frame *frame = &walk->frames[i];
        bool in_interpreter = frame->module && frame->module->is_interpreter;
        /* As in a call's path, the outermost of adjacent frames in an interpreter stands for them all. */
        if (!in_interpreter || !was_in_interpreter)
            number = frame_define(paths, number, frame, file);
        was_in_interpreter = in_interpreter;
    }
    return number;
}
