"""Samples, and time off the CPU. The truth is the CPU time that the programs measure, which load does not change."""
import re
import signal
from collections import Counter
from pathlib import Path

import pytest

from commands import run
from cubes import Cube
from recordings import FLAGS, Trace, build, needs_recorder, reference  # noqa: F401


@pytest.fixture(scope="module")
def sampled(tmp_path_factory):
    return build("sampled.c", *FLAGS, "-fopenmp", output=tmp_path_factory.mktemp("sampled") / "sampled")


@pytest.fixture(scope="module")
def signals(tmp_path_factory):
    return build("sampled_signals.c", *FLAGS, "-fno-ipa-cp", compiler="gcc",
                 output=tmp_path_factory.mktemp("signals") / "signals")


@pytest.fixture
def spinning(monkeypatch):
    """A rank that yields its core all the time is seldom running when the kernel ticks."""
    monkeypatch.setenv("OMPI_MCA_mpi_yield_when_idle", "0")


def truth_of(*command, **options):
    """Record, and return the seconds that the program reports, by rank and name."""
    result = run("tracerec", *command, **options)
    return {(int(rank), name): float(seconds) for rank, name, seconds in map(str.split, result.stdout.splitlines())}


def sample_paths():
    """Without loops, which not every build finds."""
    trace = Trace()
    paths = {number: " > ".join(name for name, _ in frames if not name.startswith("loop at "))
             for number, frames in trace.frames.items()}
    return Counter(paths[reference(sample.fields["Calling Context"])]
                   for sample in trace.sampled if sample.kind == "CALLING_CONTEXT_SAMPLE")


def count_in(paths, pattern):
    return sum(count for path, count in paths.items() if re.search(pattern, path))


def first_cause():
    """On a busy machine, waiting for a core costs more than any function, and may hide it."""
    return next(finding for finding in Cube("trace.otf2", "--what-if", "cores=enough").data["findings"]
                if finding["kind"] == "cause" and finding["changes"] != ["balance=(off the CPU)"])


def test_the_extra_function_of_one_rank_is_the_top_finding(sampled, spinning):
    truth = truth_of("mpirun", "-n", 2, sampled, "steps")
    cube = Cube()
    assert cube.warnings == []
    for rank, names in enumerate((("stencil", "reduce"), ("stencil", "reduce", "extra"))):
        times = {name: cube.value("comp", f"steps > {name}", rank) for name in names}
        for name in names:
            share = truth[rank, name] / sum(truth[rank, other] for other in names)
            # Five standard deviations of so few samples.
            assert times[name] / sum(times.values()) == pytest.approx(share, abs=0.1)
    assert cube.value("comp", "extra", rank=0) == 0
    assert re.search(r"`extra` \(loop at sampled.c:\d+\) takes [^`]* on rank 1 alone", first_cause()["text"])
    assert cube.value("delay", "steps > extra") > cube.value("delay", "steps > (stencil|reduce)")
    assert sum(path.endswith("> steps") for path in cube.paths) == 1


@pytest.mark.parametrize("scenario", ["sleep", "write"])
def test_blocking_is_off_the_cpu(sampled, scenario):
    truth = truth_of("--no-io", "mpirun", "-n", 2, sampled, scenario)
    cube = Cube()
    assert cube.value("off_cpu", "phase", rank=0) == pytest.approx(truth[0, "off"], rel=0.1, abs=0.03)
    assert cube.value("comp", "phase > stencil", rank=0) < truth[0, "on"] + 0.03
    if scenario == "sleep":
        assert 0.9 * 60 * 0.004 < cube.value("sleep", "phase > sleep_briefly", rank=0) <= truth[0, "blocked"]
        assert "ime asleep in `sleep_briefly`" in first_cause()["text"]
    else:
        assert cube.value("sleep", "phase", rank=0) == 0


@pytest.mark.parametrize("scenario, status", [("serial", 0), ("killed", -signal.SIGKILL)])
def test_a_program_without_any_event(sampled, scenario, status):
    truth = truth_of(sampled, scenario, status=status)
    cube = Cube()
    assert cube.value("comp", "main > stencil") == pytest.approx(truth[0, "stencil"], rel=0.25)
    assert cube.value("comp", "main > reduce") > 0
    assert cube.value("off_cpu") >= 0.199


def test_computation_between_folded_polls(sampled, spinning):
    truth = truth_of("mpirun", "-n", 1, sampled, "polls")
    cube = Cube()
    assert cube.value("comp", "polls > stencil") == pytest.approx(truth[0, "stencil"], rel=0.25)
    assert cube.value("visits", "MPI_Iprobe") == 6000
    assert Trace().visits().total() < 3000


def test_openmp_workers_and_tasks(sampled):
    truth_of(sampled, "team")
    paths = sample_paths()
    region = r"^main > team > !\$omp parallel [^>]*> "
    for inner in ("extra", r"!\$omp for [^>]*> stencil", r"!\$omp task [^>]*> reduce"):
        assert count_in(paths, region + inner) >= 10, paths
    assert count_in(paths, "libomp|GOMP|kmp|omp_fn|barrier|tracerec") == 0, paths
    cube = Cube()
    assert cube.value("comp", "extra", thread=0) == 0 < cube.value("comp", "extra", thread=1)
    assert cube.value("off_cpu", thread=0) >= 0.099
    assert cube.value("off_cpu", thread=1) == pytest.approx(cube.value("off_cpu", "omp parallel", thread=1))


def test_a_posix_thread(sampled):
    truth_of(sampled, "thread")
    assert count_in(sample_paths(), "^routine > extra") >= 10
    assert Cube().value("off_cpu", "pthread_join") == 0


def test_the_rate_is_the_users(sampled):
    truth = truth_of("--sample", 50, sampled, "serial")
    generator, = Trace().definitions["INTERRUPT_GENERATOR"].values()
    assert (generator["Exponent"], generator["Period"]) == ("-9", "20000000")
    assert sample_paths().total() == pytest.approx(50 * sum(truth.values()), rel=0.3)


@pytest.mark.parametrize("option", ["--sample=0", "--enter-leave"])
def test_without_samples(sampled, option):
    truth_of(option, sampled, "thread")
    assert Trace().sampled == []


def test_a_damaged_file_of_samples_is_read_up_to_the_damage(sampled):
    truth_of("--no-finish", sampled, "serial")
    file, = Path().glob("*/*.0.samples")
    data = bytearray(file.read_bytes())
    # Three quarters of the samples are stencil's, but on a busy core the others may take more room.
    third = int.from_bytes(data[32:40], "little") // 24 * 8
    data[third:third + 1024] = bytes(1024)
    file.write_bytes(data)
    assert "end early: their file is damaged" in run("tracerec", "--finish", "trace.otf2").stderr
    paths = sample_paths()
    assert count_in(paths, "main > stencil") > 0 == count_in(paths, "main > reduce")


def test_the_programs_signals_and_stacks_are_its_own(signals):
    result = run("tracerec", signals)
    assert result.stdout == "done\n" and "warning" not in result.stderr
    paths = sample_paths()
    for case in ("own_profiler", "catching_all", "resetting_all", "awaiting_all", "realigned", "after_cancelling",
                 "forking", "own_signal_stack > .* > in_handler"):
        assert count_in(paths, f"^main > {case} > compute") >= 3, (case, paths)
    for pattern in ("^main > system_calls", "on_full_stack > compute", r"^\[truncated\] > without_tables",
                    r"^\[truncated\] > with_wrong_tables"):
        assert count_in(paths, pattern) >= 3, (pattern, paths)
    assert count_in(paths, "in_child") == 0


def test_exec_leaves_no_timer_behind(signals):
    assert run("tracerec", signals, "exec").stdout == "done\n"


def test_samples_do_not_need_the_programs_signal_stack(signals):
    result = run("tracerec", signals, "cramped")
    assert result.stdout == "done\n" and "warning" not in result.stderr
    assert count_in(sample_paths(), "compute") > 0


def test_phases_that_run_once_keep_their_samples_and_their_sleep():
    run("tracerec", "mpirun", "-n", 2, build("one_off.c"))
    cube = Cube()
    for phase in ("load_input", "build_graph"):
        assert cube.value("comp", phase, rank=0) > 0.35
        assert cube.value("delay", phase, rank=0) > 0.2
    assert all(cube.value("off_cpu", rank=rank) > 0.95 for rank in (0, 1))


def test_threads_that_allocate_throw_load_fork_and_sleep():
    build("sampled_stress.cpp", *FLAGS, "-shared", "-fPIC", compiler="g++", output="scramble.so")
    program = build("sampled_stress.cpp", compiler="g++")
    result = run("tracerec", program, "./scramble.so", "storm")
    assert result.stdout == run(program, "./scramble.so").stdout
    assert "warning" not in result.stderr
    paths = sample_paths()
    for pattern in ("allocate.* > .*malloc", "throw_and_catch.* > _Unwind_RaiseException", "load.* > .*dlopen",
                    "load.* > scramble"):
        assert count_in(paths, pattern) >= 10, pattern
    assert count_in(paths, "truncated") < 0.02 * paths.total()
