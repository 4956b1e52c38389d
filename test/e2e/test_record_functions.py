"""Programs built with -finstrument-functions, --filter and --throttle."""
import shutil
from collections import Counter
from pathlib import Path

import pytest

from commands import run
from cubes import Cube
from recordings import FLAGS, Trace, build, needs_recorder, text  # noqa: F401

INSTRUMENT = "-finstrument-functions"
STEPS = {"main": 1, "main step": 3, "main step nap": 3, "main step between exchange": 3,
         "main step between exchange MPI_Barrier": 3, "main step folded": 3, "main step folded leaf": 3,
         "main step folded MPI_Barrier": 3, "main MPI_Init": 1, "main quit": 1, "main quit MPI_Finalize": 1}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build("instrumented.c", *FLAGS, INSTRUMENT, "-fopenmp", output=tmp_path_factory.mktemp("built") / "app")


def trace(*command, rules=None, files=""):
    if rules is not None:
        Path("my filter").write_text(f"SCOREP_FILE_NAMES_BEGIN {files} SCOREP_FILE_NAMES_END\n"
                                     f"SCOREP_REGION_NAMES_BEGIN\n{rules}\nSCOREP_REGION_NAMES_END\n")
        command = ("--filter", "my filter", *command)
    result = run("tracerec", *command)
    assert "warning" not in result.stderr
    return Trace(result=result)


def alone(program, *arguments):
    return "mpirun", "-n", 1, program, *arguments


def visits(recorded):
    return {" ".join(path): count for path, count in recorded.visits().items()}


def calls(recorded):
    return Counter(path[-1] for path in recorded.visits().elements())


def needs(compiler):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")


def test_calls_and_unwound_frames_are_the_same_nodes(program):
    recorded = trace(*alone(program, "steps"))
    assert visits(recorded) == STEPS
    assert {text(region["Name"]) for region in recorded.definitions["REGION"].values()
            if region["Paradigm"] == "COMPILER" and region["Role"] == "FUNCTION"} == {
        "main", "step", "nap", "exchange", "folded", "leaf", "quit"}
    cube = Cube()
    assert cube.warnings == []
    assert len([path for path in cube.paths if path.endswith("> step")]) == 1
    assert cube.value("visits", "> step$") == 3
    assert 0.06 <= cube.value("time", "> nap") < 3
    assert {"line" in node for path, node in zip(cube.paths, cube.data["callpaths"])
            if path.endswith("Barrier")} == {True}


def test_inlined_functions_are_named_without_debug_information():
    program = build("instrumented.c", "-O2", INSTRUMENT, "-fopenmp")
    assert visits(trace("--enter-leave", *alone(program, "steps"))) == {**STEPS, "main step between": 3}


def test_clang_after_inlining_leaves_inlined_functions_as_frames(monkeypatch):
    needs("clang")
    monkeypatch.setenv("OMPI_CC", "clang")
    program = build("instrumented.c", "-O2", "-g", INSTRUMENT + "-after-inlining")
    expected = {path: count for path, count in STEPS.items() if path != "main step folded"}
    assert visits(trace(*alone(program, "steps"))) == expected


def test_jumps_threads_and_signals(program):
    recorded = trace(*alone(program, "mixed"))
    seen = visits(recorded)
    assert {path: count for path, count in seen.items() if "jumps" in path} == {
        "main jumps": 1, "main jumps doomed": 4, "main jumps doomed jump": 4, "main jumps leaf": 1,
        "main jumps MPI_Barrier": 1}
    assert seen["worker"] == seen["worker leaf"] == seen["worker retire"] == 1
    assert "handler" not in calls(recorded) and "signal" in recorded.result.stdout
    cube = Cube()
    assert cube.warnings == []
    assert [cube.value("visits", "main > team > .*parallel[^>]* > leaf$", thread=0),
            cube.value("visits", "main > team > .*parallel[^>]* > leaf$")] == [5, 10]


def test_recursion_is_exact_past_the_unwinders_depth(program):
    recorded = trace("--throttle", 0, *alone(program, "recursion", 15, 300))
    assert (calls(recorded)["fibonacci"], calls(recorded)["descend"]) == (1973, 300)
    assert recorded.visits()[("main",) + ("descend",) * 300] == 1


def test_a_tiny_frequent_function_is_throttled(program):
    recorded = trace("--throttle", "500,5000", *alone(program, "recursion", 25, 3))
    assert 500 <= calls(recorded)["fibonacci"] <= 525
    assert visits(recorded)["main nap"] == visits(recorded)["main descend descend descend"] == 1
    assert [text(event.fields["Value"]) for event in recorded.select("PARAMETER_STRING")] == ["fibonacci"]
    assert "fibonacci" in Cube().summary


def test_only_quick_functions_are_throttled_and_their_frames_stay(program):
    assert visits(trace("--throttle", "1,10000", *alone(program, "steps")))["main step nap"] == 3
    assert calls(trace("--throttle", "1,1000000", *alone(program, "steps")))["step"] == 1
    cube = Cube()
    assert cube.value("visits", "step > between > exchange > MPI_Barrier$") == 3
    assert len([path for path in cube.paths if path.endswith("> exchange")]) == 1


def test_an_excluded_function_is_only_a_frame(program):
    rules = "EXCLUDE * INCLUDE ma?n [el]* EXCLUDE leaf"
    recorded = trace("--journal-dir", "local", *alone(program, "steps"), rules=rules)
    assert visits(recorded) == {path: count for path, count in STEPS.items()
                                if path == "main" or path.endswith("exchange") or "MPI" in path}


def test_the_filter_applies_to_a_loaded_library_unnoticed(program):
    plugin = build("instrumented_plugin.c", *FLAGS, INSTRUMENT, "-shared", "-fPIC", compiler="cc")
    recorded = trace(*alone(program, "plugin", plugin), files="EXCLUDE */programs/instrumented.c",
                     rules="INCLUDE main EXCLUDE plugin_run")
    assert {path: count for path, count in visits(recorded).items() if "MPI" not in path} == {
        "main plugin_run plugin_helper": 2}
    assert recorded.result.stdout == "child -1\n"


def test_a_librarys_own_hooks_are_still_called():
    hooks = build("instrumented_plugin.c", "-DOWN_HOOKS", "-shared", "-fPIC", compiler="cc")
    program = build("instrumented.cpp", "-g", INSTRUMENT, "-Wl,--no-as-needed", hooks, compiler="c++")
    recorded = trace(program)
    assert recorded.result.stdout == "entered 11, left 11\n"
    assert sum(calls(recorded).values()) == 11


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_exceptions_and_cxx_names(compiler):
    needs(compiler)
    program = build("instrumented.cpp", "-O2", "-g", INSTRUMENT, compiler=compiler)
    assert visits(trace(program)) == {"main": 1, "main solver::attempt(int)": 4, "main solver::recover(double)": 2,
                                      "main solver::attempt(int) solver::fail(int)": 4}
    rules = r"EXCLUDE solver::recover(double) solver::attempt MANGLED _ZN6solver4fail* INCLUDE solver::*"
    assert visits(trace(program, rules=rules)) == {"main": 1}


def test_fortran_names():
    needs("gfortran")
    program = build("instrumented.f90", "-g", INSTRUMENT, compiler="gfortran")
    assert calls(trace(program)) == {"main": 1, "model": 1, "physics::advance": 3, "smooth": 3}
    assert calls(trace(program, rules="EXCLUDE physics::* smooth_ MAIN__")) == {"main": 1}


@pytest.mark.parametrize("options, complaint", [
    (("--filter", "rules"), "--filter rules: line 2: 'foo' belongs to no rule. Put INCLUDE or EXCLUDE before it"),
    (("--filter", "absent"), "--filter absent: No such file"),
    (("--filter", "/dev/zero"), "more than 16 MB"),
    (("--throttle", "100"), "--throttle takes calls and whole microseconds"),
    (("--sample", "-1"), "--sample takes a whole number"),
    (("--loop-depth", "deep"), "--loop-depth takes a whole number"),
])
def test_wrong_options_are_refused_before_the_job(options, complaint):
    Path("rules").write_text("SCOREP_REGION_NAMES_BEGIN\nfoo\n")
    assert complaint in run("tracerec", *options, "touch", "ran", status=2).stderr
    assert [path.name for path in Path().iterdir()] == ["rules"]


def test_clangs_outlined_bodies_are_no_calls(monkeypatch):
    needs("clang")
    monkeypatch.setenv("OMPI_CC", "clang")
    trace(*alone(build("instrumented.c", "-O2", "-g", INSTRUMENT, "-fopenmp"), "mixed"))
    assert Cube().value("visits", "main > team > [^>]*parallel[^>]* > leaf$") == 10


def test_the_filter_applies_to_annotated_regions(prefix):
    program = build("instrumented_phases.c", *FLAGS, INSTRUMENT, f"-I{prefix}/include", compiler="cc")
    assert visits(trace(program))["main outer work inner"] == 1
    assert visits(trace(program, rules="EXCLUDE out*")) == {"main": 1, "main work": 1, "main work inner": 1}


def test_a_deep_recursion_has_its_true_paths():
    run("tracerec", build("other_stacks.c", "-O2", "-g", "-finstrument-functions"), 600)
    cube = Cube()
    barriers = [path.split(" > ", 1)[1] for path in cube.paths if path.endswith("MPI_Barrier")]
    assert sorted(barriers, key=len) == ["main > " + "descend > " * depth + "MPI_Barrier" for depth in range(1, 601)]
    assert cube.warnings == []


def test_fibers_have_their_true_paths_and_a_warning():
    trace = Trace(result=run("tracerec", build("other_stacks.c", "-O2", "-g", "-finstrument-functions")))
    assert {path: count for path, count in trace.visits().items() if path[-1].startswith(("MPI_B", "pause"))} == {
        ("producer", "MPI_Barrier"): 5, ("producer", "pause_fiber"): 5,
        ("consumer", "MPI_Bcast"): 5, ("consumer", "pause_fiber"): 5}
    assert "fibers" in trace.result.stderr and "fibers" in Cube().warnings[0]
