/* The outline, the windows and the message sums. */
#include "harness.h"
#include "random_trace.h"

enum { SEEDS = 12 };

static struct flow flows_sum(const struct traffic *traffic, uint32_t sender, uint32_t receiver)
{
    struct flow sum = {0};
    array_each (flow, &traffic->flows) {
        if (sender == NONE || (flow->key.sender == sender && flow->key.receiver == receiver)) {
            sum = (struct flow){flow->key, sum.messages + flow->messages, sum.bytes + flow->bytes,
                                sum.waiting + flow->waiting};
        }
    }
    return sum;
}

static const struct analysis *analyse_sliced(unsigned threads, const char *script)
{
    return analyse_as((struct analysis_options){.threads = threads, .slices = 32}, script);
}

static int64_t total(const char *metric)
{
    return severity(metric, "", EVERYWHERE);
}

static void assert_flows_add_up(const struct analysis *result)
{
    struct flow sum = flows_sum(&result->activity.traffic, NONE, NONE);
    assert_true(sum.messages > 0);
    assert_int_equal(sum.messages, total("comms_recv") + total("syncs_recv"));
    assert_int_equal(sum.bytes, total("bytes_rcvd"));
    assert_int_equal(sum.waiting, total("mpi_latesender") + total("mpi_latereceiver"));
}

static const char *call_name(const struct analysis *result, uint32_t callpath)
{
    return result->trace->regions.items[result->trace->tree.nodes.items[callpath].region].name;
}

TEST(a_wait_goes_to_the_message_that_was_waited_for)
{
    const struct analysis *result =
        analyse_sliced(2, "rank 0; 0-1 MPI_Irecv post req=1; 1-2 MPI_Irecv post req=2\n"
                          "10-70 MPI_Waitall irecv from=1 req=1 bytes=1023, irecv from=2 req=2 bytes=1024\n"
                          "70-100 MPI_Ssend send to=1 bytes=0; 150-151 MPI_Send send to=2\n"
                          "rank 1; 30-31 MPI_Send send to=0 bytes=1023; 95-100 MPI_Recv recv from=0 bytes=0\n"
                          "rank 2; 60-61 MPI_Send send to=0 bytes=1024; 110-152 MPI_Probe found from=0\n"
                          "152-320 MPI_Recv recv from=0");
    const struct traffic *traffic = &result->activity.traffic;
    struct flow early = flows_sum(traffic, 1, 0), late = flows_sum(traffic, 2, 0), held = flows_sum(traffic, 0, 1);
    assert_int_equal(traffic->flows.count, 4);
    assert_int_equal(early.waiting, 0);
    assert_int_equal(early.key.size, 10);
    assert_int_equal(late.waiting, 50);
    assert_int_equal(late.key.size, 11);
    assert_int_equal(late.key.slice, 7);
    assert_int_equal(held.waiting, 25);
    assert_int_equal(held.key.size, 0);
    assert_string_equal(call_name(result, held.key.send_call), "MPI_Ssend");
    assert_string_equal(call_name(result, held.key.receive_call), "MPI_Recv");
    assert_int_equal(flows_sum(traffic, 0, 2).waiting, 40);
    assert_flows_add_up(result);
}

TEST(a_message_whose_send_is_missing_is_summed_but_has_no_arrow)
{
    const struct analysis *result = analyse("rank 0; 0-10 work\nrank 1; 0-10 MPI_Recv recv from=0");
    assert_flows_add_up(result);
    assert_int_equal(result->activity.traffic.flows.items[0].key.send_call, OUTSIDE);
    assert_int_equal(result->activity.arrivals.items[1].count, 0);
}

TEST(flows_and_details_add_up_to_the_cube)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autofree char *script = random_trace_script(seed, seed % 3);
        const struct analysis *result = analyse(script);
        assert_flows_add_up(result);
        int64_t critical = 0, late_sender = 0, bytes = 0;
        array_each (item, &result->activity.details) {
            patan_time length = item->until - item->from;
            critical += item->kind == ITEM_CRITICAL ? length : 0;
            if (item->kind == ITEM_WAIT && item->metric == catalog_find(result->catalog, "mpi_latesender"))
                late_sender += length;
            bytes += (int64_t)item->bytes;
        }
        assert_int_equal(critical, total("critical_path"));
        assert_int_equal(late_sender, total("mpi_latesender"));
        assert_int_equal(bytes, total("bytes_rcvd"));
    }
}

TEST(all_to_all_is_coarsened_and_keeps_its_sums)
{
    enum { RANKS = 190 };
    g_autoptr(GString) script = g_string_new(NULL);
    for (int rank = 0; rank < RANKS; rank++) {
        g_string_append_printf(script, "rank %d\n", rank);
        for (int step = 1; step < RANKS; step++)
            g_string_append_printf(script, "%d-%d MPI_Sendrecv send to=%d, recv from=%d\n", step * 10 + rank % 3,
                                   step * 10 + 9, (rank + step) % RANKS, (rank + RANKS - step) % RANKS);
    }
    const struct analysis *result = analyse_sliced(3, script->str);
    const struct traffic *traffic = &result->activity.traffic;
    assert_flows_add_up(result);
    assert_in_range(traffic->flows.count, 95 * 95, MOST_FLOWS);
    assert_int_equal(traffic->grain.ranks, 2);
    assert_int_equal(traffic->bounds.count, 8 + 1);
    assert_int_equal(flows_sum(traffic, 4, 4).messages, 2);
    assert_int_equal(flows_sum(traffic, 4, 188).messages, 4);
    g_autoptr(GString) parallel = cube_text(result), serial = cube_text(analyse_sliced(1, script->str));
    assert_true(g_string_equal(parallel, serial));
}

TEST(the_outline_divides_each_bin)
{
    /* Each of the 2,048 bins lasts 60 ns. */
    const struct analysis *result = analyse("rank 0; 0-100 solve; 100-110 MPI_Send send to=1\n"
                                            "rank 1; 0-70 solve; 70-115 MPI_Recv recv from=0; 115-122880 finish");
    const struct outline *outline = &result->activity.outline;
    assert_int_equal(outline->bin_count, 2048);
    const struct outline_bin *sender = outline->bins.items, *receiver = sender + outline->bin_count;
    assert_memory_equal(sender[0].shares, ((uint8_t[]){60, [SHARE_CRITICAL] = 60}), SHARE_COUNT);
    assert_memory_equal(sender[1].shares, ((uint8_t[]){40, 10, [SHARE_CRITICAL] = 40}), SHARE_COUNT);
    assert_memory_equal(sender[2].shares, ((uint8_t[SHARE_COUNT]){0}), SHARE_COUNT);
    assert_memory_equal(receiver[1].shares, ((uint8_t[]){15, 15, [SHARE_MPI_WAITING] = 30, [SHARE_CRITICAL] = 20}),
                        SHARE_COUNT);
    assert_memory_equal(receiver[2047].shares, ((uint8_t[]){60, [SHARE_CRITICAL] = 60}), SHARE_COUNT);
    assert_string_equal(call_name(result, sender[1].callpath), "solve");
    assert_string_equal(call_name(result, receiver[1].callpath), "MPI_Recv");
    assert_int_equal(sender[2].callpath, OUTSIDE);
}

/* Rank 1 waits in each step, and longest in the one at 700,000 ns. */
static const struct analysis *analyse_steps(int steps)
{
    g_autoptr(GString) sender = g_string_new("rank 0\n"), receiver = g_string_new("rank 1\n");
    for (int step = 0, time = 0; step < steps; step++, time += 100) {
        int work = step == 7000 ? 90 : 50;
        g_string_append_printf(sender, "%d-%d solve; %d-%d MPI_Send send to=1\n", time, time + work, time + work,
                               time + 99);
        g_string_append_printf(receiver, "%d-%d solve; %d-%d MPI_Recv recv from=0\n", time, time + 10, time + 10,
                               time + 99);
    }
    return analyse(g_string_append(sender, receiver->str)->str);
}

TEST(a_long_run_has_detail_around_the_worst_instance_only)
{
    const struct activity *activity = &analyse_steps(100)->activity;
    assert_int_equal(activity->windows.count, 1);
    assert_int_equal(activity->windows.items[0].reason, WINDOW_RUN);

    activity = &analyse_steps(16000)->activity;
    const struct time_window *window = &activity->windows.items[0];
    assert_int_equal(window->reason, WINDOW_FINDING);
    assert_int_equal(window->core.from, 700010);
    assert_int_equal(window->core.until, 700090);
    assert_in_range(window->stretch.from, 100000, 690000);
    assert_in_range(window->stretch.until, 710000, 1300000);
    assert_in_range(activity->details.count, ROOM_FOR_FINDINGS / 8, ROOM_FOR_FINDINGS);
}

static int share_sum(const struct outline *outline, uint32_t location, enum share share)
{
    int sum = 0;
    for (uint32_t bin = 0; bin < outline->bin_count; bin++)
        sum += outline->bins.items[location * outline->bin_count + bin].shares[share];
    return sum;
}

TEST(the_outline_tells_kernels_copies_the_runtime_and_its_waiting_apart)
{
    const struct analysis *result = analyse("clock 1000000\n rank 0; 0-2048 main { 100-105 cudaMemcpyAsync\n"
                                            "120-140 cudaLaunchKernel into stream=0; 500-910 cudaDeviceSynchronize }\n"
                                            "rank 0 stream=0; 110-400 copy to bytes=4096; 400-900 sweep");
    static const int microseconds[2][SHARE_CRITICAL] = {
        {[SHARE_COMPUTATION] = 1613, [SHARE_DEVICE_RUNTIME] = 35, [SHARE_DEVICE_WAITING] = 400},
        {[SHARE_KERNELS] = 500, [SHARE_COPIES] = 290}};
    for (uint32_t location = 0; location < 2; location++)
        for (enum share share = 0; share < SHARE_CRITICAL; share++)
            assert_int_equal(share_sum(&result->activity.outline, location, share),
                             WHOLE_BIN * microseconds[location][share]);
}

TEST(operations_count_against_the_room_of_a_window)
{
    enum { KERNELS = 20000 };
    g_autoptr(GString) script = g_string_new("clock 1000000\n rank 0\n");
    for (int i = 0; i < KERNELS; i++)
        g_string_append_printf(script, "%d-%d cudaLaunchKernel\n", 100 * i, 100 * i + 10);
    g_string_append(script, "rank 0 stream=0\n");
    for (int i = 0; i < KERNELS; i++)
        g_string_append_printf(script, "%d-%d sweep\n", 100 * i + 40, 100 * i + 90);
    const struct analysis *result = analyse(script->str);
    size_t operations = 0, size = 0;
    array_each (item, &result->activity.details) {
        size += item->kind == ITEM_OPERATION ? WEIGHT_OPERATION : 1;
        if (item->kind != ITEM_OPERATION)
            continue;
        operations++;
        assert_int_equal(item->peer, 0);
        assert_int_equal(item->from - item->peer_time, 40 * PATAN_MICROSECOND);
        assert_int_equal(item->queued, 30 * PATAN_MICROSECOND);
    }
    assert_in_range(operations, KERNELS / 4, KERNELS - 1);
    assert_true(size <= ROOM_FOR_FINDINGS);
}
