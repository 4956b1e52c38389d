/* File access: what is counted, each pattern beside its look-alike, and the findings. */
#include "harness.h"

#define ADD(...) g_string_append_printf(script, __VA_ARGS__)
#define MS PATAN_MILLISECOND

static const char *const file_patterns[] = {"io_small_requests", "io_repeated_open", "io_repeated_sync",
                                            "io_single_rank",    "io_shared_read",   "io_file_per_rank"};

/* No other pattern has any time. */
static void assert_pattern(const char *metric, int64_t time)
{
    for (size_t i = 0; i < G_N_ELEMENTS(file_patterns); i++)
        assert_total(file_patterns[i], strcmp(file_patterns[i], metric) == 0 ? time : 0);
}

static const struct file_sums *sums_of(const struct analysis *analysis, const char *name)
{
    array_each (file, &analysis->files.files)
        if (file->file != NONE && strcmp(analysis->trace->files.items[file->file], name) == 0)
            return &file->sums;
    return NULL;
}

TEST(file_calls_have_their_own_time_bytes_and_counts)
{
    const struct analysis *analysis =
        analyse("rank 0; 0-100 main { 10-12 posix_open open file=/a; 12-20 posix_read read file=/a asked=99 bytes=30;"
                "20-21 posix_lseek seek file=/a; 21-22 posix_close close file=/a; 22-23 posix_open; 23-24 posix_stat;"
                "30-50 posix_write write file=/b bytes=500, polls count=5; 50-51 posix_write write file=/b bytes=-1;"
                "51-60 posix_fsync fsync file=/b }");
    assert_total("file_io", 44);
    assert_total("comp", 56);
    assert_total("execution", 100);
    assert_total("io_bytes", 530);
    assert_total("io_bytes_read", 30);
    assert_total("io_bytes_written", 500);
    assert_total("bytes", 0);
    assert_total("io_calls", 13);
    assert_total("io_reads", 1);
    assert_total("io_writes", 6);
    assert_total("io_opens", 2);
    assert_total("io_syncs", 1);
    assert_severity("visits", "posix_write", 0, 6);
    assert_total("mpi_polling", 0);
    assert_int_equal(file_sums_time(sums_of(analysis, "/a")), 12);
    assert_int_equal(file_sums_calls(sums_of(analysis, "/a")), 4);
    assert_int_equal(file_sums_time(sums_of(analysis, "/b")), 30);
    assert_contains(summary(), "Computation 56.0% 56 ns ###################### File access 44.0%");
    assert_contains(summary(), "/b 30 ns 0 B 500 B 7 16.7 GB/s 1 /a 12 ns 30 B 0 B 4 2.50 GB/s 1");
}

TEST(score_p_s_vectors_and_the_posix_calls_within_mpi_count_once)
{
    const struct analysis *analysis =
        analyse("rank 0; 0-10 posix_writev write file=a bytes=3 req=1, write file=a bytes=4 req=2;"
                "10-30 MPI_File_write write file=b bytes=100 { 12-28 posix_pwrite write file=b bytes=100 req=2 }");
    assert_total("io_writes", 2);
    assert_total("io_bytes_written", 107);
    assert_int_equal(file_sums_time(sums_of(analysis, "a")), 10);
    assert_int_equal(file_sums_time(sums_of(analysis, "b")), 20);
}

TEST(a_wait_for_a_write_is_the_file_s_time_unless_it_is_for_a_message_too)
{
    const struct analysis *analysis =
        analyse("rank 0; 0-1 MPI_File_iwrite issue file=a bytes=70; 5-25 MPI_Wait transferred file=a bytes=70;"
                "30-31 MPI_File_iwrite issue file=b; 31-31 MPI_Isend isend to=1 req=2;"
                "35-55 MPI_Waitall transferred file=b, done req=2\nrank 1; 0-55 MPI_Recv recv from=0");
    assert_severity("io_bytes_written", "MPI_File_iwrite", 0, 78);
    assert_total("io_calls", 2);
    assert_int_equal(file_sums_time(sums_of(analysis, "a")), 21);
    assert_int_equal(file_sums_time(sums_of(analysis, "b")), 1);
}

/* The call takes 2 ns. Its %d is the repetition's number, if `varies`. */
static void analyse_repeated(const char *call, int count, bool varies)
{
    g_autoptr(GString) script = g_string_new("rank 0\n");
    for (int i = 0; i < count; i++)
        ADD("%d-%d %s%d\n", 3 * i, 3 * i + 2, call, varies ? i : 0);
    analyse(script->str);
}

TEST(small_requests_must_be_many_and_small_and_on_one_file)
{
    analyse_repeated("posix_write write bytes=16384 file=a", 100, false);
    assert_pattern("io_small_requests", 200);
    analyse("rank 0; 0-50 posix_fread read file=a bytes=100000, polls count=100");
    assert_pattern("io_small_requests", 50);
    analyse_repeated("posix_write write bytes=16385 file=a", 100, false);
    assert_pattern("", 0);
    analyse_repeated("posix_write write bytes=8 file=a", 99, false);
    assert_pattern("", 0);
    analyse_repeated("posix_read read bytes=8 file=module", 200, true);
    assert_pattern("", 0);
}

TEST(opening_and_syncing_count_only_if_repeated_on_one_file)
{
    analyse_repeated("posix_open open file=log", 10, false);
    assert_pattern("io_repeated_open", 20);
    analyse_repeated("posix_fsync fsync file=log", 10, false);
    assert_pattern("io_repeated_sync", 20);
    analyse_repeated("posix_open open file=step", 50, true);
    assert_pattern("", 0);
    analyse_repeated("posix_fsync fsync file=step", 50, true);
    assert_pattern("", 0);
    analyse_repeated("posix_open_that_fails", 50, false);
    assert_pattern("", 0);
}

TEST(a_file_is_read_by_all_only_if_each_does_so_by_itself)
{
    analyse("rank 0; 0-1 posix_open open file=in; 1-10 posix_read read file=in\n"
            "rank 1; 0-1 posix_open open file=in; 1-10 posix_read read file=in");
    assert_pattern("io_shared_read", 20);
    analyse("rank 0; 1-10 MPI_File_read_all read all=1 file=in\nrank 1; 1-10 MPI_File_read_all read all=1 file=in");
    assert_pattern("", 0);
    analyse("rank 0; 1-10 posix_read read file=in\nrank 1; 1-10 posix_read read file=in\n"
            "rank 2; 1-10 posix_read read file=other");
    assert_pattern("", 0);
}

TEST(a_file_for_each_rank_needs_every_rank_and_one_call_path)
{
    analyse("rank 0; 0-1 posix_open open file=out.0; 1-10 posix_write write file=out.0; 10-15 posix_read read file=x\n"
            "rank 1; 0-1 posix_open open file=out.1; 1-10 posix_write write file=out.1");
    assert_pattern("io_file_per_rank", 20);
    analyse("rank 0; 1-10 posix_write write file=out\nrank 1; 1-10 posix_write write file=out");
    assert_pattern("", 0);
    analyse("rank 0; 1-10 ocean { 1-10 posix_write write file=a }\nrank 1; 1-10 air { 1-10 posix_write write file=b }");
    assert_pattern("", 0);
}

/* Both ranks compute for 40 ms. Then rank 0 writes for 60 ms, while rank 1 waits or else works. */
static char *checkpoints(bool others_wait)
{
    GString *script = g_string_new("clock 1000\n");
    for (int rank = 0; rank < 2; rank++) {
        ADD("rank %d; 0-300 main {\n", rank);
        for (int t = 0; t < 300; t += 100) {
            ADD("%d-%d compute\n", t, t + 40);
            if (rank == 0)
                ADD("%d-%d save { %d-%d posix_open open file=/run/state; "
                    "%d-%d posix_write write file=/run/state bytes=2000000 }\n",
                    t + 40, t + 100, t + 40, t + 41, t + 41, t + 100);
            else if (!others_wait)
                ADD("%d-%d analyse\n", t + 40, t + 100);
            ADD("%d-%d MPI_Allreduce allreduce\n", rank && others_wait ? t + 40 : t + 100, t + 100);
        }
        ADD("}\n");
    }
    return g_string_free(script, FALSE);
}

static const struct finding *io_finding(const struct analysis *analysis)
{
    array_each (finding, &analysis->diagnosis.findings)
        if (strcmp(finding->remedy, "io") == 0)
            return finding;
    return NULL;
}

TEST(a_rank_that_writes_alone_is_the_cause_if_the_others_wait)
{
    g_autofree char *waiting = checkpoints(true), *working = checkpoints(false);
    const struct diagnosis *diagnosis = &analyse(waiting)->diagnosis;
    assert_pattern("io_single_rank", 180 * MS);
    assert_int_equal(diagnosis->findings.count, 1);
    assert_int_equal(diagnosis->findings.items->kind, FINDING_CAUSE);
    assert_string_equal(diagnosis->findings.items->remedy, "io");
    assert_string_equal(diagnosis->findings.items->text,
                        "One rank does the I/O: `save` spends 180 ms (30.0% of the run) on rank 0 with `state`: 3 "
                        "writes of 2.00 MB (6.00 MB in all), at 33.3 MB/s. It causes 100% of all waiting (30.0% "
                        "of the run). Making it faster would save at most 180 ms of 300 ms.");
    assert_contains(summary(), "Efficiency 40% = parallel efficiency 70% x running on a CPU outside file calls 57%");
    assert_null(io_finding(analyse(working)));
    assert_pattern("", 0);
}

TEST(changes_and_regions_take_in_a_routine_s_file_access)
{
    g_autofree char *script = checkpoints(true);
    assert_int_equal(predict(script, "faster=2:save")->diagnosis.phase.duration, 210 * MS);
    assert_total("io_bytes_written", 6000000);
    assert_int_equal(predict(script, "balance=save")->diagnosis.phase.duration, 210 * MS);
    assert_int_equal(
        predict("rank 0; 0-100 save { 20-100 MPI_File_write write }", "faster=4:save")->diagnosis.phase.duration, 25);

    const struct analysis *analysis = analyse_as((struct analysis_options){.region = "save"}, script);
    assert_int_equal(analysis->diagnosis.phase.duration, 180 * MS);
    assert_int_equal(file_sums_time(sums_of(analysis, "/run/state")), 180 * MS);
    assert_null(sums_of(analyse_as((struct analysis_options){.region = "compute"}, script), "/run/state"));
}

TEST(two_files_of_one_routine_get_their_own_findings_and_advice)
{
    const struct diagnosis *diagnosis =
        &analyse("rank 0; 0-1000 main { 0-700 MPI_File_write_at write file=pieces bytes=512000, polls count=1000;"
                 "700-1000 MPI_File_write write file=block bytes=32000000 }")
             ->diagnosis;
    assert_int_equal(diagnosis->findings.count, 2);
    assert_contains(diagnosis->findings.items[0].text, "Many small file requests: `main` spends 700 ns (70.0% of the "
                                                       "run) on rank 0 with `pieces`: 1,000 writes of 512 bytes");
    assert_contains(diagnosis->findings.items[1].text,
                    "File access: `main` spends 300 ns (30.0% of the run) on rank 0 with `block`: 1 write of 32.0 MB");
    assert_contains(summary(), "File access through MPI 100.0%");
    assert_lacks(summary(), "MPI, not waiting");
    assert_string_not_equal(diagnosis->findings.items[0].advice, diagnosis->findings.items[1].advice);
}

TEST(a_little_file_access_is_no_finding_whatever_its_pattern)
{
    const char *rank = "0-1000 main { 0-9 posix_read read file=in bytes=800, polls count=100; 9-1000 work }";
    g_autofree char *script = g_strdup_printf("rank 0; %s\nrank 1; %s", rank, rank);
    assert_null(io_finding(analyse(script)));
    assert_total("io_small_requests", 18);
    assert_total("io_shared_read", 18);
    assert_lacks(summary(), "Files");
}

TEST(file_access_before_mpi_init_is_listed_but_no_part_of_the_run)
{
    const struct analysis *analysis = analyse(
        "rank 0; 0 program; 10-110 main>load>posix_read read file=in; 300-400 main>load>posix_read read file=in;"
        "500-600 main>MPI_Init; 690-700 main>posix_write write file=out; 700-710 main>MPI_Finalize;"
        "800-850 main>report>posix_write write file=out; 900 exit");
    assert_int_equal(file_sums_time(sums_of(analysis, "in")), 200);
    assert_int_equal(analysis->diagnosis.phase.totals[METRIC_TIME], 100);
    assert_int_equal(analysis->diagnosis.phase.totals[METRIC_FILE_IO], 10);
    assert_severity("comp", "load", 0, 0);
    assert_lacks(summary(), "`load`");
}

TEST(file_access_stays_a_finding_on_a_busy_node)
{
    const struct analysis *analysis =
        analyse("rank 0; limit cores 0 1; 0-1000 main { 0-100 work; 100-1000 posix_write write file=out "
                "{ 1000 stall for=700 } }; 1000 cpus 0, ran for=300");
    assert_true(analysis->diagnosis.cores_gain > 0);
    assert_non_null(io_finding(analysis));
}
