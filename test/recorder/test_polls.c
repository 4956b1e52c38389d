#include "recorder/format/mpi.h"
#include "recorder/inject/core/polls.h"
#include "test/recorder/unit.h"

#include <string.h>

enum { CAPACITY = 1 << 20, ROOMY = 4096, SITES = JOURNAL_POLL_SITES_MAX + 4 };

static _Alignas(JOURNAL_ALIGNMENT) char buffer[ROOMY], file[CAPACITY];
static struct journal_thread_header header;
static struct journal journal;

static void buffer_move(struct journal *moved)
{
    assert_true(header.length <= CAPACITY);
    memcpy(file + header.moved, buffer, header.length - header.moved);
    header.moved = header.length;
    moved->cursor = buffer;
    memset(buffer, 0, sizeof buffer);
}

static void journal_open(size_t buffer_size)
{
    header = (struct journal_thread_header){0};
    journal = (struct journal){.cursor = buffer,
                               .end = buffer + buffer_size,
                               .header = &header,
                               .ticks_per_ms = 1000000,
                               .check_due = UINT64_MAX,
                               .move = buffer_move};
}

static void moment_append(enum journal_kind kind, uint32_t site)
{
    JOURNAL_APPEND(&journal, journal_moment, kind, 0, .site = site, .time = clock_read(journal.clock));
}

static void poll_in_vain(uint32_t site, bool calls_back)
{
    moment_append(JOURNAL_ENTER, site);
    struct poll poll = poll_begin(&journal);
    JOURNAL_APPEND(&journal, journal_receive, JOURNAL_RECEIVE, JOURNAL_PROBE, .tag = 1);
    poll.call_length = journal.length;
    if (calls_back) {
        moment_append(JOURNAL_ENTER, SITES);
        moment_append(JOURNAL_RETURN, 0);
    }
    poll_return_fruitless(&journal, &poll);
}

struct tally {
    unsigned polls[SITES];
    unsigned callbacks;
};

static struct tally journal_tally(void)
{
    buffer_move(&journal);
    struct tally tally = {0};
    uint32_t site = 0;
    for (size_t offset = 0; offset < header.length;) {
        const struct journal_head *head = (const void *)(file + offset);
        assert_int_not_equal(head->words, 0);
        if (head->kind == JOURNAL_ENTER && ((const struct journal_moment *)head)->site == SITES)
            tally.callbacks++;
        else if (head->kind == JOURNAL_ENTER)
            site = ((const struct journal_moment *)head)->site;
        else if (head->kind == JOURNAL_POLLS)
            tally.polls[site] += ((const struct journal_polls *)head)->count;
        offset += head->words * JOURNAL_ALIGNMENT;
    }
    return tally;
}

TEST(no_poll_is_lost_wherever_the_buffer_ends)
{
    for (size_t size = 40; size < 400; size += JOURNAL_ALIGNMENT) {
        journal_open(size);
        for (int i = 0; i < 300; i++)
            poll_in_vain(i % 3, false);
        struct tally tally = journal_tally();
        for (int site = 0; site < 3; site++)
            assert_int_equal(tally.polls[site], 100);
    }
}

TEST(more_sites_than_a_run_holds_are_all_counted)
{
    journal_open(ROOMY);
    for (int i = 0; i < 10 * SITES; i++)
        poll_in_vain(i % SITES, false);
    struct tally tally = journal_tally();
    for (int site = 0; site < SITES; site++)
        assert_int_equal(tally.polls[site], 10);
}

TEST(a_callbacks_calls_are_not_folded_away)
{
    journal_open(ROOMY);
    for (int i = 0; i < 30; i++)
        poll_in_vain(0, i % 3 == 1);
    struct tally tally = journal_tally();
    assert_int_equal(tally.polls[0], 30);
    assert_int_equal(tally.callbacks, 10);
}

static uint64_t polls_journal_at_rate(uint32_t ticks_per_ms)
{
    journal_open(ROOMY);
    journal.ticks_per_ms = ticks_per_ms;
    for (int i = 0; i < 30; i++)
        poll_in_vain(0, false);
    return journal.length;
}

TEST(the_length_of_a_run_follows_the_clocks_rate)
{
    assert_int_equal(polls_journal_at_rate(0), 30 * polls_journal_at_rate(UINT32_MAX));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_poll_is_lost_wherever_the_buffer_ends),
        cmocka_unit_test(more_sites_than_a_run_holds_are_all_counted),
        cmocka_unit_test(a_callbacks_calls_are_not_folded_away),
        cmocka_unit_test(the_length_of_a_run_follows_the_clocks_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
