/* What must hold for every trace, on seeded random ones. */
#include "analyzer/support/sort.h"
#include "harness.h"
#include "random_trace.h"

enum { SEEDS = 60 };

static void assert_children_fit(const struct analysis *result, uint32_t callpath, uint32_t parent)
{
    g_autofree int64_t *room = g_new0(int64_t, result->trace->locations.count);
    cell_array row = cube_row(&result->cube, parent, callpath);
    array_each (cell, &row)
        room[cell->location] = cell->value;
    for (uint32_t child = parent + 1; child < result->catalog->metrics.count; child++) {
        if (result->catalog->metrics.items[child].parent != parent)
            continue;
        row = cube_row(&result->cube, child, callpath);
        array_each (cell, &row) {
            assert_in_range(cell->value, 1, room[cell->location]);
            room[cell->location] -= cell->value;
        }
    }
}

TEST(children_together_never_exceed_their_parent)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autofree char *script = random_trace_script(seed, TRUE_CLOCKS);
        const struct analysis *result = analyse(script);
        assert_false(warned(""));
        assert_true(severity("waits", "", EVERYWHERE) > 20);
        for (uint32_t callpath = OUTSIDE + 1; callpath < result->cube.callpath_count; callpath++)
            for (uint32_t metric = 0; metric < result->catalog->metrics.count; metric++)
                assert_children_fit(result, callpath, metric);
    }
}

TEST(time_adds_up_to_each_location_s_life)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autofree char *script = random_trace_script(seed, TRUE_CLOCKS);
        const struct analysis *result = analyse(script);
        array_each (location, &result->trace->locations)
            assert_severity("time", "", location->info.rank, array_last(&location->timeline.entries)->time);
        assert_total("bytes_sent", 8 * result->messages.matched);
    }
}

TEST(the_cube_is_the_same_for_any_number_of_threads)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autofree char *script = random_trace_script(seed, seed % 3);
        g_autoptr(GString) serial = cube_text(analyse_with(NULL, 1, script));
        g_autoptr(GString) parallel = cube_text(analyse_with(NULL, 2 + seed % 6, script));
        assert_string_equal(serial->str, parallel->str);
    }
}

static int64_t total(const struct analysis *result, const char *id)
{
    return result->cube.totals[catalog_find(result->catalog, id)];
}

/* Each cell of the costs is rounded to a whole nanosecond. */
static int64_t rounding_allowance(const struct analysis *result)
{
    int64_t cells = 0;
    array_each (delay, &result->catalog->delays)
        for (uint32_t callpath = 0; callpath < result->cube.callpath_count; callpath++)
            cells += cube_row(&result->cube, delay->aggregate, callpath).count;
    return cells;
}

TEST(delay_costs_and_the_unexplained_part_add_up_to_the_waiting)
{
    for (uint32_t seed = 0; seed < 3 * SEEDS; seed++) {
        /* A slow clock makes the times large against the rounding. */
        g_autofree char *run = random_trace_script(seed, seed % 3);
        g_autofree char *script = g_strconcat("clock 1000\n", run, NULL);
        const struct analysis *result = seed % 2 ? analyse(script) : analyse_keeping_clocks(script);
        int64_t waiting = 0, allowance = rounding_allowance(result);
        array_each (metric, &result->catalog->metrics)
            waiting += metric->delay == NONE ? 0 : total(result, metric->declared.id);
        assert_true(waiting > 100 * PATAN_MILLISECOND);
        assert_in_range(total(result, "delay") + total(result, "delay_unexplained"), waiting - allowance,
                        waiting + allowance);
        assert_true(total(result, "delay") > waiting / 2 || seed % 3 != TRUE_CLOCKS);
        assert_int_equal(total(result, "mpi_wait_direct") + total(result, "mpi_wait_indirect"), waiting);
        assert_int_equal(total(result, "mpi_wait_propagating") + total(result, "mpi_wait_terminal"), waiting);
    }
}

static bool adds_up_over_time(const struct catalog *catalog, uint32_t metric)
{
    return metric == METRIC_CRITICAL_PATH || catalog_is_within(catalog, metric, METRIC_TIME) ||
           catalog_is_within(catalog, metric, METRIC_WAITS) || metric == METRIC_VISITS || metric == METRIC_BYTES_SENT;
}

TEST(the_stretches_of_a_run_add_up_to_it)
{
    for (uint32_t seed = 0; seed < SEEDS / 2; seed++) {
        g_autofree char *script =
            seed % 2 ? random_trace_script(seed, seed % 3) : random_hybrid_script(seed, (int[]){100, 100, 100});
        const struct analysis *result = analyse(script);
        g_autofree int64_t *left = g_memdup2(result->cube.totals, result->catalog->metrics.count * sizeof *left);
        struct stretch run = trace_extent(result->trace);
        patan_time cut = run.from + (run.until - run.from) * (seed + 1) / SEEDS;
        const patan_time bounds[] = {run.from, cut, (cut + run.until) / 2, run.until};
        for (size_t i = 0; i + 1 < G_N_ELEMENTS(bounds); i++) {
            result = analyse_as((struct analysis_options){.during = {bounds[i], bounds[i + 1]}}, script);
            for (uint32_t metric = 0; metric < result->catalog->metrics.count; metric++)
                left[metric] -= result->cube.totals[metric];
            array_each (finding, &result->diagnosis.findings)
                assert_in_range(finding->gain, 0, bounds[i + 1] - bounds[i]);
        }
        for (uint32_t metric = 0; metric < result->catalog->metrics.count; metric++)
            if (adds_up_over_time(result->catalog, metric))
                assert_int_equal(left[metric], 0);
    }
}

TEST(the_critical_path_has_neither_gap_nor_overlap_nor_waiting)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autofree char *script = random_trace_script(seed, TRUE_CLOCKS);
        const struct analysis *result = analyse(script);
        ARRAY(struct stretch) path = {0};
        for (size_t i = 0; i < result->blame.location_count; i++)
            array_each (stretch, &result->blame.locations[i].critical)
                *array_push(&path) = *stretch;
        array_sort(&path, a->from < b->from);
        patan_time reached = 0;
        array_each (stretch, &path) {
            assert_int_equal(stretch->from, reached);
            reached = stretch->until;
        }
        array_free(&path);
        assert_int_equal(reached, result->diagnosis.phase.end);
        assert_int_equal(total(result, "critical_path"), reached);
        for (int rank = 0; rank < (int)result->trace->locations.count; rank++)
            assert_true(severity("critical_path", "MPI_Recv", rank) <=
                        severity("time", "MPI_Recv", rank) - severity("mpi_latesender", "MPI_Recv", rank));
    }
}

static int causality_breaches;

static void check_message(G_GNUC_UNUSED patan_context *context, const patan_message *message)
{
    causality_breaches += message->receive->leave < message->send->enter;
}

static void check_probe(G_GNUC_UNUSED patan_context *context, const patan_call *probe, const patan_message *message)
{
    causality_breaches += probe->leave < message->send->enter;
}

static void check_collective(G_GNUC_UNUSED patan_context *context, const patan_collective *op)
{
    causality_breaches += op->operation <= PATAN_SCAN && op->awaited && op->end < op->awaited_begin;
}

/* The patterns are the witnesses here, and not the correction's own count. */
TEST(corrected_clocks_leave_no_violation)
{
    const patan_module *witness = MODULE(ONE_METRIC(.id = "witness"), .message = check_message, .probe = check_probe,
                                         .collective = check_collective);
    for (uint32_t seed = 0; seed < 2 * SEEDS; seed++) {
        g_autofree char *script = random_trace_script(seed, seed % 2 ? SKEWED_NODES : SKEWED_RANKS);
        const struct analysis *result = analyse_with(witness, 1, script);
        assert_true(result->clocks.violations > 0);
        assert_int_equal(causality_breaches, 0);
        assert_false(warned(""));
        array_each (location, &result->trace->locations)
            for (size_t i = 1; i < location->timeline.entries.count; i++)
                assert_true(location->timeline.entries.items[i - 1].time <= location->timeline.entries.items[i].time);
    }
}

TEST(a_clean_trace_is_left_untouched)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autofree char *script = random_trace_script(seed, TRUE_CLOCKS);
        g_autoptr(GString) kept = cube_text(analyse_keeping_clocks(script));
        g_autoptr(GString) corrected = cube_text(analyse(script));
        assert_string_equal(kept->str, corrected->str);
    }
}
