#include "recorder/finisher/clocks/sync_points.h"
#include "test/recorder/unit.h"

#include <stdlib.h>

enum { LATENCY = 2000, PERIOD = 1000000 };
#define SECOND INT64_C(1000000000)

struct host_clock {
    int64_t offset;
    double drift;
};

static int64_t clock_show(struct host_clock clock, int64_t time)
{
    return time + clock.offset + (int64_t)(clock.drift * (double)time);
}

/* Two hosts take turns at coming late. */
static void hosts_meet(struct sync_points *sync_points, const struct host_clock *clocks, uint32_t first, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t host = first; host < first + 2; host++) {
            int64_t complete = (int64_t)i * PERIOD, enter = complete - ((i + host) % 2 ? PERIOD / 2 : 0);
            sync_points_add(sync_points, host, first, i,
                            (struct sync_point_times){clock_show(clocks[host], enter),
                                                      clock_show(clocks[host], complete + LATENCY)});
        }
    }
}

static int64_t error_at(const struct skew *skew, struct host_clock clock, int64_t time)
{
    return llabs(clock_show(clock, time) + skew_at(skew, clock_show(clock, time)) - time);
}

static void offset_and_drift_are_found_from_a_sample_and_through_other_hosts(void **state)
{
    (void)state;
    const struct host_clock clocks[] = {{0, 0}, {3 * SECOND, 200e-6}, {-7 * SECOND, -50e-6}};
    struct sync_points *sync_points = sync_points_new(3);
    hosts_meet(sync_points, clocks, 0, 50000);
    hosts_meet(sync_points, clocks, 1, 50000);
    g_autofree struct skew *skews = sync_points_fit(sync_points);
    for (int64_t host = 0; host < 3; host++)
        for (int64_t time = 0; time <= 50 * SECOND; time += 25 * SECOND)
            assert_in_range(error_at(&skews[host], clocks[host], time), 0, host * LATENCY);
    sync_points_free(sync_points);
}

static void clocks_that_break_no_operation_are_left_alone(void **state)
{
    (void)state;
    const struct host_clock clocks[] = {{0, 0}, {LATENCY / 2, 0}};
    struct sync_points *sync_points = sync_points_new(2);
    hosts_meet(sync_points, clocks, 0, 100);
    g_autofree struct skew *skews = sync_points_fit(sync_points);
    assert_true(skews[1].offset == 0 && skews[1].drift == 0);
    sync_points_free(sync_points);
}

static void a_long_wait_is_not_taken_for_an_offset(void **state)
{
    (void)state;
    struct sync_point_pair pair = {.own = {5 * SECOND, 6 * SECOND + LATENCY}, .reference = {SECOND, SECOND + LATENCY}};
    struct skew skew = skew_fit(&pair, 1);
    assert_true(skew.drift == 0);
    assert_in_range(llabs(skew.offset + 5 * SECOND), 0, 10 * LATENCY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(offset_and_drift_are_found_from_a_sample_and_through_other_hosts),
        cmocka_unit_test(clocks_that_break_no_operation_are_left_alone),
        cmocka_unit_test(a_long_wait_is_not_taken_for_an_offset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
