"""tracerec --counters, through patan."""
import shutil
import tempfile
from pathlib import Path

import pytest
from pytest import approx

from commands import run
from cubes import Cube
from recordings import FLAGS, PROGRAMS, Trace, build, needs_recorder  # noqa: F401
from jobs import second_host

CLOCK, FAULTS = "perf::TASK-CLOCK", "perf::PAGE-FAULTS"


def can_count(folder=Path(".")):
    return run(build("can_count.c", output=folder.resolve() / "can_count", compiler="cc"), status=None).returncode == 0


@pytest.fixture(scope="module")
def counted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("counted")
    if not can_count(folder):
        pytest.skip("the kernel refuses perf events")
    return build("counted.c", *FLAGS, "-pthread", output=folder / "counted")


def needs_papi(event):
    if not shutil.which("papi_command_line"):
        pytest.skip("needs PAPI")
    if f"Successfully added: {event}" not in run("papi_command_line", event, status=None).stdout:
        pytest.skip("PAPI does not know this processor")


def counters(cube):
    return [metric["id"] for metric in cube.data["metrics"] if metric["id"].startswith(("perf::", "PAPI_", "NO_"))]


def serial(body):
    Path("serial.c").write_text("#define _GNU_SOURCE\n#include <fcntl.h>\n#include <stdio.h>\n#include <string.h>\n"
                                "#include <pthread.h>\n"
                                f"#include <unistd.h>\nchar pages[400 << 12];\nint main(void) {{ {body} }}")
    run("cc", "serial.c", "-o", "serial")
    return "./serial"


@pytest.mark.parametrize("form", [[], ["--enter-leave"]])
def test_counts_land_on_the_call_paths_and_threads_that_caused_them(counted, form):
    # A journal's pages fault again after the kernel has written them to a disk, which it does at any time.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as memory:
        result = run("tracerec", *form, "--journal-dir", memory, "--counters", f"{CLOCK},{FAULTS}",
                     "mpirun", "-n", 2, counted, "all")
    assert "warning" not in result.stderr and run("otf2-print", "--silent", "-Werror", "trace.otf2").stderr == ""
    cube = Cube()
    for rank in (0, 1):
        assert cube.value(FAULTS, "touching(?!.*MPI_)", rank, thread=0) == approx(1000 * (1 + rank), abs=30)
        assert cube.value(FAULTS, "worker > touching(?!.*MPI_)", rank, thread=1) == approx(3000, abs=30)
        assert cube.value(FAULTS, "", rank, thread=1) == approx(3700, abs=60)
        assert 0.19e9 < cube.value(CLOCK, "burning(?!.*MPI_)", rank) < 0.4e9
        assert cube.value(CLOCK, "sleeping", rank) < 0.05e9
        # Before the first call and after the last.
        assert 9000 <= cube.value(FAULTS, "^(?!.*(MPI_|touching))", rank, thread=0) < 10000
        # Polls are still folded, and keep their counts: a reading's own time falls half within the call.
        assert cube.value(CLOCK, "MPI_Iprobe", rank) > 0.2 * cube.value(CLOCK, "polling", rank)
    # The recorder's own faults.
    assert min(cube.value(FAULTS, "burning|sleeping|polling|calling", rank) for rank in (0, 1)) < 30
    assert int(run("sh", "-c", "otf2-print trace.otf2 | grep -c 'ENTER.*MPI_Iprobe'").stdout) < 4000


def test_openmp_threads_have_their_own_counts(counted):
    run("tracerec", "--counters", FAULTS, build("counted_team.c", *FLAGS, "-fopenmp", compiler="cc"))
    cube = Cube()
    if not any("omp parallel" in path for path in cube.paths):
        pytest.skip("tracerec was built without OpenMP")
    for thread in (0, 1):
        assert cube.value(FAULTS, "omp parallel(?!.*omp )", thread=thread) == approx(2000 * (1 + thread), abs=100)
        assert cube.value(FAULTS, "omp critical", thread=thread) == approx(600, abs=50)
    assert cube.value(FAULTS, "^(?!.*omp )", thread=0) == approx(10000, abs=1000)


def test_names_are_respelled_and_reach_a_second_host(counted):
    run("tracerec", "--counters", " PERF::page-faults ,,perf::Page-Faults\r\n", "--counters", "perf::task-clock:U=1",
        *second_host(), counted)
    cube = Cube()
    assert counters(cube) == [FAULTS, f"{CLOCK}:u=1"]
    assert [cube.value(FAULTS, "touching(?!.*MPI_)", rank) for rank in (0, 1)] == approx([1000, 2000], abs=30)
    events = Trace().select("METRIC|CALLING_CONTEXT_.*", rank=1)
    assert all(before.kind == "METRIC" and before.time == event.time
               for before, event in zip(events, events[1:]) if event.kind != "METRIC")


def test_a_counter_that_cannot_start_is_named_once_and_left_out(counted):
    # A hardware counter either counts, or is left out.
    result = run("tracerec", "--counters", f"no_such\x1b,{FAULTS},PAPI_TOT_INS", "mpirun", "-n", 2, counted)
    assert result.stderr.count("NO_SUCH") == 1 and "\x1b" not in result.stderr
    assert "is left out: PAPI knows no such event" in result.stderr
    cube = Cube()
    assert cube.value(FAULTS, "touching(?!.*MPI_)") == approx(3000, abs=60)
    if "counter PAPI_TOT_INS is left out: " in result.stderr:
        assert counters(cube) == [FAULTS]
    else:
        assert cube.value("PAPI_TOT_INS", "touching(?!.*MPI_)") > 3000


def test_a_counter_that_one_rank_lacks_is_left_out(counted):
    result = run("tracerec", "--counters", f"{CLOCK},{FAULTS}", "mpirun", "-n", 1, counted, ":",
                 "-n", 1, "env", f"TRACEREC_COUNTERS={FAULTS}", counted)
    assert f"counter {CLOCK} is left out, as 1 of 2 ranks lack it. Rank 1" in result.stderr
    cube = Cube()
    assert counters(cube) == [FAULTS] and cube.value(FAULTS, "touching(?!.*MPI_)", rank=1) == approx(2000, abs=30)


def test_papi_and_the_kernel_count_side_by_side(counted):
    through_papi = "perf::PERF_COUNT_SW_PAGE_FAULTS"
    needs_papi(through_papi)
    assert "warning" not in run("tracerec", "--counters", f"{through_papi},{FAULTS}", "mpirun", "-n", 2, counted).stderr
    cube = Cube()
    assert [cube.value(name, "touching(?!.*MPI_)") for name in (through_papi, FAULTS)] == approx([3000] * 2, abs=60)


def test_events_of_the_kernel_are_counted_there_or_left_out(counted):
    program = serial("for (int i = 0; i < 50; i++) usleep(1000);")
    result = run("tracerec", "--counters", "perf::context-switches", program)
    assert "does not permit it" in result.stderr or Cube().value("perf::CONTEXT-SWITCHES") >= 50


def test_a_program_can_use_papi_itself(counted):
    needs_papi(FAULTS)
    run("mpicc", *FLAGS, PROGRAMS / "own_papi.c", "-lpapi", "-o", "own_papi")
    assert "warning" not in run("tracerec", "--counters", FAULTS, "mpirun", "-n", 1, "./own_papi").stderr
    assert Cube().value(FAULTS, "touching(?!.*MPI_)") == approx(800, abs=30)


def test_papi_is_loaded_only_when_asked_for(counted):
    program = serial('FILE *maps = fopen("/proc/self/maps", "r"); for (int c; (c = getc(maps)) != EOF;) putchar(c);')
    assert "libpapi" not in run("tracerec", program).stdout
    assert "libpapi" not in run("tracerec", "-o", "kernel.otf2", "--counters", FAULTS, program).stdout
    assert "libpapi" in run("tracerec", "-o", "papi.otf2", "--counters", "PAPI_TOT_INS", program).stdout


def test_a_program_without_calls_is_counted_and_keeps_its_descriptors(counted):
    program = serial('memset(pages, 1, sizeof pages); printf("%d", dup(0));')
    assert run("tracerec", "--counters", FAULTS, program).stdout == run(program).stdout
    assert 400 <= Cube().value(FAULTS) < 500


def test_counters_are_left_out_if_the_program_closes_their_descriptors(counted):
    # The file that takes a counter's place must not be read from.
    program = serial('''close_range(3, ~0u, 0); int file = open("serial.c", O_RDONLY);
        for (int fd = file + 1; fd < 200; fd++) dup2(file, fd);
        pthread_t thread; pthread_create(&thread, NULL, (void *(*)(void *))getpid, NULL); pthread_join(thread, NULL);
        return lseek(file, 0, SEEK_CUR);''')
    result = run("tracerec", "--counters", FAULTS, program)
    assert f"counter {FAULTS} is left out: the program closed" in result.stderr
    assert counters(Cube()) == []


@pytest.mark.parametrize("names, complaint", [(" , ", "1 to 16 names"), (",".join(map(str, range(17))), "1 to 16"),
                                              ("x" * 128, "up to 127 characters")])
def test_a_list_past_the_limits_is_refused(names, complaint):
    assert complaint in run("tracerec", "--counters", names, "true", status=2).stderr
