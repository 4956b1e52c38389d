#include "analyzer/findings/file_uses.h"

#include "analyzer/replay/severities.h"
#include "analyzer/support/text.h"

void file_sums_add(struct file_sums *sums, const struct file_sums *more)
{
    for (size_t i = 0; i < G_N_ELEMENTS(sums->by); i++) {
        sums->by[i].time = sum_saturated(sums->by[i].time, more->by[i].time);
        sums->by[i].bytes = sum_saturated(sums->by[i].bytes, more->by[i].bytes);
        sums->by[i].calls = sum_saturated(sums->by[i].calls, more->by[i].calls);
    }
}

patan_time file_sums_time(const struct file_sums *sums)
{
    patan_time time = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(sums->by); i++)
        time = sum_saturated(time, sums->by[i].time);
    return time;
}

int64_t file_sums_calls(const struct file_sums *sums)
{
    int64_t calls = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(sums->by); i++)
        calls = sum_saturated(calls, sums->by[i].calls);
    return calls;
}

double file_sums_rate(const struct file_sums *sums)
{
    double bytes = (double)sums->by[PATAN_IO_READ].bytes + (double)sums->by[PATAN_IO_WRITE].bytes;
    return file_sums_time(sums) ? bytes * PATAN_SECOND / (double)file_sums_time(sums) : 0;
}

char *file_sums_rate_text(const struct file_sums *sums)
{
    g_autofree char *bytes = text_bytes(file_sums_rate(sums));
    return file_sums_rate(sums) ? g_strconcat(bytes, "/s", NULL) : NULL;
}

struct measuring {
    const struct trace *trace;
    struct exchange *exchange;
};

static patan_time counted_time(const struct trace *trace, const struct location *location,
                               const struct file_access *access)
{
    patan_time time = file_access_time(location, access);
    if (access->is_sum || during_is_all(trace))
        return (patan_time)during_amount(trace, location, access->call.position, time);
    struct stretch call = {moment_time(trace, access->call), call_leave_time(trace, access->call)};
    return (patan_time)amount_within(time, call, trace->during);
}

static void measure_location(uint32_t index, void *context)
{
    const struct measuring *measuring = context;
    const struct location *location = &measuring->trace->locations.items[index];
    const struct location_facts *facts = &process_location(measuring->trace, location->info.rank, 0)->facts;
    ARRAY(struct file_use) uses = {0};
    struct id_map index_by_key = {0};
    array_each (access, &location->records.file_accesses) {
        uint32_t callpath = location_callpath(location, access->call.position);
        if (callpath == OUTSIDE || measuring->trace->tree.nodes.items[callpath].is_excluded)
            continue;
        patan_time time = counted_time(measuring->trace, location, access),
                   enter = moment_time(measuring->trace, access->call);
        uint64_t calls = during_amount(measuring->trace, location, access->call.position, access->count);
        uint64_t bytes = during_amount(measuring->trace, location, access->call.position, access->bytes);
        if (!time && !calls && !bytes && !during_is_all(measuring->trace))
            continue;
        struct file_use *use = array_find_or_add(&uses, &index_by_key, id_pair(access->file, callpath), access->file,
                                                 callpath, .location = index);
        __auto_type sum = &use->sums.by[access->operation];
        if (facts->initialised != INT64_MAX &&
            (enter < facts->initialised || (facts->finalising != INT64_MIN && enter > facts->finalising)))
            use->outside_phase = sum_saturated(use->outside_phase, time);
        sum->time = sum_saturated(sum->time, time);
        sum->bytes = sum_saturated(sum->bytes, bytes);
        sum->calls = sum_saturated(sum->calls, calls);
    }
    struct outbox outbox = {.from = index};
    array_each (use, &uses)
        *outbox_push(&outbox, COLLECTOR, struct file_use) = *use;
    exchange_hand_in(measuring->exchange, &outbox);
    array_free(&uses);
    id_map_free(&index_by_key);
}

void file_uses_measure(struct file_uses *uses, const struct trace *trace, struct exchange *exchange)
{
    *uses = (struct file_uses){0};
    exchange_each_location(exchange, measure_location, &(struct measuring){trace, exchange});
    exchange_collect_into(&uses->uses, exchange, COLLECTOR);
    array_sort(&uses->uses, a->file != b->file ? a->file < b->file
                                               : id_pair(a->location, a->callpath) < id_pair(b->location, b->callpath));
    for (uint32_t i = 0; i < uses->uses.count; i++) {
        const struct file_use *use = &uses->uses.items[i];
        if (!uses->files.count || array_last(&uses->files)->file != use->file)
            *array_push(&uses->files) = (struct file_total){use->file, .uses = {i, i}};
        struct file_total *file = array_last(&uses->files);
        uint32_t rank = trace->locations.items[use->location].info.rank;
        if (!file->ranks.count || *array_last(&file->ranks) != rank)
            *array_push(&file->ranks) = rank;
        file->uses.end++;
        file_sums_add(&file->sums, &use->sums);
        file_sums_add(&uses->all, &use->sums);
    }
    array_sort(&uses->files, file_sums_time(&a->sums) > file_sums_time(&b->sums));
}

void file_uses_free(struct file_uses *uses)
{
    array_each (file, &uses->files)
        array_free(&file->ranks);
    array_free(&uses->files);
    array_free(&uses->uses);
}
