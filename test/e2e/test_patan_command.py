"""patan's command line, its summary, and what it makes of bad input."""
import os
import re
import resource
import shutil
import signal
from pathlib import Path

import pytest

from commands import SOURCE, run
from cubes import Cube, build_trace

LATE_SENDER = """clock 1000
rank 0; 0 program; 100-100 main@7>produce@19>MPI_Comm_rank; 800-801 main@7>produce@20>MPI_Send send to=1; 1000 exit
rank 1; 0 program; 100-802 main@9>consume@31>MPI_Recv recv from=0; 1000 exit"""


def refusal(*arguments, status=1):
    result = run("patan", *arguments, status=status)
    assert result.stdout == ""
    assert re.fullmatch(r"patan: [^\n]+\n", result.stderr)
    return result.stderr


def test_the_summary_names_share_path_line_ranks_and_advice():
    build_trace(LATE_SENDER)
    cube = Cube()
    assert "2 ranks, 1.00 s" in cube.summary
    assert "1 message (all matched)" in cube.summary
    assert re.search(r"MPI, waiting for other ranks +35.0%", cube.summary)
    summary = " ".join(cube.summary.split())
    assert "`produce` (app.c:7) takes 700 ms on rank 0 alone" in summary
    assert "(35.0% of the run), seen as Late sender in `consume`" in summary
    assert "Where: main > produce (app.c:7)" in summary
    assert "rank 1 waited 700 ms for rank 0 in `MPI_Recv` (app.c:31)" in summary
    assert cube.data["findings"][0]["worst"] == {
        "metric": "mpi_latesender", "from": 0.1, "until": 0.8, "location": 1, "cause_location": 0,
        "callpath": cube.paths.index("app > main > consume > MPI_Recv")}
    assert cube.stderr == ""
    receive = cube.data["callpaths"][cube.paths.index("app > main > consume > MPI_Recv")]
    assert (receive["file"], receive["line"]) == ("src/app.c", 31)


def test_the_summary_fits_a_screen_whatever_the_names():
    deep = ">".join(f"{'very_long_name_' * 9}{depth}@1" for depth in range(50))
    build_trace("clock 1000\n" + "\n".join(f"rank {rank}; " + "; ".join(
        f"{100 * i + 50 * rank}-{100 * i + 99} {deep}>f{i}@2>MPI_Barrier barrier" for i in range(9))
        for rank in (0, 1)))
    lines = Cube().summary.splitlines()
    assert 10 < len(lines) <= 40
    assert max(map(len, lines)) <= 100


def test_a_run_without_waits_is_told_what_to_speed_up():
    build_trace("clock 1000; rank 0; 0-100 main")
    cube = Cube()
    assert "The run is healthy" in cube.summary
    assert [(finding["remedy"], finding["changes"], finding["gain"]) for finding in cube.data["findings"]] == \
        [("speed_up", ["faster=2:main"], 0.05)]


def test_a_run_of_microseconds_has_no_findings():
    build_trace(LATE_SENDER.replace("clock 1000", "clock 10000000"))
    assert "No findings. A run of 100 us is too short to judge." in Cube().summary


def test_names_stay_text():
    build_trace(r'rank 0; 0-100 \033[2J\"\\\n\377; 100-101 MPI_Finalize; rank 1; 0-101 MPI_Finalize')
    cube = Cube()
    assert '\x1b[2J"\\\n\ufffd' in cube.paths
    assert "\x1b" not in cube.summary
    assert r"\x1b[2J" in cube.summary
    assert "\x1b" not in refusal("\x1b[2J\n.otf2")


@pytest.mark.parametrize("name", ["my runs", "my runs/", "my runs/trace", "my runs/trace.otf2"])
def test_a_folder_stands_for_its_anchor(name):
    build_trace(LATE_SENDER, "my runs")
    assert Cube(name, "-j3").value("mpi_latesender") == 0.7


def test_missing_empty_and_foreign_input():
    assert "No such file" in refusal("absent.otf2")
    assert "holds no .otf2 file" in refusal(".")
    Path("empty.otf2").touch()
    assert "is empty" in refusal("empty.otf2")
    Path("notes.txt").write_text("hello")
    assert "not an OTF2 trace" in refusal("notes.txt")
    Path("notes.otf2").write_text("hello, world" * 100)
    assert "not the anchor file of an OTF2 trace" in refusal("notes.otf2")
    assert "holds 2 traces" in refusal(".")
    os.mkfifo("pipe.otf2")
    assert "not an OTF2 trace" in refusal("pipe.otf2")


def test_an_archive_with_parts_missing():
    build_trace(LATE_SENDER)
    os.remove("trace/0.evt")
    cube = Cube()
    assert "1 event file missing or unreadable (rank 0)" in cube.warnings[0]
    assert all(warning in cube.stderr for warning in cube.warnings)
    shutil.rmtree("trace")
    assert "none of the event files" in refusal("trace.otf2")
    os.remove("trace.def")
    assert "cannot read trace.def" in refusal("trace.otf2")


@pytest.mark.parametrize("name", ["my run.otf2", "my run.journal", "."])
def test_an_unfinished_archive_names_the_command_that_finishes_it(name):
    os.mkdir("my run.journal")
    assert re.search(r"tracerec --finish '.*my run\.otf2'", refusal(name))


@pytest.mark.parametrize("arguments", [[], ["a.otf2", "b.json"], ["a.otf2", "-j", "0"], ["a.otf2", "-j", "many"],
                                       ["a.otf2", "-o", "cube.txt"], ["--no-such-option"], ["a.otf2", "--markdown"],
                                       ["a.otf2", "--fail-above", "mpi"], ["a.otf2", "--fail-above", "visits=3"]])
def test_wrong_usage(arguments):
    assert "patan --help" in refusal(*arguments, status=2)


def test_an_unusable_output_is_reported_before_the_analysis():
    assert "cannot write absent/cube.json" in refusal("absent.otf2", "-o", "absent/cube.json")


@pytest.mark.parametrize("name", ["cube.json", "report.html", "cube.cubex", "cube.csv", "run.perfetto.json"])
def test_a_failed_write_names_the_file_and_keeps_the_old_one(name):
    build_trace(LATE_SENDER)
    Path(name).write_text("old")
    result = run("patan", ".", "-j4", "-o", name, status=1,
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
    assert result.stderr == f"patan: cannot write {name} (File too large); choose another place\n"
    assert Path(name).read_text() == "old"
    assert set(os.listdir()) == {name, "trace", "trace.def", "trace.otf2"}


def test_a_failure_to_create_an_output_gives_its_cause():
    build_trace(LATE_SENDER)
    # The folder can be checked, but no file in it can be named.
    folder = "." + "/" * (os.pathconf(".", "PC_PATH_MAX") - 12) + "trace"
    assert "(File name too long)" in refusal(".", "-o", f"{folder}/cube.json")


def test_an_output_may_have_the_longest_name():
    build_trace(LATE_SENDER)
    name = ".json".rjust(os.pathconf(".", "PC_NAME_MAX"), "x")
    run("patan", ".", "-o", name)
    assert Path(name).exists()


def signal_while_writing(number, **options):
    """Run patan with a library that sends it the signal when the output is all but in its place."""
    build_trace(LATE_SENDER)
    Path("trace/signal.c").write_text("""#include <fcntl.h>
        #include <signal.h>
        #include <stdio.h>
        int rename(const char *from, const char *to) {
            raise(NUMBER);
            return renameat(AT_FDCWD, from, AT_FDCWD, to);
        }""")
    run("cc", "-shared", "-fPIC", f"-DNUMBER={number:d}", "trace/signal.c", "-o", "trace/signal.so")
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    run("patan", ".", "-o", "cube.json", env=dict(os.environ, LD_PRELOAD="trace/signal.so", ASAN_OPTIONS=sanitizer),
        **options)
    return set(os.listdir()) - {"trace", "trace.def", "trace.otf2"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_write_leaves_no_file(number):
    left = signal_while_writing(number, status=-number, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    assert left == set()


def test_an_ignored_signal_does_not_end_a_write():
    left = signal_while_writing(signal.SIGHUP, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    assert left == {"cube.json"}


def test_the_threshold_has_its_own_status_and_keeps_the_outputs():
    build_trace(LATE_SENDER)
    run("patan", ".", "--fail-above", "mpi_latesender=35.5", "--fail-above", "omp_time=0")
    result = run("patan", ".", "--fail-above", " MPI_LateSender = 34.5% ", "-o", "cube.json", status=3)
    assert "mpi_latesender takes 35.00% of the run, which is above the limit of 34.5%" in result.stderr
    assert Path("cube.json").exists()


def test_the_pattern_reference_is_what_the_descriptors_say():
    reference = (SOURCE / "docs/reference/patterns.md").read_text()
    assert reference == run("patan", "--list-patterns", "--markdown").stdout
    for entry in reference.split("## The engine")[0].split("\n### ")[1:]:
        assert "causes in" not in entry or ("```" in entry and "**Remedy.**" in entry)
