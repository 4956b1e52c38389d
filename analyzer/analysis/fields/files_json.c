#include "analyzer/analysis/fields/analysis_result.h"

#include "analyzer/result/json_values.h"

/* Further files have their totals only, so that the field stays small for any number of ranks. */
enum { MOST_DETAILED = 200, MOST_ROWS = 20000 };

static json_t *sums_json(const struct file_sums *sums)
{
    return json_pack("{so sI sI sI sf}", "time", json_seconds(file_sums_time(sums)), "bytes_read",
                     (json_int_t)sums->by[PATAN_IO_READ].bytes, "bytes_written",
                     (json_int_t)sums->by[PATAN_IO_WRITE].bytes, "calls", (json_int_t)file_sums_calls(sums), "rate",
                     file_sums_rate(sums));
}

static json_t *operations_json(const struct file_sums *sums)
{
    static const char *const names[] = {
        [PATAN_IO_READ] = "read",   [PATAN_IO_WRITE] = "write", [PATAN_IO_OPEN] = "open",
        [PATAN_IO_CLOSE] = "close", [PATAN_IO_SYNC] = "sync",   [PATAN_IO_OTHER] = "other"};
    json_t *operations = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (sums->by[i].calls || sums->by[i].time)
            json_object_set_new(
                operations, names[i],
                json_pack("{sI so}", "calls", (json_int_t)sums->by[i].calls, "time", json_seconds(sums->by[i].time)));
    return operations;
}

/* The file's sums by call path or else by rank, the most time first. */
static json_t *parts_json(const struct analysis *analysis, const struct file_total *file, bool by_callpath)
{
    ARRAY(struct {
        uint32_t key;
        struct file_sums sums;
    })
    parts = {0};
    struct id_map index_by_key = {0};
    span_each (index, file->uses) {
        const struct file_use *use = &analysis->files.uses.items[index];
        uint32_t key = by_callpath ? use->callpath - 1 : analysis->trace->locations.items[use->location].info.rank;
        file_sums_add(&array_find_or_add(&parts, &index_by_key, key, .key = key)->sums, &use->sums);
    }
    array_sort(&parts, file_sums_time(&a->sums) > file_sums_time(&b->sums));
    json_t *list = json_array();
    array_each (part, &parts) {
        json_t *row = json_pack("{si}", by_callpath ? "callpath" : "rank", part->key);
        json_object_update_new(row, sums_json(&part->sums));
        json_array_append_new(list, row);
    }
    array_free(&parts);
    id_map_free(&index_by_key);
    return list;
}

json_t *files_json(const struct analysis *analysis)
{
    json_t *files = NULL;
    size_t rows = 0;
    array_each (file, &analysis->files.files) {
        if (file->file == NONE)
            continue;
        json_t *object = json_pack("{ss}", "name", analysis->trace->files.items[file->file]);
        json_object_update_new(object, sums_json(&file->sums));
        json_object_set_new(object, "ranks", json_indices(file->ranks.items, file->ranks.count));
        json_object_set_new(object, "operations", operations_json(&file->sums));
        if (json_array_size(files) < MOST_DETAILED && rows < MOST_ROWS) {
            json_object_set_new(object, "by_callpath", parts_json(analysis, file, true));
            json_object_set_new(object, "by_rank", parts_json(analysis, file, false));
            rows += json_array_size(json_object_get(object, "by_callpath")) + file->ranks.count;
        }
        files = files ?: json_array();
        json_array_append_new(files, object);
    }
    return json_pack("{so*}", "files", files);
}
