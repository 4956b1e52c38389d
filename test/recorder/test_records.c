#include "recorder/finisher/journal/records.h"
#include "recorder/format/mpi.h"
#include "test/recorder/unit.h"

#include <unistd.h>

enum { RECORD = sizeof(struct journal_moment), KIND_OF_A_LATER_RELEASE = 200 };

struct thread_file {
    struct journal_thread_header header;
    struct journal_moment buffer[2];
    struct journal_moment moved[2];
};

static struct journal_moment moment(uint64_t time)
{
    return (struct journal_moment){journal_head_make(JOURNAL_ENTER, 0, RECORD), 1, time};
}

/* Records 1 and 2 have been moved out, and record 3 has overwritten the first of them in the buffer. */
static struct thread_file file_make(void)
{
    struct journal_file_header start = {JOURNAL_THREAD_MAGIC, JOURNAL_VERSION_PLAIN,
                                        sizeof(struct journal_thread_header)};
    return (struct thread_file){
        {start, 2 * RECORD, 2 * RECORD, 3 * RECORD}, {moment(3), moment(2)}, {moment(1), moment(2)}};
}

/* The records' times as digits, and '!' for damage. */
static void assert_reads(const void *file, size_t size, const char *expected)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    assert_true(g_file_set_contents(path, file, size, NULL));
    g_autoptr(GString) found = g_string_new(NULL);
    struct record_stream stream;
    struct record_file *opened = record_file_open(path, &stream, NULL);
    for (const struct journal_head *head; opened && (head = record_next(&stream));)
        g_string_append_c(found, '0' + ((const struct journal_moment *)head)->time);
    g_string_append(found, !opened ? "refused" : stream.damaged ? "!" : "");
    record_file_close(opened);
    unlink(path);
    assert_string_equal(found->str, expected);
}

TEST(moved_records_come_before_the_buffer)
{
    struct thread_file file = file_make();
    assert_reads(&file, sizeof file, "123");
}

TEST(death_amid_a_move_loses_and_repeats_nothing)
{
    struct thread_file file = file_make();
    file.buffer[0] = moment(1);
    file.header.length = 2 * RECORD;
    assert_reads(&file, sizeof file, "12");
    file.header.moved = 0;
    for (size_t size = offsetof(struct thread_file, moved); size <= sizeof file; size++)
        assert_reads(&file, size, "12");
}

TEST(a_shortened_file_is_read_up_to_the_gap)
{
    struct thread_file file = file_make();
    assert_reads(&file, sizeof file - 1, "1!");
    assert_reads(&file, sizeof file.header, "refused");
}

TEST(unknown_kinds_pass_and_short_records_do_not)
{
    struct thread_file file = file_make();
    file.moved[0].head.kind = KIND_OF_A_LATER_RELEASE;
    assert_reads(&file, sizeof file, "123");
    file.moved[1].head.words = 1;
    assert_reads(&file, sizeof file, "1!");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moved_records_come_before_the_buffer),
        cmocka_unit_test(death_amid_a_move_loses_and_repeats_nothing),
        cmocka_unit_test(a_shortened_file_is_read_up_to_the_gap),
        cmocka_unit_test(unknown_kinds_pass_and_short_records_do_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
