/* What is estimated from a run's stretches, beside what the whole run gives. Times are in nanoseconds. */
#include "harness.h"

#include "analyzer/analysis/fields/analysis_result.h"
#include "analyzer/write/writers.h"

enum { STEP = 1000000, STEPS = 204, PERIOD = 20, KEPT = 4, TRANSFER = 10000, LOW = 390000 };

/* In each step two ranks solve and then meet in MPI_Allreduce, where rank 1 waits from `trouble` on. */
struct run {
    int trouble;
    bool has_gaps[2];
    const char *call_in_gaps; /* If it is another. */
};

static int work_of(const struct run *run, int rank, int step)
{
    return rank == 1 && step >= run->trouble ? LOW : STEP - TRANSFER;
}

/* Valid until the next call. */
static const char *script_of(struct run run)
{
    static GString *script;
    script = g_string_truncate(script ?: g_string_new(NULL), 0);
    for (int rank = 0; rank < 2; rank++) {
        g_string_append_printf(script, "rank %d; 0- main {", rank);
        for (int step = 0; step < STEPS; step++) {
            int from = step * STEP, work = work_of(&run, rank, step), count = PERIOD - KEPT;
            if (step % PERIOD < KEPT || !run.has_gaps[rank]) {
                /* An operation of which one part is in a gap has no record on the other rank either. */
                bool is_whole = step % PERIOD < KEPT || !run.has_gaps[!rank];
                g_string_append_printf(script, "%d-%d solve; %d-%d MPI_Allreduce %s;", from, from + work, from + work,
                                       from + STEP, is_whole ? "allreduce" : "");
                continue;
            }
            for (int i = 1; i < count; i++)
                work += work_of(&run, rank, ++step);
            g_string_append_printf(
                script, "%d-%d gap leave main then enter main { %d main>solve visits=%d; %d main>%s visits=%d };", from,
                from + count * STEP, work, count, count * STEP - work, run.call_in_gaps ?: "MPI_Allreduce", count);
        }
        g_string_append_printf(script, "%d leave main };", STEPS * STEP);
    }
    return script->str;
}

static const struct run whole = {0}, folded = {.has_gaps = {true, true}};
enum { WAITING = STEPS * (STEP - TRANSFER - LOW) };

#define assert_near(value, expected, tolerance) assert_in_range(ABS((value) - (expected)), 0, tolerance)

TEST(a_steady_run_with_gaps_has_the_waiting_the_causes_and_the_savings_of_the_whole)
{
    static const struct {
        const char *metric, *path;
        int location;
    } values[] = {{"mpi_wait_nxn", "MPI_Allreduce", 1},
                  {"waits", "MPI_Allreduce", 1},
                  {"delay", "solve", 0},
                  {"mpi_wait_direct", "MPI_Allreduce", 1},
                  {"critical_path", "solve", 0},
                  {"critical_path_imbalance", "solve", 0}};
    int64_t expected[G_N_ELEMENTS(values)];
    patan_time gain = analyse(script_of(whole))->diagnosis.findings.items[0].gain;
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        expected[i] = severity(values[i].metric, values[i].path, values[i].location);
    assert_int_equal(expected[0], WAITING);
    assert_lacks(summary(), "stimate");
    assert_lacks(summary(), "budget");

    for (int only_rank_0 = 0; only_rank_0 < 2; only_rank_0++) {
        const struct analysis *analysis = analyse(script_of((struct run){.has_gaps = {true, !only_rank_0}}));
        for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
            assert_near(severity(values[i].metric, values[i].path, values[i].location), expected[i],
                        expected[i] / 1000);
        assert_int_equal(severity("mpi_wait_nxn", "", 0), 0);
        assert_string_equal(analysis->diagnosis.findings.items[0].remedy, "balance");
        assert_near(analysis->diagnosis.findings.items[0].gain, gain, gain / 1000);
        assert_contains(summary(), "`solve` runs 600 us longer per step on rank 0");
        assert_contains(summary(), "22% of the run call by call");
        assert_contains(summary(), "would save about 61.2 ms (estimate");
        assert_contains(summary(), "rank 1 waited 600 us for rank 0");
    }
}

TEST(trouble_in_the_last_tenth_is_found_and_placed_there)
{
    enum { FIRST = 180, LATE = (STEPS - FIRST) * (STEP - TRANSFER - LOW) };
    const struct analysis *analysis = analyse_as((struct analysis_options){.slices = DEFAULT_SLICES},
                                                 script_of((struct run){FIRST, {true, true}, NULL}));
    int64_t uncertainty = analysis->estimates.uncertainties[catalog_find(analysis->catalog, "mpi_wait_nxn")];
    assert_near(severity("mpi_wait_nxn", "", 1), LATE, LATE / 10);
    assert_in_range(uncertainty, ABS(severity("mpi_wait_nxn", "", 1) - LATE), LATE);
    const struct finding *finding = analysis->diagnosis.findings.items;
    assert_string_equal(finding->remedy, "balance");
    assert_near(finding->gain, LATE / 2, finding->uncertainty);
    assert_int_equal(finding->trend, TREND_PHASE);
    assert_in_range(finding->when.from, 160 * STEP, FIRST * STEP);
}

TEST(a_healthy_run_with_gaps_has_no_waiting)
{
    analyse(script_of((struct run){STEPS, {true, true}, NULL}));
    assert_int_equal(severity("mpi_wait_nxn", "", EVERYWHERE), 0);
    assert_int_equal(severity("delay", "", EVERYWHERE), 0);
}

TEST(a_path_that_no_stretch_shows_waits_like_its_function)
{
    analyse(script_of((struct run){0, {true, true}, "output>MPI_Allreduce"}));
    assert_near(severity("mpi_wait_nxn", "output>MPI_Allreduce", 1), WAITING / STEPS * 160, 100);
    assert_near(severity("waitstates_direct_vs_indirect", "output>MPI_Allreduce", 1), WAITING / STEPS * 160, 100);
    assert_false(warned("may have been waiting"));
}

TEST(a_function_that_no_stretch_shows_is_not_called_slow)
{
    const struct analysis *analysis = analyse(script_of((struct run){0, {true, true}, "MPI_Comm_split"}));
    assert_int_equal(severity("waitstates_direct_vs_indirect", "MPI_Comm_split", EVERYWHERE), 0);
    assert_true(warned("99.2 ms in calls such as MPI_Comm_split may have been waiting"));
    array_each (finding, &analysis->diagnosis.findings)
        assert_lacks(finding->text, "MPI_Comm_split");
}

TEST(an_unmeasured_start_of_mpi_is_no_reason_for_a_larger_budget)
{
    analyse(script_of((struct run){0, {true, true}, "MPI_Init"}));
    assert_false(warned("may have been waiting"));
}

TEST(a_call_without_its_other_side_is_estimated_even_in_a_stretch)
{
    analyse("rank 0; 0 program; 0-100 main>MPI_Ssend send to=1; 100-200 main>MPI_Ssend send to=1;"
            "300-400 gap { 100 main>MPI_Ssend visits=1 }; 400 exit;"
            "rank 1; 0 program; 80-100 main>MPI_Recv recv from=0; 400 exit");
    assert_near(severity("mpi_latereceiver", "", 0), 3 * 80, 1);
}

/* Each stretch ends while rank 1 waits in an operation that rank 0 begins in its gap. */
TEST(a_wait_across_the_end_of_a_stretch_is_not_taken_for_a_transfer)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int rank = 0; rank < 2; rank++) {
        g_string_append_printf(script, "rank %d; 0 program;", rank);
        for (int start = 0; start < 100000; start += 5000) {
            for (int from = start; from < start + 300 + 100 * rank; from += 100)
                g_string_append_printf(script, "%d-%d main>MPI_Barrier %s;", from + (rank ? 10 : 100), from + 100,
                                       from < start + 300 ? "barrier" : "");
            g_string_append_printf(script,
                                   rank ? "%d-%d gap { 460 main; 4140 main>MPI_Barrier visits=46 };"
                                        : "%d-%d gap { 4610 main; 0 main>MPI_Barrier visits=47 };",
                                   start + (rank ? 400 : 390), start + 5000);
        }
        g_string_append(script, "100000 exit;");
    }
    assert_true(analyse(script->str)->diagnosis.efficiency.all.transfer > 0.99);
    assert_near(predict(script->str, "faster=2:*")->what_if.prediction.gain, 50000, 2000);
}

TEST(a_predicted_run_keeps_its_gaps)
{
    static const char *const changes[] = {"balance=solve", "faster=2:solve", "network=ideal", "latency=100us"};
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        patan_time gain = predict(script_of(whole), changes[i])->what_if.prediction.gain;
        int64_t work = severity("comp", "solve", 1), waiting = severity("mpi_wait_nxn", "", 1);
        const struct analysis *analysis = predict(script_of(folded), changes[i]);
        assert_near(analysis->what_if.prediction.gain, gain, STEP / 100);
        assert_near(trace_duration(analysis->trace), STEPS * STEP - gain, STEP / 100);
        assert_near(severity("comp", "solve", 1), work, STEP / 100);
        assert_near(severity("mpi_wait_nxn", "", 1), waiting, STEP / 100);
        assert_int_equal(severity("visits", "solve", 1), STEPS);
    }
}

TEST(gaps_of_computation_alone_need_no_estimates)
{
    analyse("rank 0; 0 program; 0-900 gap { 900 main>solve }; 900-1000 main>MPI_Barrier barrier; 1000 exit;"
            "rank 1; 0 program; 300-1000 main>MPI_Barrier barrier; 1000 exit");
    assert_int_equal(severity("mpi_barrier_wait", "", 1), 600);
    assert_lacks(summary(), "stimate");
}

TEST(a_run_that_is_one_gap_has_no_waiting_and_says_so)
{
    analyse("rank 0; 0 program; 0-1000 gap { 900 main>solve; 100 main>MPI_Barrier visits=5 }; 1000 exit;"
            "rank 1; 0 program; 0-1000 gap { 300 main>solve; 700 main>MPI_Barrier visits=5 }; 1000 exit");
    assert_int_equal(severity("mpi_barrier_wait", "", EVERYWHERE), 0);
    assert_true(warned("800 ns in calls such as MPI_Barrier"));
    assert_true(warned("few or short"));
}

TEST(the_timeline_shows_a_gap_evenly_and_without_calls)
{
    const struct activity *activity = &analyse(script_of(folded))->activity;
    for (uint32_t bin = 50; bin < 190; bin++) {
        const uint8_t *shares = activity->outline.bins.items[activity->outline.bin_count + bin].shares;
        assert_int_equal(shares[SHARE_COMPUTATION], 23);
        assert_int_equal(shares[SHARE_MPI_WAITING], 36);
    }
    size_t stretches = 0;
    array_each (item, &activity->details) {
        stretches += item->kind == ITEM_STRETCH;
        assert_true(item->from % (PERIOD * STEP) <= KEPT * STEP);
    }
    assert_int_equal(stretches, 2 * 11);
}

static char *written(bool (*write)(FILE *, const struct result *, GError **), const struct result *result)
{
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    assert_true(write(file, result, NULL));
    fclose(file);
    return text;
}

TEST(estimates_are_marked_in_a_cube_that_is_read_back)
{
    for (int has_gaps = 0; has_gaps < 2; has_gaps++) {
        g_autoptr(GString) cube = cube_text(analyse(script_of(has_gaps ? folded : whole)));
        struct result result;
        assert_true(result_parse(&result, cube->str, cube->len, "cube.json", NULL));
        static const char *const ids[] = {"mpi_wait_nxn", "waits",  "delay",    "critical_path",
                                          "mpi",          "visits", "imbalance"};
        for (size_t i = 0; i < G_N_ELEMENTS(ids); i++)
            assert_int_equal(result.metrics.items[result_find_metric(&result, ids[i])].is_estimated, has_gaps && i < 4);
        g_autofree char *csv = written(csv_write, &result);
        assert_non_null(strstr(csv, has_gaps ? "own_value,estimated\r\ntime," : "own_value\r\n"));
        assert_int_equal(g_regex_match_simple("\nmpi_wait_nxn,[^\n]*,yes\r", csv, 0, 0), has_gaps);
        assert_false(g_regex_match_simple("\ntime,[^\n]*,yes\r", csv, 0, 0));
        result_free(&result);
    }
}

TEST(waits_that_outlast_the_stretches_are_said_to_spoil_the_savings)
{
    enum { LONG_STEPS = 10 };
    g_autoptr(GString) script = g_string_new(NULL);
    for (int rank = 0; rank < 2; rank++) {
        int work = rank ? LOW : STEP - TRANSFER, kept = STEP / 100, last = LONG_STEPS * STEP;
        g_string_append_printf(script, "rank %d; 0- main {", rank);
        for (int from = 0; from < last; from += STEP)
            g_string_append_printf(script,
                                   "%d-%d solve; %d-%d gap leave main then enter main { %d main>solve; "
                                   "%d main>MPI_Allreduce visits=1 };",
                                   from, from + kept, from + kept, from + STEP, work - kept, STEP - work);
        g_string_append_printf(script, "%d-%d solve; %d-%d MPI_Allreduce allreduce; %d leave main };", last,
                               last + work, last + work, last + STEP, last + STEP);
    }
    assert_false(analyse(script->str)->diagnosis.hotspots.items[0].has_gain);
    assert_contains(summary(), "The waits in `MPI_Allreduce` last longer than the stretches");
    assert_true(analyse(script_of(folded))->diagnosis.hotspots.items[0].has_gain);
    assert_lacks(summary(), "last longer than the stretches");
}
