#include "recorder/common/packing.h"
#include "recorder/finisher/journal/records.h"
#include "recorder/format/mpi.h"
#include "test/recorder/unit.h"

#include <string.h>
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

/* Records of any size, whose words have `bits` random bits. */
static GArray *records_draw(GRand *random, unsigned bits, size_t least_words)
{
    GArray *words = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    while (words->len < least_words) {
        uint64_t count = g_rand_int_range(random, 1, g_rand_int_range(random, 0, 50) ? 6 : 600);
        for (uint64_t i = 0; i < count; i++) {
            uint64_t word = ((uint64_t)g_rand_int(random) << 32 | g_rand_int(random)) >> (64 - bits);
            word = i > 0 ? word : (word & ~0xffff0000ULL) | count << 16;
            g_array_append_val(words, word);
        }
    }
    return words;
}

TEST(any_records_survive_packing_and_no_damage_does)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (unsigned bits = 1; bits <= 64; bits++) {
        g_autoptr(GArray) words = records_draw(random, bits, bits % 4 ? 2000 * bits : bits / 4 * 3 - 2);
        size_t bytes = words->len * sizeof(uint64_t);
        g_autofree struct journal_block_header *block = g_malloc(block_size_max(bytes));
        g_autofree char *unpacked = g_malloc(bytes);
        size_t size = block_pack(block, words->data, bytes);
        assert_true(size <= sizeof *block + (bits < 16 && bits % 4 ? bytes / 2 : bytes));
        block = g_realloc(block, size);
        assert_true(block_unpack(block, unpacked));
        assert_memory_equal(unpacked, words->data, bytes);
        ((char *)(block + 1))[g_rand_int_range(random, 0, (int)block->size)] ^= 0x10;
        assert_false(block_unpack(block, unpacked));
    }
}

TEST(a_packed_file_counts_its_records_unpacked)
{
    struct thread_file plain = file_make();
    plain.header.file.version = JOURNAL_VERSION_PACKED;
    _Alignas(JOURNAL_ALIGNMENT) char file[512];
    size_t size = offsetof(struct thread_file, moved);
    memcpy(file, &plain, size);
    /* The last block has been written, and `moved` does not count it yet. */
    for (int i = 0; i < 3; i++)
        size += block_pack((void *)(file + size), &plain.moved[i % 2], RECORD);
    assert_reads(file, size, "123");
    assert_reads(file, size - sizeof(struct journal_block_header) - RECORD - 1, "1!");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moved_records_come_before_the_buffer),
        cmocka_unit_test(death_amid_a_move_loses_and_repeats_nothing),
        cmocka_unit_test(a_shortened_file_is_read_up_to_the_gap),
        cmocka_unit_test(unknown_kinds_pass_and_short_records_do_not),
        cmocka_unit_test(any_records_survive_packing_and_no_damage_does),
        cmocka_unit_test(a_packed_file_counts_its_records_unpacked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
