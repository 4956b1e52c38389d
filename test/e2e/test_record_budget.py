"""--budget: the disk stays within it, and no call goes uncounted, at whatever moment one looks."""
import os
import re
import shutil
import signal
import subprocess
import time
from array import array
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from commands import run
from cubes import Cube
from jobs import wait_until
from recordings import build, needs_recorder  # noqa: F401

BUDGET = 2_000_000
FOR_EVER = 10**12


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build("counted_calls.c", "-O2", "-g", "-pthread", output=tmp_path_factory.mktemp("budget") / "app")


def command(program, *arguments, options=()):
    return ["tracerec", "--budget", str(BUDGET), *options, "mpirun", "-n", "1", "--bind-to", "none", str(program),
            *map(str, arguments)]


def counts():
    return array("l", Path("counts").read_bytes())


def completed():
    return sum(counts()[1:]) if Path("counts").exists() else 0


def visits(anchor="trace.otf2"):
    return Cube(anchor).value("visits", "MPI_Comm_get_name$")


def disk(folder="trace.journal"):
    return sum(path.stat().st_blocks * 512 for path in Path(folder).glob("*.*"))


def gaps():
    """The times at which the gaps begin and end, from the run's start, which is 0, to its end, which is 1."""
    listing = run("otf2-print", "-Werror", "trace.otf2").stdout
    times = [int(time) for time in re.findall(r"^PROGRAM_\w+ +0 +(\d+)", listing, re.M)]
    return [[(int(time) - times[0]) / (times[1] - times[0])
             for time in re.findall(rf"^PARAMETER\w+ +0 +(\d+) .*gap_{edge}", listing, re.M)]
            for edge in ("begin", "end")]


@contextmanager
def running(*words):
    """Gives the pid of the program, and kills that in the end."""
    with subprocess.Popen(words, stdin=subprocess.DEVNULL) as job:
        try:
            wait_until(completed)
            yield counts()[0]
        finally:
            os.kill(counts()[0] if completed() else job.pid, signal.SIGKILL)


@contextmanager
def stopped(pid):
    """Its files are as if it had died. A thread that waits for one of the recorder's helpers shows as D."""
    def has_stopped():
        with suppress(OSError):
            return all(path.read_text().rpartition(") ")[2][0] in "TD"
                       for path in Path(f"/proc/{pid}/task").glob("*/stat"))

    os.kill(pid, signal.SIGSTOP)
    wait_until(has_stopped)
    yield
    os.kill(pid, signal.SIGCONT)


def test_a_run_that_fits_is_recorded_whole(program):
    run("tracerec", "--no-finish", "-o", "plain.otf2", "mpirun", "-n", 1, program, 0, 400_000, 1)
    result = run("tracerec", "--budget", disk("plain.journal") * 3 // 2, "mpirun", "-n", 1, program, 0, 400_000, 1)
    assert "growing by" in result.stderr and visits() == 400_000


@pytest.mark.parametrize("options", [(), ("--journal-dir", "local")])
def test_a_long_run_has_exact_counts_and_stretches_up_to_its_end(program, options):
    result = run(*command(program, 0, 5_000_000, 1, options=options))
    assert "sums for what did not fit" in result.stderr and "warning" not in result.stderr
    assert visits() == 5_000_000 and not list(Path("local").glob("*"))
    begins, ends = gaps()
    stretches = [end for end, begin in zip(ends, begins[1:]) if begin > end]
    assert len({int(10 * (start - begins[0]) / (ends[-1] - begins[0])) for start in stretches}) >= 3
    tail = run("sh", "-c", "otf2-print trace.otf2 | tac | sed '/gap_end/q'").stdout
    assert len(re.findall("ENTER.*MPI_Comm_get_name", tail)) > 1000


@pytest.mark.parametrize("threads", [0, 3])
def test_death_at_any_moment_loses_no_call_and_finds_the_disk_within_the_budget(program, threads):
    deaths = []
    with running(*command(program, threads, FOR_EVER, 1, options=["--no-finish"])) as pid:
        deadline = time.monotonic() + 60
        while len(deaths) < 6:
            assert time.monotonic() < deadline
            time.sleep(0.001)
            with stopped(pid):
                assert disk() <= BUDGET
                # Every other one comes while a file is being thinned.
                if len(deaths) % 2 == len(list(Path("trace.journal").glob("*.thinned"))):
                    shutil.copytree("trace.journal", f"death{len(deaths)}.journal")
                    deaths.append(completed())
    for number, calls in enumerate(deaths):
        assert "damaged" not in run("tracerec", "--finish", f"death{number}.otf2").stderr
        assert 0 <= visits(f"death{number}.otf2") - calls <= max(threads, 1)


def test_threads_that_come_and_go_share_the_budget(program):
    run(*command(program, 4, 50000, 15, options=["--no-finish"]))
    assert disk() <= BUDGET and len(list(Path("trace.journal").glob("*.thread.tail"))) == 1
    run("tracerec", "--finish", "trace.otf2")
    assert visits() == 4 * 50000 * 15


def test_thousands_of_call_paths_fit_into_the_least_budget():
    calls = "MPI_Comm_get_name(MPI_COMM_SELF, name, &length);\n" * 3000
    Path("paths.c").write_text("#include <mpi.h>\nint main(void) { char name[MPI_MAX_OBJECT_NAME]; int length;\n"
                               f"MPI_Init(0, 0); for (int i = 0; i < 200; i++) {{ {calls} }} return MPI_Finalize(); }}")
    run("mpicc", "-g", "paths.c")
    result = run("tracerec", "--budget", "1MB", "mpirun", "-n", 1, "./a.out")
    assert "sums for what did not fit" in result.stderr and "warning" not in result.stderr
    assert visits() == 3000 * 200


def test_more_threads_than_the_budget_has_blocks_end_the_recording_and_not_the_program(program):
    result = run(*command(program, 4, 10, 100, options=["--no-finish"]))
    assert "need more than --budget" in result.stderr and completed() == 4000 and disk() <= BUDGET
    assert "rank 0 needed a larger --budget" in run("tracerec", "--finish", "trace.otf2").stderr


def test_a_killed_process_loses_nothing_where_files_cannot_be_mapped(program, monkeypatch):
    library = build("no_shared_mappings.c", "-D_GNU_SOURCE", "-shared", "-fPIC", output="refuse.so", compiler="cc")
    monkeypatch.setenv("LD_PRELOAD", str(library))
    with running(*command(program, 0, FOR_EVER, 1)):
        wait_until(lambda: completed() > 2_000_000)
        assert list(Path("trace.journal").glob("*.buffers"))
    assert visits() - completed() in (0, 1)


def test_a_snapshot_has_every_call_so_far(program):
    with running(*command(program, 2, FOR_EVER, 1, options=["--no-finish"])):
        for number in range(3):
            before = completed()
            assert "warning" not in run("tracerec", "--snapshot", "trace.otf2", "-o", f"now{number}.otf2").stderr
            after = completed()
            assert before <= visits(f"now{number}.otf2") <= after + 2


def test_the_first_thinning_leaves_room_for_the_sums_of_many_call_paths():
    Path("paths.c").write_text("""#include <mpi.h>
        void descend(int depth) { if (!depth) { MPI_Barrier(MPI_COMM_SELF); return; }
                                  descend(depth - 1);
                                  descend(depth - 1); }
        int main(void) { MPI_Init(0, 0); for (int i = 0; i < 100; i++) descend(12); return MPI_Finalize(); }""")
    run("mpicc", "paths.c", "-o", "paths")
    assert "warning" not in run("tracerec", "--budget", "1.7MB", "--sample", 0, "mpirun", "-n", 1, "./paths").stderr
    assert Cube().value("visits", "MPI_Barrier$") == 100 << 12
