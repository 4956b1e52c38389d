#include "harness.h"

/* "main@1>solve" is a sample's context, and "main@9>MPI_Barrier" a call's. */
TEST(a_long_gap_follows_its_samples)
{
    analyse("rank 0; 0-10 main@1>MPI_Comm_rank;"
            "20 sample main@2>f; 30 sample main@2>f; 40 sample main@2>f; 50 sample main@2>f; 60 sample main@2>f;"
            "70 sample main@3>g; 80 sample main@3>g; 90 sample main@3>g; 100-110 main@4>MPI_Comm_size");
    assert_severity("comp", "main>f", 0, 50);
    assert_severity("comp", "main>g", 0, 40);
    assert_severity("comp", "^main", 0, 0);
    assert_severity("samples", "main>g", 0, 3);
    assert_severity("critical_path", "main>f", 0, 50);
    assert_total("time", 110);
    assert_total("off_cpu", 0);
    assert_total("visits", 2);
}

enum { STEPS = 400, PERIOD = 1013 };

struct program {
    int ranks;
    int extra; /* How long rank 1 runs `extra`, */
    int every; /* in one of so many steps. */
    bool has_counter;
};

/* Each step runs `solve` for 150 ns and `filter` for 50, and ends in a barrier. Samples are far apart. */
static const struct analysis *analyse_steps(struct program program)
{
    g_autoptr(GString) script = g_string_new(program.has_counter ? "counters OPS\n" : "");
    for (int rank = 0; rank < program.ranks; rank++) {
        int next_sample = 7 * rank + 1, begin = 1, ops = 0;
        g_string_append_printf(script, "rank %d; 0-1 main@9>MPI_Barrier barrier;", rank);
        for (int step = 0; step < STEPS; step++) {
            int extra = step % program.every ? 0 : program.extra, arrival = begin + 200 + (rank == 1 ? extra : 0);
            for (; next_sample < arrival; next_sample += PERIOD) {
                int at = next_sample - begin;
                if (at > 0)
                    g_string_append_printf(script, "%d sample %s;", next_sample,
                                           at < 150   ? "main@2>solve"
                                           : at < 200 ? "main@3>filter"
                                                      : "main@4>extra@20>loop@21>sin");
            }
            if (program.has_counter)
                g_string_append_printf(script, "%d count %d;", arrival, ops += 1000);
            begin += 201 + extra;
            g_string_append_printf(script, "%d-%d main@9>MPI_Barrier barrier;", arrival, begin);
        }
        g_string_append_c(script, '\n');
    }
    return analyse(script->str);
}

static void assert_near(int64_t value, int64_t truth)
{
    assert_in_range(value, truth - truth / 10, truth + truth / 10);
}

TEST(steps_shorter_than_the_period_pool_their_samples)
{
    analyse_steps((struct program){3, 100, 1, false});
    assert_severity("comp", "", 0, STEPS * 200);
    assert_severity("comp", "", 1, STEPS * 300);
    assert_severity("comp", "^main", EVERYWHERE, 0);
    assert_near(severity("comp", "solve", EVERYWHERE), 3 * STEPS * 150);
    assert_near(severity("comp", "filter", EVERYWHERE), 3 * STEPS * 50);
    assert_near(severity("comp", "sin", 1), STEPS * 100);
    assert_near(severity("critical_path", "sin", 1), STEPS * 100);
    assert_near(severity("imbalance_above", "sin", 1), STEPS * 100 * 2 / 3);
}

TEST(the_extra_function_gets_the_delay_costs)
{
    analyse_steps((struct program){3, 100, 1, false});
    assert_total("delay", 2 * STEPS * 100);
    assert_total("mpi_wait_direct", 2 * STEPS * 100);
    assert_near(severity("delay", "sin", 1), 2 * STEPS * 100);
    assert_contains(summary(), " 1. A serial section: `sin` (app.c:21) takes 100 ns per step on rank 1 alone.");
    assert_lacks(summary(), "rough estimate");
    assert_contains(summary(), "Hottest functions (~: from few samples) own time gain if twice as fast solve ");
}

TEST(a_function_that_runs_in_few_steps_is_blamed_for_those)
{
    analyse_steps((struct program){2, 3000, 10, false});
    assert_total("delay", STEPS / 10 * 3000);
    assert_in_range(severity("delay", "sin", 1), STEPS / 10 * 2950, STEPS / 10 * 3000);
}

TEST(counters_are_divided_as_time_is)
{
    analyse_steps((struct program){1, 0, 1, true});
    assert_total("OPS", (STEPS - 1) * 1000);
    assert_near(severity("OPS", "solve", 0), STEPS * 750);
}

#define WAITER "rank 1; 0-1 main@1>MPI_Barrier barrier; 2-1001 main@9>MPI_Barrier barrier"

TEST(a_finding_names_a_loop_by_its_function_and_says_that_it_has_few_samples)
{
    analyse("rank 0; 0-1 main@1>MPI_Barrier barrier; 300 sample main@2>refine>loop\\040at\\040mesh.c:7;"
            "600 sample main@2>refine>loop\\040at\\040mesh.c:7; 1000-1001 main@9>MPI_Barrier barrier\n" WAITER);
    assert_contains(summary(), ": `refine` (loop at mesh.c:7) takes 999 ns on rank 0");
    assert_contains(summary(), "This is a rough estimate, from only 2 samples.");
    assert_contains(summary(), "refine ~49.9% 499 ns mostly the loop at mesh.c:7");
}

TEST(a_loop_without_a_source_line_does_not_repeat_its_function)
{
    analyse("rank 0; 0-1 main@1>MPI_Barrier barrier; 300 sample main>refine>loop\\040at\\040refine+0xc0;"
            "1000-1001 main@9>MPI_Barrier barrier\n" WAITER);
    assert_contains(summary(), ": `refine` (loop at +0xc0) takes");
    assert_contains(summary(), "Where: main > refine > loop at +0xc0 ");
}

TEST(callees_that_are_small_one_by_one_are_blamed_on_their_caller)
{
    g_autoptr(GString) script = g_string_new("rank 0; 0-1 main@1>MPI_Barrier barrier;");
    for (int i = 1; i < 100; i++)
        g_string_append_printf(script, "%d sample main@2>assemble@%d>part%d;", 10 * i, i, i);
    g_string_append(script, "1000-1001 main@9>MPI_Barrier barrier\n" WAITER);
    assert_int_equal(analyse(script->str)->diagnosis.findings.count, 1);
    assert_contains(summary(), ": `assemble` (app.c:2) takes 999 ns");
}

TEST(time_off_the_cpu_goes_to_no_sampled_function)
{
    analyse("rank 0; 0-1 main@1>MPI_Barrier barrier; 100 sample main@2>compute; 1000 off for=800;"
            "1000-1001 main@9>MPI_Barrier barrier\n" WAITER);
    assert_severity("off_cpu", "main>(off the CPU)", 0, 800);
    assert_severity("comp", "compute", 0, 199);
    assert_severity("comp", "", 0, 999);
    assert_contains(summary(), "Off the CPU (other) 40.0%");
    assert_contains(summary(), ": time off the CPU in `main` takes 800 ns on rank 0");
    assert_lacks(summary(), "Off the CPU: ");
    assert_total("sleep", 0);
}

TEST(sleep_goes_to_the_function_that_slept)
{
    analyse("rank 0; 0-1 main@1>MPI_Barrier barrier; 100 sample main@2>compute; 800 slept main@3>retry for=700;"
            "1000 off for=100; 1000-1001 main@9>MPI_Barrier barrier\n" WAITER);
    assert_severity("sleep", "retry>(asleep)", 0, 700);
    assert_severity("off_cpu", "", 0, 800);
    assert_severity("comp", "compute", 0, 199);
    assert_contains(summary(), "Off the CPU (asleep) 35.0%");
    assert_contains(summary(), ": time asleep in `retry` takes 700 ns on rank 0");
}

TEST(balanced_time_off_the_cpu_is_a_finding_of_its_own)
{
    analyse("rank 0; 0-1 main@1>MPI_Comm_rank; 1000 off for=800; 1000-1001 main@9>MPI_Comm_size");
    assert_contains(summary(), " 1. Off the CPU: 79.9% of the run (800 ns), in `main`");
    assert_total("samples", 0);
}

TEST(samples_show_that_a_gap_left_the_frame_of_its_two_calls)
{
    analyse("rank 0; 0-1 main@5>reduce@1>MPI_Comm_rank; 50 sample main@4>compute; 100 off for=20;"
            "100-101 main@5>reduce@1>MPI_Comm_rank");
    assert_severity("comp", "main>compute", 0, 79);
    assert_severity("off_cpu", "^main>(off the CPU)", 0, 20);
    assert_severity("comp", "reduce", 0, 0);
}

TEST(samples_within_mpi_and_before_its_start_count_nowhere)
{
    const struct analysis *analysis =
        analyse("rank 0; 0 program; 5 sample main@1>setup; 10-20 main@2>MPI_Init { 15 sample main@2>MPI_Init>poll };"
                "30-40 main@3>MPI_Finalize; 50 exit");
    assert_total("samples", 0);
    assert_severity("mpi", "MPI_Init", 0, 10);
    assert_int_equal(analysis->trace->tree.nodes.count, 5);
}

TEST(a_long_gap_without_samples_stays_with_its_frame)
{
    analyse("rank 0; 0-1 main@1>MPI_Comm_rank; 5 sample main@2>f; 10-11 main@1>MPI_Comm_rank;"
            "1000000011-1000000012 main@1>MPI_Comm_rank");
    assert_severity("comp", "f", 0, 9);
    assert_severity("comp", "^main", 0, 1000000000);
}

TEST(a_workers_samples_lie_below_the_masters_construct)
{
    analyse("rank 0; 0-1 main@1>MPI_Comm_rank; 50 sample main@2>prepare; 100 fork; 100 begin;"
            "100-200 main@3>$parallel { 150 sample main@3>$parallel>kernel }; 200 end; 200 join\n"
            "rank 0 thread=1; 100 begin; 100-200 main@3>$parallel { 150 sample main@3>$parallel>kernel }; 200 end");
    assert_severity("comp", "^main>$parallel>kernel", 1, 100);
    assert_severity("omp_idle_threads", "main>prepare", 1, 99);
    assert_severity("delay_ompidle", "main>prepare", 0, 99);
}

static void charge_functions(patan_context *context, const patan_call *call)
{
    patan_charge(context, 0, call, call->enter, call->leave);
}

TEST(a_modules_share_of_a_function_follows_its_samples)
{
    analyse_with(MODULE(ONE_METRIC(.id = "mine", .parent = "comp", .unit = PATAN_SECONDS), .visit = charge_functions),
                 1, "rank 0; 0-100 main>f { 20 sample main>f>g; 90 off for=30 }");
    assert_severity("mine", "g", 0, 70);
    assert_severity("mine", "(off the CPU)", 0, 30);
    assert_severity("visits", "f", 0, 1);
    assert_false(warned(""));
}
