#include "recorder/finisher/journal/process.h"

#include "recorder/common/process_identity.h"
#include "recorder/format/description.h"
#include "recorder/format/io.h"
#include "recorder/format/launch.h"
#include "recorder/format/node_buffers.h"

#include <string.h>

static bool identity_is_sound(const struct journal_process *identity)
{
    return record_text(&identity->head, identity->program) && memchr(identity->host, '\0', sizeof identity->host) &&
           memchr(identity->boot_id, '\0', sizeof identity->boot_id);
}

static bool record_is_sound(const struct process *process, const struct journal_head *head)
{
    const void *record = head;
    switch (head->kind) {
    case JOURNAL_PROCESS:
        return identity_is_sound(record);
    case JOURNAL_PLACE:
    case JOURNAL_WORLD: {
        const struct journal_world *world = record;
        return record_size(head) >= sizeof *world && record_text(head, world->job) && world->rank < world->size;
    }
    case JOURNAL_MODULE: {
        const struct journal_module *module = record;
        return record_text(head, module->path) && module->build_id_size <= sizeof module->build_id;
    }
    case JOURNAL_FRAME: {
        const struct journal_frame *frame = record;
        return frame->caller <= process->frames->len && frame->module <= process->modules->len &&
               (head->detail != JOURNAL_FRAME_PYTHON || frame->function - 1 < process->python_functions->len);
    }
    case JOURNAL_PYTHON_FUNCTION: {
        const struct journal_python_function *function = record;
        return record_text(head, function->name) && record_text(head, strchr(function->name, '\0') + 1);
    }
    case JOURNAL_SITE: {
        const struct journal_site *site = record;
        return record_text(head, site->name) && site->caller <= process->frames->len;
    }
    case JOURNAL_GROUP: {
        const struct journal_group *group = record;
        return group->run_count <= (record_size(head) - sizeof *group) / sizeof *group->runs;
    }
    case JOURNAL_IO_FILE:
        return record_text(head, ((const struct journal_io_file *)record)->path);
    case JOURNAL_PLACEMENT:
        return record_text(head, ((const struct journal_placement *)record)->text);
    case JOURNAL_UNSEEN:
        return record_text(head, ((const struct journal_unseen *)record)->text);
    case JOURNAL_DESCRIPTION:
        return record_text(head, ((const struct journal_description *)record)->text);
    case JOURNAL_MEMORY:
        return record_size(head) >= sizeof(struct journal_memory);
    case JOURNAL_MEMORY_LIMITS:
        return record_size(head) >= sizeof(struct journal_memory_limits);
    default:
        return true;
    }
}

static void process_take_record(struct process *process, const struct journal_head *head)
{
    void *record = (void *)head;
    switch (head->kind) {
    case JOURNAL_PROCESS:
        process->identity = record;
        break;
    case JOURNAL_ANCHOR:
        anchor_span_add(&process->anchors, record);
        break;
    case JOURNAL_WORLD:
        process->world = record;
        break;
    case JOURNAL_PLACE:
        process->place = record;
        break;
    case JOURNAL_THREAD:
        g_ptr_array_add(process->threads, record);
        break;
    case JOURNAL_MODULE:
        g_ptr_array_add(process->modules, record);
        break;
    case JOURNAL_FRAME:
        g_ptr_array_add(process->frames, record);
        break;
    case JOURNAL_PYTHON_FUNCTION:
        g_ptr_array_add(process->python_functions, record);
        break;
    case JOURNAL_SITE:
        g_ptr_array_add(process->sites, record);
        break;
    case JOURNAL_GROUP:
        g_ptr_array_add(process->groups, record);
        break;
    case JOURNAL_UNSEEN:
        g_ptr_array_add(process->unseen, record);
        break;
    case JOURNAL_IO_FILE:
        g_ptr_array_add(process->adapter_records, record);
        break;
    case JOURNAL_PLACEMENT:
        if (head->detail < PLACEMENT_FACT_COUNT)
            process->placement[head->detail] = ((const struct journal_placement *)record)->text;
        break;
    case JOURNAL_DESCRIPTION:
        g_ptr_array_add(process->descriptions, record);
        break;
    case JOURNAL_MEMORY:
        g_ptr_array_add(process->memory, record);
        break;
    case JOURNAL_MEMORY_LIMITS:
        process->memory_limits = record;
        break;
    case JOURNAL_EXIT:
        process->exit = record;
        break;
    case JOURNAL_STOP:
        process->stop = record;
        break;
    default:
        if (head->kind > JOURNAL_LAST_RESULT)
            g_ptr_array_add(process->adapter_records, record);
        break;
    }
}

static int thread_compare(const void *a, const void *b)
{
    uint32_t left = (*(const struct journal_thread *const *)a)->number;
    uint32_t right = (*(const struct journal_thread *const *)b)->number;
    return (left > right) - (left < right);
}

struct process *process_read(const char *path, GError **error)
{
    g_autofree char *path_stem = g_strndup(path, strlen(path) - strlen(JOURNAL_PROCESS_SUFFIX));
    g_autofree char *marker = g_strconcat(path_stem, NODE_BUFFERS_MARKER_SUFFIX, NULL);
    /* Once the marker is gone, the files are whole. So it is looked for first. */
    bool has_buffers_on_node = g_file_test(marker, G_FILE_TEST_EXISTS);
    char *data;
    size_t size;
    if (!g_file_get_contents(path, &data, &size, error))
        return NULL;
    g_autoptr(GBytes) contents = process_file_unpack(data, size);
    struct record_stream stream = {0};
    if (!record_stream_open_process(&stream, contents, error))
        return NULL;

    struct process *process = g_new(struct process, 1);
    *process = (struct process){.path_stem = g_steal_pointer(&path_stem),
                                .has_buffers_on_node = has_buffers_on_node,
                                .contents = g_steal_pointer(&contents),
                                .threads = g_ptr_array_new(),
                                .modules = g_ptr_array_new(),
                                .python_functions = g_ptr_array_new(),
                                .frames = g_ptr_array_new(),
                                .sites = g_ptr_array_new(),
                                .groups = g_ptr_array_new(),
                                .unseen = g_ptr_array_new(),
                                .descriptions = g_ptr_array_new(),
                                .memory = g_ptr_array_new(),
                                .size = record_stream_size(&stream),
                                .adapter_records = g_ptr_array_new(),
                                .additions = g_ptr_array_new_with_free_func(g_free)};
    /* What follows a stop is the rest of the record that could not be written. */
    for (const struct journal_head *head; !process->stop && (head = record_next(&stream));) {
        if (record_is_sound(process, head))
            process_take_record(process, head);
        else
            record_stream_reject(&stream);
    }
    process->damaged = stream.damaged;
    g_ptr_array_sort(process->threads, thread_compare);
    return process;
}

void process_free(struct process *process)
{
    g_ptr_array_unref(process->threads);
    g_ptr_array_unref(process->modules);
    g_ptr_array_unref(process->python_functions);
    g_ptr_array_unref(process->frames);
    g_ptr_array_unref(process->sites);
    g_ptr_array_unref(process->groups);
    g_ptr_array_unref(process->unseen);
    g_ptr_array_unref(process->descriptions);
    g_ptr_array_unref(process->memory);
    g_ptr_array_unref(process->adapter_records);
    g_ptr_array_unref(process->additions);
    g_clear_pointer(&process->warnings, g_ptr_array_unref);
    g_bytes_unref(process->contents);
    g_free(process->path_stem);
    g_free(process);
}

bool processes_read(GPtrArray *processes, const char *folder, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    if (!listing)
        return false;
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < processes->len; i++) {
        const struct process *process = processes->pdata[i];
        g_hash_table_add(known, g_strconcat(basename(process->path_stem), JOURNAL_PROCESS_SUFFIX, NULL));
    }
    for (const char *name; (name = g_dir_read_name(listing));) {
        if (!g_str_has_suffix(name, JOURNAL_PROCESS_SUFFIX) || g_hash_table_contains(known, name))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct process *process = process_read(path, error);
        if (!process) {
            g_prefix_error(error, "cannot read %s: ", path);
            return false;
        }
        g_ptr_array_add(processes, process);
    }
    return true;
}

uint64_t process_record_bytes(const struct process *process)
{
    uint64_t bytes = 0;
    for (guint i = 0; i < process->threads->len; i++) {
        const struct journal_thread *thread = process->threads->pdata[i];
        g_autofree char *path = process_file_path(process, thread->number, JOURNAL_THREAD_SUFFIX);
        struct record_file *file = record_file_open(path, &(struct record_stream){0}, NULL);
        bytes += file ? record_file_bytes(file) : 0;
        record_file_close(file);
    }
    return bytes;
}

char *process_file_path(const struct process *process, uint32_t number, const char *suffix)
{
    return g_strdup_printf("%s.%u%s", process->path_stem, number, suffix);
}

enum process_liveness process_liveness(const struct process *process)
{
    const struct journal_process *identity = process->identity;
    if (!identity || process->exit || process->stop || process->is_in_snapshot)
        return PROCESS_ENDED;

    char boot_id[sizeof identity->boot_id];
    boot_id_read(boot_id, sizeof boot_id);
    if (strcmp(boot_id, identity->boot_id) != 0 || identity->birth == 0)
        return PROCESS_OUT_OF_SIGHT;
    return process_birth_read(identity->pid) == identity->birth ? PROCESS_RUNNING : PROCESS_ENDED;
}
