/* What must hold for every trace, on seeded random ones. */
#include "analyzer/output/cube_json.h"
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
        g_autofree char *script = random_trace_script(seed);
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
        g_autofree char *script = random_trace_script(seed);
        const struct analysis *result = analyse(script);
        array_each (location, &result->trace->locations)
            assert_severity("time", "", location->info.rank, array_last(&location->timeline.entries)->time);
        assert_total("bytes_sent", 8 * result->messages.matched);
    }
}

TEST(the_cube_is_the_same_for_any_number_of_threads)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autofree char *script = random_trace_script(seed);
        g_autoptr(GString) serial = cube_json_render(analyse_with(NULL, 1, script));
        g_autoptr(GString) parallel = cube_json_render(analyse_with(NULL, 2 + seed % 6, script));
        assert_string_equal(serial->str, parallel->str);
    }
}
