#include "recorder/finisher/adapters/mpi/compact.h"
#include "test/recorder/unit.h"

TEST(a_compact_send_is_on_the_latest_communicator_but_a_probes)
{
    struct compact_expander expander = {0};
    struct journal_receive receive = {{JOURNAL_RECEIVE, JOURNAL_IMMEDIATE, 3}, .comm = 70};
    struct journal_receive probe = {{JOURNAL_RECEIVE, JOURNAL_PROBE, 3}, .comm = 80};
    struct journal_compact compact = {{JOURNAL_COMPACT_SEND, JOURNAL_PERSISTENT, 2}, 5, 6, UINT32_MAX};
    argument_expand(&expander, &receive.head);
    argument_expand(&expander, &probe.head);
    struct journal_send expected = {{JOURNAL_SEND, JOURNAL_PERSISTENT, 4}, 5, 6, .comm = 70, .bytes = UINT32_MAX};
    assert_memory_equal(argument_expand(&expander, &compact.head), &expected, sizeof expected);
}

TEST(a_compact_status_has_its_index_in_the_detail)
{
    struct compact_expander expander = {0};
    struct journal_compact compact = {{JOURNAL_COMPACT_STATUS, 255, 2}, JOURNAL_NO_PEER, 6, 7};
    struct journal_status expected = {{JOURNAL_STATUS, JOURNAL_DONE, 3}, 255, JOURNAL_NO_PEER, 6, 7};
    assert_memory_equal(result_expand(&expander, &compact.head), &expected, sizeof expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_compact_send_is_on_the_latest_communicator_but_a_probes),
        cmocka_unit_test(a_compact_status_has_its_index_in_the_detail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
