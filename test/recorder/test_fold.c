/* The fold's core, on journals with exact times and with an adapter of the test's own. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <errno.h>
#include <glib.h>

#include "recorder/inject/fold/adapter.h"

enum { OPEN = 240, CLOSE = 241, WEIGHT = 242, PINNED = 243, UNKNOWN = 244, NESTED_SITE = 9, SITES = 10 };

static void take(G_GNUC_UNUSED void *state, struct fold *fold, const struct journal_head *head)
{
    const struct journal_moment *record = (const struct journal_moment *)head;
    if (head->kind == WEIGHT) {
        fold_sum(fold, fold->call.path, WEIGHT, 0, 0, 0)[0] += record->site;
        return;
    }
    fold_advance(fold, record->time);
    if (head->kind == OPEN)
        fold_enter(fold, fold_path_find(fold, fold_here(fold), head), true);
    else if (head->kind == CLOSE)
        fold_leave_to(fold, fold->depth - 1);
}

static const uint8_t kinds[UINT8_MAX + 1] = {
    [OPEN] = FOLD_TIMED, [CLOSE] = FOLD_TIMED, [WEIGHT] = FOLD_AFTER, [PINNED] = FOLD_TIMED | FOLD_KEPT};
const struct fold_adapter *const fold_adapters[FOLD_ADAPTERS_MAX + 1] = {
    &(const struct fold_adapter){.kinds = kinds, .take = take}};

bool fold_site_is_nested(uint32_t site)
{
    return site == NESTED_SITE;
}

static void put(GByteArray *journal, uint8_t kind, uint32_t site, uint64_t time)
{
    struct journal_moment record = {journal_head_make(kind, 0, sizeof record), site, time};
    g_byte_array_append(journal, (const guint8 *)&record, sizeof record);
}

static void put_call(GByteArray *journal, uint32_t site, uint64_t from, uint64_t until)
{
    put(journal, JOURNAL_ENTER, site, from);
    put(journal, WEIGHT, 3, 0);
    put(journal, JOURNAL_RETURN, 0, until);
}

struct job {
    uint64_t period, length;
    GByteArray *output;
};

static bool job_keeps(void *context, uint64_t time, uint64_t *until)
{
    const struct job *job = context;
    bool keeps = time % job->period < job->length;
    *until = time - time % job->period + (keeps ? job->length : job->period);
    return keeps;
}

static int job_write(void *context, const void *records, size_t size)
{
    g_byte_array_append(((struct job *)context)->output, records, size);
    return 0;
}

static GByteArray *folded(const GByteArray *journal, uint64_t period, uint64_t length, size_t piece, bool flushes)
{
    struct job job = {period, length, g_byte_array_new()};
    struct fold *fold = fold_open((struct fold_client){job_keeps, job_write, &job});
    for (size_t at = 0, end; at < journal->len; at = end) {
        end = MIN(at + piece, journal->len);
        assert_int_equal(fold_feed(fold, journal->data + at, end - at), 0);
        if (flushes || end == journal->len)
            assert_int_equal(fold_flush(fold, journal->data + end, journal->len - end), 0);
    }
    assert_int_equal(fold_count(fold).copied + fold_count(fold).for_gaps, job.output->len);
    fold_close(fold);
    return job.output;
}

/* Of kept records and of gaps together. */
struct totals {
    uint64_t ticks[SITES], visits[SITES], weight;
};

struct reading {
    struct totals totals;
    uint64_t now, gaps, lost, kept_calls;
    uint32_t stack[1000], depth;
};

static void gap_read(struct reading *reading, const uint8_t **cursor)
{
    const struct journal_gap *gap = (const struct journal_gap *)*cursor;
    uint32_t sites[10000] = {0}, count = 0;
    uint64_t ticks = 0;
    for (const struct journal_head *head = &gap->head; head->kind != JOURNAL_GAP_END;) {
        head = (const struct journal_head *)(*cursor += fold_record_size(head));
        const struct journal_gap_path *path = (const struct journal_gap_path *)head;
        if (head->kind == JOURNAL_GAP_PATH) {
            bool has_key = head->detail == JOURNAL_PATH_CALL || head->detail == JOURNAL_PATH_SCOPE;
            assert_true(count < G_N_ELEMENTS(sites) && path->parent < MAX(count, 1));
            uint32_t site = sites[count++] = has_key ? path->key->site : sites[path->parent];
            reading->totals.ticks[site] += path->ticks;
            reading->totals.visits[site] += has_key ? path->visits : 0;
            ticks += path->ticks;
        } else if (head->kind == JOURNAL_GAP_SUM && head->detail != JOURNAL_SAMPLE_SUM) {
            reading->totals.weight += ((const struct journal_gap_sum *)head)->amounts[0];
        } else if (head->kind == JOURNAL_GAP_RESUME) {
            reading->depth = 0;
        } else if (head->kind == OPEN) {
            reading->stack[++reading->depth] = ((const struct journal_moment *)head)->site;
        }
    }
    assert_int_equal(ticks, gap->end_time - gap->time);
    reading->now = gap->end_time;
    reading->lost += gap->lost;
    reading->gaps++;
}

static struct reading journal_read(const GByteArray *journal)
{
    struct reading reading = {0};
    for (const uint8_t *at = journal->data; at < journal->data + journal->len;
         at += fold_record_size((const struct journal_head *)at)) {
        const struct journal_moment *record = (const struct journal_moment *)at;
        uint8_t kind = record->head.kind;
        if (kind == WEIGHT || kind == UNKNOWN) {
            reading.totals.weight += kind == WEIGHT ? record->site : 0;
            continue;
        }
        assert_true(record->time >= reading.now);
        reading.totals.ticks[reading.stack[reading.depth]] += record->time - reading.now;
        reading.now = record->time;
        reading.kept_calls += kind == JOURNAL_ENTER;
        if (kind == JOURNAL_GAP_BEGIN)
            gap_read(&reading, &at);
        else if (kind == JOURNAL_ENTER || kind == OPEN)
            reading.totals.visits[reading.stack[++reading.depth] = record->site]++;
        else if (kind != PINNED)
            reading.depth--;
    }
    return reading;
}

/* Scopes have the sites from 1 to 3. */
static GByteArray *journal_invent(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GByteArray *journal = g_byte_array_new();
    uint64_t now = 1;
#define LATER (now += g_rand_int_range(random, 0, g_rand_int_range(random, 0, 50) ? 10 : 1500))
    for (int step = 0, depth = 0; step < 2000; step++) {
        int choice = g_rand_int_range(random, 0, 10);
        if (choice == 0 && depth < 3) {
            put(journal, OPEN, g_rand_int_range(random, 1, 4), LATER);
            depth++;
        } else if (choice == 1 && depth > 0) {
            put(journal, CLOSE, 0, LATER);
            depth--;
        } else {
            put(journal, JOURNAL_ENTER, g_rand_int_range(random, 4, NESTED_SITE), LATER);
            put(journal, WEIGHT, step + 1, 0);
            for (int i = 0; choice == 2 && i < 2; i++) {
                uint64_t from = LATER;
                put_call(journal, NESTED_SITE, from, LATER);
            }
            put(journal, JOURNAL_RETURN, 0, LATER);
        }
    }
    return journal;
}

static void assert_same_totals(const GByteArray *a, const GByteArray *b)
{
    struct reading first = journal_read(a), second = journal_read(b);
    assert_memory_equal(&first.totals, &second.totals, sizeof first.totals);
}

static void totals_survive_any_flushes_and_any_number_of_folds(G_GNUC_UNUSED void **state)
{
    for (guint32 seed = 1; seed <= 40; seed++) {
        g_autoptr(GByteArray) whole = journal_invent(seed);
        g_autoptr(GByteArray) once = folded(whole, 512, 128, seed * sizeof(struct journal_moment), true);
        g_autoptr(GByteArray) twice = folded(once, 2048, 64, seed * JOURNAL_ALIGNMENT, false);
        g_autoptr(GByteArray) direct = folded(whole, 2048, 64, whole->len, false);
        assert_same_totals(whole, once);
        assert_same_totals(whole, twice);
        assert_true(journal_read(direct).kept_calls < journal_read(whole).kept_calls / 10);
        assert_int_equal(journal_read(twice).kept_calls, journal_read(direct).kept_calls);
        assert_int_equal(journal_read(twice).lost, 0);
    }
}

static void the_output_does_not_depend_on_how_the_input_is_divided(G_GNUC_UNUSED void **state)
{
    g_autoptr(GByteArray) whole = journal_invent(1);
    g_autoptr(GByteArray) expected = folded(whole, 512, 128, whole->len, false);
    for (size_t piece = JOURNAL_ALIGNMENT; piece < 20000; piece *= 3) {
        g_autoptr(GByteArray) found = folded(whole, 512, 128, piece, false);
        assert_int_equal(found->len, expected->len);
        assert_memory_equal(found->data, expected->data, expected->len);
    }
}

static void calls_that_overlap_a_stretch_and_pinned_records_are_kept(G_GNUC_UNUSED void **state)
{
    g_autoptr(GByteArray) whole = g_byte_array_new();
    put_call(whole, 4, 1090, 1150); /* out of a stretch */
    put_call(whole, 5, 1200, 1300);
    put(whole, PINNED, 0, 1400);
    put(whole, JOURNAL_ENTER, 5, 1500);
    put(whole, UNKNOWN, 0, 0);
    put(whole, JOURNAL_RETURN, 0, 1600);
    put_call(whole, 6, 1900, 3500); /* across two */
    put_call(whole, 5, 3600, 3700);
    put_call(whole, 7, 4050, 4060);
    g_autoptr(GByteArray) result = folded(whole, 1000, 100, whole->len, false);
    assert_same_totals(whole, result);
    struct reading reading = journal_read(result);
    assert_int_equal(reading.kept_calls, 3);
    assert_int_equal(reading.gaps, 3);
    assert_int_equal(reading.lost, 1);
}

static void a_callback_that_goes_on_for_ever_is_folded_and_that_is_said(G_GNUC_UNUSED void **state)
{
    enum { CALLS = 100000 };
    g_autoptr(GByteArray) whole = g_byte_array_new();
    put(whole, JOURNAL_ENTER, 4, 1);
    for (uint64_t i = 1; i <= CALLS; i++)
        put_call(whole, NESTED_SITE, 10 * i, 10 * i + 5);
    g_autoptr(GByteArray) result = folded(whole, UINT32_MAX, 0, 1 << 16, false);
    struct reading reading = journal_read(result);
    assert_true(result->len < whole->len / 8);
    assert_int_equal(reading.totals.visits[NESTED_SITE], CALLS);
    assert_int_equal(reading.lost, 1);
}

static int write_fails(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const void *records, G_GNUC_UNUSED size_t size)
{
    return ENOSPC;
}

static void errors_are_returned(G_GNUC_UNUSED void **state)
{
    g_autoptr(GByteArray) whole = journal_invent(1), output = g_byte_array_new();
    struct job job = {512, 128, output};
    struct fold *fold = fold_open((struct fold_client){job_keeps, write_fails, &job});
    assert_int_equal(fold_feed(fold, whole->data, whole->len), ENOSPC);
    fold_close(fold);

    ((struct journal_moment *)whole->data)[100].head.words = 0;
    fold = fold_open((struct fold_client){job_keeps, job_write, &job});
    assert_int_equal(fold_feed(fold, whole->data, whole->len) ?: fold_flush(fold, NULL, 0), EINVAL);
    fold_close(fold);
}

static void a_table_finds_what_was_inserted_and_not_removed(G_GNUC_UNUSED void **state)
{
    enum { KEYS = 300 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct fold_table table = {0};
    bool is_present[KEYS] = {0};
    for (int step = 0; step < 100000; step++) {
        uint64_t number = g_rand_int_range(random, 0, KEYS);
        struct fold_key key = {number % 7, number * number * number, 0}, *entry = fold_table_find(&table, key);
        assert_int_equal(entry != NULL, is_present[number]);
        if (entry)
            fold_table_remove(&table, entry);
        else
            assert_non_null(fold_table_insert(&table, key, sizeof key));
        is_present[number] = !entry;
    }
    uint32_t count = 0;
    for (const void *entry = NULL; (entry = fold_table_next(&table, entry));)
        count++;
    assert_int_equal(count, table.count);
    fold_table_free(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(totals_survive_any_flushes_and_any_number_of_folds),
                                       cmocka_unit_test(the_output_does_not_depend_on_how_the_input_is_divided),
                                       cmocka_unit_test(calls_that_overlap_a_stretch_and_pinned_records_are_kept),
                                       cmocka_unit_test(a_callback_that_goes_on_for_ever_is_folded_and_that_is_said),
                                       cmocka_unit_test(errors_are_returned),
                                       cmocka_unit_test(a_table_finds_what_was_inserted_and_not_removed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
