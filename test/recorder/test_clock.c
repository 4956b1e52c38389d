#include "recorder/finisher/clocks/clock.h"
#include "test/recorder/unit.h"

#define SECOND UINT64_C(1000000000)

/* A counter of 2.5 GHz, on a host whose real-time clock is set back by a minute during the run. */
static const struct journal_anchor start = {.time = 1000, .monotonic_ns = 7 * SECOND, .realtime_ns = 900 * SECOND};
static const struct journal_anchor middle = {.time = 2000, .monotonic_ns = 7 * SECOND + 1, .realtime_ns = 900 * SECOND};
static const struct journal_anchor end = {
    .time = 1000 + 25 * SECOND, .monotonic_ns = 17 * SECOND, .realtime_ns = 850 * SECOND};

static struct clock clock_of_host(void)
{
    struct anchor_span span = {0};
    anchor_span_add(&span, &middle);
    anchor_span_add(&span, &end);
    anchor_span_add(&span, &start);
    return clock_fit(span, 898 * SECOND);
}

TEST(the_outermost_anchors_set_the_rate_and_the_first_sets_the_offset)
{
    struct clock clock = clock_of_host();
    assert_int_equal(clock_convert(&clock, 1000), 2 * SECOND);
    assert_in_range(clock_convert(&clock, 1000 + 5 * SECOND), 4 * SECOND - 1, 4 * SECOND);
}

TEST(a_month_neither_overflows_nor_drifts)
{
    struct clock clock = clock_of_host();
    uint64_t month = SECOND * 3600 * 24 * 30;
    assert_in_range(clock_convert(&clock, 1000 + month / 2 * 5) - 2 * SECOND, month - 50, month);
}

TEST(a_tick_before_the_first_anchor_does_not_wrap)
{
    struct clock clock = clock_of_host();
    assert_int_equal(clock_convert(&clock, 999), 2 * SECOND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_outermost_anchors_set_the_rate_and_the_first_sets_the_offset),
        cmocka_unit_test(a_month_neither_overflows_nor_drifts),
        cmocka_unit_test(a_tick_before_the_first_anchor_does_not_wrap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
