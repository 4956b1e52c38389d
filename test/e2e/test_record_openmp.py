"""OpenMP programs, built by each compiler and left as they are."""
import os
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from commands import SOURCE, run
from cubes import Cube
from recordings import PROGRAMS, Trace, build, needs_recorder, text  # noqa: F401
from jobs import second_host
from water_box import prepare_water_box

FLAGS = ("-O2", "-g", "-fopenmp", "-fno-optimize-sibling-calls")
TICK = 0.15


@pytest.fixture(scope="module")
def program(prefix, tmp_path_factory):
    """Builds the scenarios with a compiler, once."""
    folder = tmp_path_factory.mktemp("openmp")

    def find(compiler):
        if not shutil.which(compiler):
            pytest.skip(f"needs {compiler}")
        source = "openmp.f90" if compiler == "gfortran" else "openmp.c"
        if not (folder / compiler).exists():
            build(source, *FLAGS, "-D_GNU_SOURCE", output=folder / compiler, compiler=compiler)
        return folder / compiler
    return find


def analyse(*command, **options):
    """Records a run that must be without fault."""
    trace = Trace(result=run("tracerec", *command, **options))
    assert "warning" not in trace.result.stderr
    cube = Cube()
    assert cube.warnings == []
    duration = max(event.time for event in trace.events) / 1e9
    for location in cube.data["locations"]:
        assert 0 < cube.value("time", rank=location["rank"], thread=location["thread"]) <= duration + 1e-6
    assert not [path for path in cube.paths if re.search(r"_omp_fn|omp_outlined|omp_task_entry|GOMP_|__kmp", path)]
    return trace, cube


def shapes(trace):
    """The visits of each path, without the places of its constructs."""
    return Counter(" > ".join(re.sub(r"^!\$omp | @.*", "", name) for name in event.path)
                   for event in trace.select("CALLING_CONTEXT_ENTER"))


def printed(trace):
    """What the program has measured, by name. A busy machine stretches its sleeps."""
    return {name: float(value) for name, value in map(str.split, trace.result.stdout.splitlines())}


def time_beside(trace, waits):
    return max(event.time for event in trace.events) / 1e9 - sum(waits.values())


@pytest.mark.parametrize("compiler", ["gcc", "gfortran", "clang"])
def test_planted_waits(program, compiler):
    trace, cube = analyse(program(compiler), "waits")
    planted = printed(trace)
    assert min(planted.values()) >= 4 * TICK
    first_region = r"parallel @\S+:%d > " % min(map(int, re.findall(r"parallel @\S+:(\d+)", " ".join(cube.paths))))
    assert {"explicit": cube.value("omp_ebarrier_wait", thread=1),
            "implicit": cube.value("omp_ibarrier_wait", first_region, thread=0),
            "lock": cube.value("omp_lock_contention_api", "omp_set_lock$", thread=1),
            "critical": cube.value("omp_lock_contention_critical", thread=1)} == pytest.approx(planted, rel=0.1)
    # The serial section.
    assert 9.9 * TICK < cube.value("omp_idle_threads", thread=1) <= time_beside(trace, planted)
    assert cube.value("time", "implicit barrier", thread=1) < time_beside(trace, planted) - 9 * TICK

    source = PROGRAMS / ("openmp.f90" if compiler == "gfortran" else "openmp.c")
    lines = list(enumerate(source.read_text().splitlines(), 1))
    parallel, barrier = (next(f"{source.name}:{number}" for number, words in lines if directive in words)
                         for directive in ("omp parallel", "omp barrier"))
    assert cube.value("visits", f"omp parallel @{parallel} > ..omp barrier @{barrier}$") == 2
    routine, critical = dict.fromkeys(text(event.attributes["lock"]) for event in trace.select("THREAD_ACQUIRE_LOCK"))
    assert routine == "ledger_lock" and critical.startswith(f"!$omp critical @{source.name}:")


@pytest.mark.parametrize("compiler", ["gcc", "gfortran", "clang"])
def test_planted_task_waits(program, compiler):
    trace, cube = analyse(program(compiler), "task_waits")
    planted = printed(trace)
    assert planted["taskwait"] >= 4 * TICK and planted["taskgroup"] >= 6 * TICK
    assert {kind: cube.value(f"omp_{kind}_wait", thread=0) for kind in planted} == pytest.approx(planted, rel=0.1)
    # Thread 1 runs the tasks in the region's closing barrier, which is no waiting.
    assert cube.value("omp_ibarrier_wait", thread=1) < time_beside(trace, planted) + TICK / 2


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_worksharing_and_lock_routines(program, compiler):
    trace, cube = analyse(program(compiler), "worksharing")
    assert trace.result.stdout == "0 1 2 3 "
    inside = {path.partition("parallel > ")[2]: count for path, count in shapes(trace).items() if "parallel > " in path}
    # A GCC program's thread that is preempted between a construct and its barrier has them side by side.
    assert sum(inside.pop(path) for path in list(inside) if path.endswith("implicit barrier")) == 6
    assert inside == {"single": 2, "for": 2, "for > ordered": 4, "for > ordered > ordered sblock": 4,
                      "omp_set_nest_lock": 4, "omp_unset_nest_lock": 2, "omp_test_lock": 1}
    assert cube.value("visits", "single @[^>]*> ..omp implicit barrier @[^>]*$") >= 1 + (compiler == "clang")
    assert len(trace.select("THREAD_ACQUIRE_LOCK")) == len(trace.select("THREAD_RELEASE_LOCK")) == 7


@pytest.mark.parametrize("compiler, options", [("gcc", []), ("clang", []), ("gcc", ["--enter-leave"])])
def test_nested_teams_and_changing_sizes(program, compiler, options):
    trace, cube = analyse(*options, program(compiler), "teams")
    assert printed(trace)["arrivals"] == 24
    assert [event.fields["Requested Threads"] for event in trace.select("THREAD_FORK")] == list("241321" + 9 * "2")
    assert cube.value("visits", "main > teams > ..omp parallel @[^>]*$") == 12 + 1 + 6
    parallel, barrier = re.search(r"parallel @\S+:(\d+) > ..omp barrier @\S+:(\d+)", "\n".join(cube.paths)).groups()
    assert int(barrier) == int(parallel) + 2
    assert cube.value("visits", "main > teams > ..omp parallel @[^>]*> ..omp parallel @[^>]*$") == 12
    assert cube.value("omp_ibarrier_wait", "parallel.*parallel") == pytest.approx(printed(trace)["nested"], rel=0.2)
    # Threads are numbered as OpenMP first numbered them.
    begins = Counter(event.location >> 32 for event in trace.select("THREAD_TEAM_BEGIN")[:12])
    assert begins == {0: 5, 1: 4, 2: 2, 3: 1}


@pytest.mark.parametrize("compiler, options", [("gcc", []), ("clang", []), ("clang", ["--enter-leave"])])
def test_recursive_tasks(program, compiler, options):
    trace, cube = analyse(*options, program(compiler), "tasks")
    assert trace.result.stdout == "610\n5\n"
    calls = 986 + 7  # of fibonacci, with n >= 2
    created, completed = ([tuple(event.fields.values()) for event in trace.select(kind)]
                          for kind in ("THREAD_TASK_CREATE", "THREAD_TASK_COMPLETE"))
    assert len(set(created)) == 2 * calls + 2 and sorted(created) == sorted(completed)
    assert cube.value("visits", "fibonacci > ..omp taskwait @[^>]*$") == calls
    assert cube.value("visits", "taskgroup @[^>]*$") == 1
    assert not [path for path in cube.paths if re.search("(task|taskwait|barrier|single) @.*omp task @", path)]
    assert "TASK_UNTIED" in {region["Role"] for region in trace.definitions["REGION"].values()}
    first, second = (text(event.attributes["dependences"])
                     for event in trace.select("THREAD_TASK_CREATE") if event.attributes)
    assert first in ("out:1", "inout:1") and second == "in:1"


def test_a_death_within_a_task(program):
    trace = Trace(result=run("tracerec", program("gcc"), "death", status=-6))
    assert len(trace.select("THREAD_TEAM_BEGIN")) == len(trace.select("THREAD_TEAM_END")) == 2
    assert Cube().value("visits", "omp task @[^>]*$") == 1


@pytest.mark.parametrize("variables", [{"OMP_PROC_BIND": "true"}, {"OMP_PLACES": "threads"},
                                       {"OMP_PROC_BIND": "spread", "OMP_PLACES": "cores", "OMP_NUM_THREADS": "2"}, {}])
def test_threads_pinning_and_environment_stay(program, variables):
    environment = os.environ | variables
    untraced = run(program("gcc"), "pinning", env=environment).stdout
    trace, cube = analyse(program("gcc"), "pinning", env=environment)
    assert sorted(trace.result.stdout.splitlines()) == sorted(untraced.splitlines())
    assert len(cube.data["locations"]) == len(set(re.findall(r"thread \d+", untraced)))


def test_keep_libgomp_is_accepted(program):
    trace = Trace(result=run("tracerec", "--keep-libgomp", program("gcc"), "tasks"))
    assert trace.result.stdout == "610\n5\n" and trace.select("THREAD_FORK")


def test_the_recording_of_libgomp_can_be_turned_off(program):
    trace = Trace(result=run("tracerec", program("gcc"), "tasks", env=os.environ | {"OMP_TOOL": "disabled"}))
    assert trace.result.stdout == "610\n5\n" and not trace.select("THREAD_FORK")


def test_a_stripped_program_behind_a_script(program):
    run("strip", program("gcc"), "-o", "bare")
    trace, _ = analyse("sh", "-c", "./bare tasks; true")
    assert any(re.fullmatch(r"!\$omp parallel @bare\+0x\w+", name) for name in trace.regions.values())
    assert len(trace.select("THREAD_TEAM_BEGIN")) == 3


def test_mpi_calls_from_workers_on_two_hosts():
    trace, cube = analyse(*second_host(), "--bind-to", "none", build("hybrid.c", *FLAGS))
    assert trace.check_matching() == 4
    cube.assert_all_matched()
    assert {path: count for path, count in shapes(trace).items() if re.search("MPI_(Send|Recv)", path)} == {
        "main > parallel > exchange > critical > critical sblock > value_send > MPI_Send": 2,
        "main > parallel > task > value_send > MPI_Send": 2,
        "main > parallel > exchange > value_receive > MPI_Recv": 4}
    starts = printed(trace)
    delay = starts["send1"] - starts["receive1"]
    assert cube.value("mpi_latesender", rank=1, thread=1) == pytest.approx(delay, rel=0.2)


@pytest.mark.skipif(not shutil.which("gmx") or not shutil.which("gmx_mpi"), reason="needs gromacs")
def test_gromacs_with_threads():
    prepare_water_box(20)
    result = run("tracerec", "mpirun", "--bind-to", "none", "-n", 2, "gmx_mpi", "mdrun", "-ntomp", 2, "-nb", "cpu",
                 "-pin", "off", env=os.environ | {"OMP_WAIT_POLICY": "passive"})
    assert "tracerec: warning" not in result.stderr
    assert run("otf2-print", "--silent", "-Werror", "trace.otf2").stderr == ""
    cube = Cube()
    cube.assert_all_matched()
    assert not [path for path in cube.paths if "@_Z" in path]
    for rank in (0, 1):
        assert cube.value("visits", "do_force.*omp parallel @[^>]*$", rank=rank, thread=1) > 100
        assert cube.value("omp_idle_threads", rank=rank, thread=1) > 0
        assert cube.value("time", rank=rank, thread=1) <= cube.value("time", rank=rank, thread=0) * (1 + 1e-6)


def test_a_build_without_ompt_still_records_libgomp():
    output = run("meson", "setup", "build", SOURCE, "-Dopenmp=disabled", "-Dtests=disabled", "-Dopenmpi=disabled",
                 "-Dmpich=disabled").stdout
    assert re.search("OpenMP *: recorded on libgomp only", output)
    rules = Path("build/build.ninja").read_text()
    assert "gomp/tasks.c" in rules and "ompt/tool.c" not in rules
