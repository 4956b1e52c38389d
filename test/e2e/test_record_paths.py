"""Call paths and their names."""
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from commands import run
from cubes import Cube
from recordings import FLAGS, PROGRAMS, Trace, build, needs_recorder, record, text  # noqa: F401

# For tests that look at every name in the archive: a sample can fall in any library.
CALLS_ONLY = "--sample", 0
EXPECTED_VISITS = {
    ("main", "MPI_Init"): 1,
    ("main", "left", "exchange", "MPI_Barrier"): 6,
    ("main", "right", "exchange", "MPI_Barrier"): 4,
    ("main", "host", "inlined", "exchange", "MPI_Barrier"): 1,
    ("main", *["descend"] * 4, "MPI_Bcast"): 1,
    ("[truncated]", *["descend"] * 256, "MPI_Bcast"): 1,
    ("main", "growing", "MPI_Allreduce"): 100,
    ("main", "jump_out", "MPI_Comm_create_errhandler"): 1,
    ("main", "jump_out", "MPI_Comm_set_errhandler"): 1,
    ("main", "jump_out", "MPI_Send"): 1,
    ("main", "MPI_Comm_create_keyval"): 1,
    ("main", "MPI_Comm_set_attr"): 1,
    ("main", "MPI_Finalize"): 1,
    ("main", "MPI_Finalize", "on_delete", "exchange", "MPI_Barrier"): 1,
}


def marked_line(name):
    lines = (PROGRAMS / "paths.c").read_text().splitlines()
    return f"{PROGRAMS}/paths.c:{next(i for i, line in enumerate(lines, 1) if f'line: {name} ' in line)}"


@pytest.mark.parametrize("flags", [FLAGS, ("-O0", "-g")], ids=["optimised", "frame pointers"])
def test_paths_have_their_counts_and_lines(flags):
    trace = record(1, build("paths.c", *flags))
    assert trace.visits() == EXPECTED_VISITS
    paths = set(trace.frames.values())
    leaf = (("exchange", marked_line("exchange")), ("MPI_Barrier", None))
    assert (("main", marked_line("main")), ("left", marked_line("left")), *leaf) in paths
    assert (("host", marked_line("host")), ("inlined", marked_line("inlined")), *leaf) in {path[1:] for path in paths}

    assert trace.select("MPI_SEND") == []
    assert [event.call for event in trace.events if event.attributes == {"unfinished": "1"}] == ["MPI_Send"]


def test_enter_and_leave_in_place_of_calling_contexts():
    run("tracerec", "--enter-leave", "mpirun", "-n", 1, build("paths.c"))
    trace = Trace()
    assert trace.select("CALLING_CONTEXT.*") == []
    visits = trace.visits()
    assert {path: count for path, count in visits.items() if path[-1].startswith("MPI_")} == EXPECTED_VISITS
    assert visits["main", "growing"] == 1

    # Scalasca aborts without these.
    regions = {text(region["Name"]): region for region in trace.definitions["REGION"].values()}
    assert regions["MPI_Init"]["File"].startswith('"MPI"')
    assert f'(Aka. "{Path("paths").absolute()}"' in regions["paths"]["line"]
    for name in "paths", "TRACE BUFFER FLUSH":
        assert (regions[name]["Role"], regions[name]["Paradigm"]) == ("ARTIFICIAL", "MEASUREMENT_SYSTEM")


def test_enter_and_leave_keep_the_waiting_to_create_a_communicator_without_its_blocking_record():
    Path("split.c").write_text("""#include <mpi.h>
        #include <unistd.h>
        int main(void) {
            int rank; MPI_Comm half; MPI_Init(0, 0); MPI_Comm_rank(MPI_COMM_WORLD, &rank); MPI_Barrier(MPI_COMM_WORLD);
            if (rank) MPI_Recv(0, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE), usleep(500000);
            else MPI_Send(0, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
            MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &half); MPI_Barrier(half); MPI_Finalize();
        }""")
    run("mpicc", "split.c", "-o", "split")
    run("tracerec", "--enter-leave", "mpirun", "-n", 2, "./split")
    assert Trace().select("MPI_COLLECTIVE_.*", within="MPI_Comm_split") == []
    cube = Cube()
    assert 0.3 < cube.value("mpi_comm_create_wait", rank=0) <= cube.value("time", "MPI_Comm_split$", rank=0)


def test_a_function_without_a_symbol_is_named_by_its_start():
    program = build("paths.c")
    starts = {name: f"paths+0x{int(address, 16):x}"
              for address, name in re.findall(r"^(\w+) [tT] (\w+)$", run("nm", program).stdout, re.M)}
    run("strip", "--strip-all", "--keep-symbol=left", program)
    visits = record(1, program).visits()
    assert visits[starts["main"], "left", starts["exchange"], "MPI_Barrier"] == 6
    assert visits[starts["main"], starts["right"], starts["exchange"], "MPI_Barrier"] == 4
    assert visits[starts["main"], "MPI_Init"] == 1


def test_names_come_from_separate_debug_information():
    program = build("behaviour.c", *FLAGS, "-no-pie")
    run("objcopy", "--only-keep-debug", program, "behaviour.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=behaviour.debug", program)
    assert record(1, program, 1, "none").visits()["main", "barriers", "MPI_Barrier"] == 2


@pytest.mark.parametrize("is_separate", [False, True])
def test_debug_information_may_be_compressed_with_zstd(is_separate):
    program = build("paths.c", *FLAGS, "-Wl,--compress-debug-sections=zstd")
    assert "ZSTD" in run("readelf", "--section-details", program).stdout
    if is_separate:
        run("objcopy", "--only-keep-debug", "--compress-debug-sections=zstd", program, "paths.debug")
        run("objcopy", "--strip-all", "--add-gnu-debuglink=paths.debug", program)
    paths = record(1, program).frames.values()
    assert ("inlined", marked_line("inlined")) in {frame for path in paths for frame in path}


def test_bare_offsets_come_with_a_way_to_get_names():
    hint = "need debug information"
    for flags in (FLAGS, ("-O2", "-s")):
        run("tracerec", build("sampled.c", *flags, "-fopenmp"), "serial")
        assert (hint in " ".join(Cube().summary.split())) == ("-s" in flags)


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_rebuilt_binary_gives_no_wrong_name(build_id):
    build("behaviour.c", *FLAGS, f"-Wl,--build-id={build_id}")
    build("paths.c", *FLAGS, f"-Wl,--build-id={build_id}")
    result = run("tracerec", *CALLS_ONLY, "sh", "-c", "mpirun -n 1 ./behaviour 1 none && mv paths behaviour")
    assert "behaviour: it has changed since the run" in result.stderr
    assert {re.sub("0x[0-9a-f]+", "N", name) for name in Trace().regions.values()} == \
        {"behaviour+N", "MPI_Init", "MPI_Barrier", "MPI_Finalize"}


def record_unfinished(program):
    run("tracerec", *CALLS_ONLY, "--no-finish", "mpirun", "-n", 1, program, 1, "none")


def test_a_binary_rebuilt_before_the_finish_gives_no_wrong_name():
    record_unfinished(build("behaviour.c"))
    Path("symbols").mkdir()
    shutil.copy(build("paths.c", output="behaviour"), "symbols")
    result = run("tracerec", "--finish", "trace.otf2", "--symbol-path", "symbols")
    assert "behaviour: it has changed since the run" in result.stderr and "--symbol-path" in result.stderr
    cube = Cube()
    assert cube.value("visits", r"behaviour\+0x\w+ > behaviour\+0x\w+ > MPI_Barrier$") == 2
    assert all(re.fullmatch(r"behaviour\+0x\w+|MPI_\w+", name) for name in Trace().regions.values())


@pytest.mark.parametrize("place", ["behaviour", "behaviour.debug", ".build-id/01/23456789abcdef.debug"])
def test_the_symbol_path_finds_the_build_that_ran(place):
    program = build("behaviour.c", *FLAGS, "-Wl,--build-id=0x0123456789abcdef")
    kept = Path("my symbols") / place
    kept.parent.mkdir(parents=True)
    run("objcopy", *(["--only-keep-debug"] if kept.suffix else []), program, kept)
    run("strip", program)
    record_unfinished(program)
    if not kept.suffix:
        program.unlink()
    Path("stale").mkdir()
    build("paths.c", output="stale/behaviour")

    result = run("tracerec", "--finish", "trace.otf2", "--symbol-path", "stale", "--symbol-path", "my symbols")
    assert "warning" not in result.stderr
    trace = Trace()
    assert trace.visits()["main", "barriers", "MPI_Barrier"] == 2
    assert all(path[0][1].startswith(f"{PROGRAMS}/behaviour.c:") for path in trace.frames.values() if path)


def test_cxx_names_are_demangled_and_exceptions_work():
    visits = record(1, build("solver.cpp", *FLAGS, "-DOMPI_SKIP_MPICXX", compiler="mpicxx")).visits()
    assert visits["main", "physics::Solver<double>::step(double)", "MPI_Barrier"] == 1


def test_plugins_that_replace_each_other_keep_their_names():
    kept, first, other = (build("plugin.c", *FLAGS, "-shared", "-fPIC", f"-DSTEP={name}", output=f"{name}.so")
                          for name in ("kept", "first", "other"))
    trace = record(1, build("plugin_host.c", compiler="cc"), kept, first, other, "./first.so")
    assert Counter(event.path[-2] for event in trace.select("MPI_COLLECTIVE_END")) == {"first": 2, "other": 1}
