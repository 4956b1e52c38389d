"""A recorded program does what it does unrecorded: its descriptors, stacks, signals, locks and tools stay its own."""
import os
import re
import shutil
from pathlib import Path

import pytest

from commands import run
from cubes import Cube
from recordings import FLAGS, Trace, build, needs_recorder, record  # noqa: F401

ISOLATED = {"OMPI_MCA_ess_singleton_isolated": "1"}


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    return build("guest.c", *FLAGS, "-D_GNU_SOURCE", "-D_FORTIFY_SOURCE=2", "-Wl,-z,now", compiler="cc",
                 output=tmp_path_factory.mktemp("guest") / "guest")


@pytest.fixture(scope="module")
def many_paths(tmp_path_factory):
    return build("many_paths.c", output=tmp_path_factory.mktemp("paths") / "many_paths")


def under_limit(limit, *command):
    return run("sh", "-c", f'ulimit {limit} && exec "$@"', "sh", *command)


@pytest.mark.parametrize("scenario, limit, barriers", [
    ("closes_descriptors", "-n 1024", 300000),
    ("uses_all_descriptors", "-n 64", 60000),
    ("many_threads", "-s 8192 && ulimit -v 2200000", 200),
    ("small_stack", "-s 8192", 30000),
    ("holds_loader_lock", "-s 8192", 1),
])
def test_the_program_keeps_its_resources_and_is_recorded_whole(guest, scenario, limit, barriers):
    result = under_limit(limit, "tracerec", guest, scenario)
    assert result.stdout == under_limit(limit, guest, scenario).stdout and result.stdout.endswith("ok\n")
    assert "warning" not in result.stderr
    assert Cube().value("visits", "pthread_barrier_wait$") == barriers


def test_the_recording_gives_way_under_a_tight_address_space_limit(guest):
    command = ["sh", "-c", 'ulimit -s 256 && ulimit -v 100000 && exec "$0" many_threads', guest]
    result = run("tracerec", *command)
    assert result.stdout == "ok\n"
    assert "within ulimit -v" in result.stderr and "stopped recording early" in result.stderr


@pytest.mark.parametrize("scenario", ["handler_without_signal_stack", "handler_on_signal_stack",
                                      "recovers_from_overflow"])
def test_handlers_run_on_the_stack_that_the_program_meant(guest, scenario):
    assert run(guest, scenario).stdout == "ok\n"
    trace = Trace(result=run("tracerec", guest, scenario))
    assert trace.result.stdout == "ok\n" and "warning" not in trace.result.stderr
    assert scenario == "recovers_from_overflow" or "handler_look_around" in trace.regions.values()


@pytest.mark.parametrize("action", ["exit", "abort"])
def test_a_handler_can_end_the_job_amid_new_call_paths(many_paths, action):
    for _ in range(4):
        run("tracerec", many_paths, action, status=14, timeout=30, env=os.environ | ISOLATED)
        assert run("otf2-print", "--silent", "-Werror", "trace.otf2").stderr == ""


def test_a_handlers_calls_leave_the_journal_whole(many_paths):
    result = run("tracerec", many_paths, "call", env=os.environ | ISOLATED)
    assert "damaged" not in result.stderr
    cube = Cube()
    barriers, handler_calls = map(int, result.stdout.split())
    assert cube.value("visits", "MPI_Barrier$") == barriers
    # Some interrupt the program or MPI and are recorded. The others are not passed over in silence.
    assert 0 < cube.value("visits", "MPI_Get_processor_name$") < handler_calls
    assert "a signal handler interrupted the recorder" in cube.warnings[0]


@pytest.mark.parametrize("how", ["linked", "opened"])
def test_a_constructor_may_start_and_join_a_thread(how):
    library = build("threaded_constructor.c", "-g", "-DLIBRARY", "-shared", "-fPIC", output="libtable.so",
                    compiler="cc")
    program = build("threaded_constructor.c", "-Wl,--no-as-needed", *[library][:how == "linked"], compiler="cc")
    trace = Trace(result=run("tracerec", program, *[library][:how == "opened"], timeout=30))
    assert trace.result.stdout == "filled\n" and "table_fill" in trace.called_names()


@pytest.mark.parametrize("sanitizer, options", [("address", {}), ("address", {"ASAN_OPTIONS": "detect_leaks=0"}),
                                                ("thread", {})])
def test_a_sanitized_program_is_passed_over_with_a_warning(sanitizer, options):
    program = build("guest.c", "-O1", "-g", "-D_GNU_SOURCE", f"-fsanitize={sanitizer}", compiler="cc")
    # This TSan cannot cope with the wider randomisation of new kernels.
    command = ["env", *(f"{name}={value}" for name, value in options.items()), "setarch", "-R", program]
    result = run("tracerec", *command, "holds_loader_lock")
    assert result.stdout == "ok\n" and "Sanitizer" not in result.stderr
    assert "guest, which runs with a sanitizer" in result.stderr
    cube = Cube()
    assert "sanitizer" in cube.warnings[0] and "healthy" not in cube.summary


@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")
def test_valgrind_finds_no_error_of_ours():
    program = build("openmp.c", "-O2", "-g", "-fopenmp", "-D_GNU_SOURCE", compiler="gcc")
    command, environment = ["valgrind", "-q", "--leak-check=full", program, "tasks"], {"OMP_WAIT_POLICY": "passive"}
    untraced = run(*command, env=os.environ | environment)
    trace = Trace(result=run("tracerec", *command, env=os.environ | environment))
    assert trace.result.stdout == "610\n5\n"
    # libgomp's threads, which never end, are a possible leak in both runs.
    untraced_count, count = (len(re.findall(r"^==\d+== \S", each.stderr, re.M)) for each in (untraced, trace.result))
    assert count == untraced_count
    assert len(trace.select("THREAD_TEAM_BEGIN")) == 3 and "under Valgrind" in Cube().warnings[0]


@pytest.mark.parametrize("how, flags", [("handle", []), ("now", []), ("lazy", []), ("deep", []), ("now", ["-pg"])])
def test_probes_find_what_they_would_and_mpi_is_recorded_however_it_is_reached(how, flags):
    build("mpi_lookups.c", "-g", "-DPLUGIN", "-shared", "-fPIC", output="libplugin.so")
    program = build("mpi_lookups.c", "-g", "-D_GNU_SOURCE", "-rdynamic", *flags, compiler="cc")
    untraced = run(program, how, env=os.environ | ISOLATED).stdout
    assert untraced.startswith("before: 0 0\n") and not re.search(r"\b1\b", untraced)
    trace = Trace(result=run("tracerec", program, how, env=os.environ | ISOLATED))
    assert trace.result.stdout == untraced and "warning" not in trace.result.stderr
    assert [event.call for event in trace.select("CALLING_CONTEXT_ENTER")] == [
        "MPI_Init", *5 * ["MPI_Barrier"], "MPI_Finalize"]


@pytest.mark.parametrize("how", ["linked", "preloaded before", "preloaded after", "in the program"])
def test_a_sites_profiler_keeps_working_and_each_call_is_recorded_once(how):
    Path("main.c").write_text("int plugin_run(void);\nint main(void) { return plugin_run(); }\n")
    tool = build("site_tool.c", "-g", "-D_GNU_SOURCE", *["-shared", "-fPIC"] if how != "in the program" else ["-c"])
    linked = [] if how.startswith("preloaded") else ["-Wl,--no-as-needed", tool]
    program = build("mpi_lookups.c", "-g", "-DPLUGIN", "main.c", *linked)
    if how == "preloaded after":
        trace = record(2, "sh", "-c", f'LD_PRELOAD="$LD_PRELOAD:{tool}" exec {program}')
    else:
        trace = record(2, *(["-x", f"LD_PRELOAD={tool}"] if how == "preloaded before" else []), program)
    assert trace.result.stdout.count("the tool saw 5 barriers") == 2 and "warning" not in trace.result.stderr
    assert trace.visits(1) == {("main", "plugin_run", "MPI_Init"): 1, ("main", "plugin_run", "MPI_Barrier"): 5,
                               ("main", "plugin_run", "MPI_Finalize"): 1}


def test_journals_that_grow_fast_get_one_warning():
    Path("busy.c").write_text("#include <mpi.h>\nint main(void) { char name[MPI_MAX_OBJECT_NAME]; int length;\n"
                              "MPI_Init(0, 0); for (int i = 0; i < 7000000; i++)\n"
                              "MPI_Comm_get_name(MPI_COMM_SELF, name, &length); return MPI_Finalize(); }\n")
    run("mpicc", "-O2", "busy.c")
    result = run("tracerec", "--no-finish", "mpirun", "-n", 2, "./a.out")
    shutil.rmtree("trace.journal")
    warning = r"grow by \d+ GB an hour, if its 2 ranks are like this one. With --budget"
    assert len(re.findall(warning, result.stderr)) == 1
