"""tracerec/annotate.h and its Fortran module."""
import os
import re
import shutil

import pytest

from annotations import iterations
from commands import run
from cubes import Cube
from recordings import FLAGS, PROGRAMS, Trace, build, needs_recorder, record  # noqa: F401

WARNINGS = ("-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror")
MINIMAL = {"whole", "whole > part", "whole > part > level=-3", "whole > part > level=-3 > solver=cg"}


@pytest.fixture(scope="module")
def package(prefix):
    environment = {**os.environ, "PKG_CONFIG_PATH": next(prefix.rglob("tracerec.pc")).parent}
    return lambda query: run("pkg-config", query, "tracerec", env=environment).stdout.strip()


@pytest.fixture(scope="module")
def annotated(package, tmp_path_factory):
    return build("annotated.c", *FLAGS, package("--cflags"), output=tmp_path_factory.mktemp("built") / "annotated")


def paths(trace, root=1):
    return {" > ".join(path[root:]): count for path, count in trace.visits().items()}


def check_minimal(*command, root=1, further=()):
    run(*command)
    assert "warning" not in run("tracerec", *command).stderr
    trace = Trace()
    assert set(paths(trace, root)) == {*MINIMAL, *further}
    assert iterations() == ["1"]
    assert [event.fields["Mode"] for event in trace.select("MEASUREMENT_ON_OFF")] == ["OFF", "ON"]


@pytest.mark.parametrize("compiler, flags", [("gcc", "-std=c89 -O2 -fno-pie -no-pie"), ("clang", "-std=c17 -O0 -g"),
                                             ("g++", "-xc++ -std=c++98 -Wold-style-cast -O0"),
                                             ("clang++", "-xc++ -std=c++20 -Wold-style-cast -O2 -g")])
def test_the_header_needs_no_library_in_any_language(package, compiler, flags):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    program = build("annotated_minimal.c", *flags.split(), *WARNINGS, package("--cflags"), compiler=compiler)
    check_minimal(program, further=("whole > thrown=0", "whole > thrown=0 > by=hand") if "++" in compiler else ())


def test_a_library_may_be_annotated_and_a_static_program_runs(package):
    library = build("annotated_minimal.c", "-shared", "-fPIC", "-fvisibility=default", "-Wl,-z,defs",
                    package("--cflags"), output="libmain.so", compiler="gcc")
    run("gcc", library, "-o", "host")
    check_minimal("./host")
    run(build("annotated_minimal.c", "-static", "-Wl,--fatal-warnings", package("--cflags"), compiler="gcc"))
    disabled = build("annotated_minimal.c", "-DTRACEREC_DISABLE", *WARNINGS, package("--cflags"), compiler="gcc")
    assert "fpathconf" not in run("nm", disabled).stdout


def test_the_fortran_module_is_source(package):
    check_minimal(build("annotated.f90", "-std=f2003", "-O2", "-g", "-Wall", "-Werror",
                        package("--variable=fortran_source"), compiler="gfortran"), root=2)


def test_fpathconf_still_answers_the_program():
    script = "import os; print(os.fpathconf(os.open('.', os.O_RDONLY), 'PC_NAME_MAX'))"
    assert run("tracerec", "python3", "-c", script).stdout == run("python3", "-c", script).stdout


@pytest.mark.parametrize("flags, options", [(("-O2", "-g"), ()), (("-O0",), ("--enter-leave",)),
                                            (("-O1", "-g", "-finstrument-functions"), ())],
                         ids=["tail calls", "no lines", "instrumented"])
def test_regions_sit_among_the_frames(package, flags, options):
    result = run("tracerec", *options, "mpirun", "-n", 1, build("annotated.c", *flags, package("--cflags")), "places")
    assert "warning" not in result.stderr
    trace = Trace()
    visits = paths(trace, root=2)
    assert {path.removesuffix(" > exchange > MPI_Barrier"): count for path, count in visits.items()
            if "Barrier" in path} == {
        "outer": 2, "outer > inner > solver=cg": 1, "wrapped > one wrapper": 1, "wrapped > tail call": 1, "apart": 1,
        "descend > level=1": 1, "descend > level=1 > descend > level=2": 1}
    assert visits["outer"] == visits["apart"] == visits["wrapped > one wrapper"] == 1
    if "-g" in flags:
        source = (PROGRAMS / "annotated.c").read_text().splitlines()
        assert {frames[2][1] for frames in trace.frames.values()
                if [name for name, _ in frames[2:4]] == ["outer", "exchange"]} == {
            f"{PROGRAMS}/annotated.c:{number}" for number, line in enumerate(source, 1) if "line: " in line}


def test_samples_sit_in_their_region(annotated):
    record(1, annotated, "sampled")
    cube = Cube()
    assert {re.sub(" > compute.*", "", path) for path in cube.paths if "compute" in path} == {
        "annotated > main > sampled > busy"}
    assert cube.value("time", "busy > compute") > 0.1


def test_mistakes_get_warnings_and_a_valid_archive(annotated):
    trace = record(2, annotated, "mistakes")
    assert {path for path in paths(trace, root=2) if "Barrier" in path} == {"exchange > MPI_Barrier",
                                                                            "endless > exchange > MPI_Barrier"}
    warnings = Cube().warnings
    assert len(warnings) == 3
    for fault in ('"stranger" is ended on a thread where it is not open', '"forgotten" is still open',
                  '"endless" is never ended'):
        assert trace.result.stderr.count(fault) == 1
        assert any(fault in warning for warning in warnings)


def test_names_are_any_bytes_within_limits(annotated):
    stderr = run("tracerec", "mpirun", "-n", 1, annotated, "limits").stderr
    assert all(limit in stderr for limit in ("after 1000 bytes", "more than 100 deep", "more than 10000 names"))
    cube = Cube()
    assert len(cube.warnings) == 3
    names = {path.removeprefix("annotated > main > limits > ") for path in cube.paths}
    assert {"x" * 1000 + "...", 'caf\\xe9 <b>"%s"', "café", "(unnamed)", "step=0"} <= names
    assert max(name.count("deep") for name in names) == 100
    assert cube.value("visits", r"\(further annotations\)$") == 15


def test_patan_analyses_by_region_and_by_iteration(annotated):
    seconds = [float(word) for word in record(2, annotated, "steps").result.stdout.split()]
    cube = Cube("trace.otf2", "--slices", "iterations")
    cube.assert_fits_schema()
    assert cube.warnings == []
    assert cube.value("visits", "main > steps > solve$") == 10
    assert len(cube.data["slices"]["bounds"]) == 7
    balance = {cube.paths[region["callpath"]].split()[-1]: region["efficiency"]["load_balance"]
               for region in cube.data["annotated_regions"]}
    for region, ranks in ("solve", seconds[0::2]), ("output", seconds[1::2]):
        assert balance[region] == pytest.approx(sum(ranks) / 2 / max(ranks), abs=0.1)

    only = Cube("trace.otf2", "--region", "solve")
    assert only.value("time") == pytest.approx(cube.value("time", "> solve"), rel=1e-3)
    assert only.value("mpi_barrier_wait", rank=0) > 0.1


def test_what_follows_a_pause_is_still_matched(annotated):
    trace = record(2, annotated, "pausing")
    assert trace.check_matching() == 4
    for rank, pauses in enumerate((2, 1)):
        assert [event.fields["Mode"] for event in trace.select("MEASUREMENT_ON_OFF", rank)] == ["OFF", "ON"] * pauses
    cube = Cube()
    assert cube.messages["unmatched_sends"] == cube.messages["unmatched_receives"] == 0
    assert cube.value("time", "unseen", rank=1) >= 0.4
    assert cube.value("time", "unseen|MPI_Finalize", rank=0) == 0


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_regions_inside_and_around_openmp(package, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    program = build("annotated_team.c", "-O2", "-g", "-fopenmp", package("--cflags"), compiler=compiler)
    stderr = run("tracerec", program).stderr
    trace = Trace()
    visits = {re.sub(r"!\$omp (\w+) @[^>]*\d", r"\1", path): count for path, count in paths(trace).items()}
    assert visits["around > parallel > inside"] == visits["parallel > crossing"] == 2
    assert visits["around > parallel > task > work > work"] == 4
    assert visits["work > work"] == 1
    assert re.findall(r'annotation "(\w+)" (\w+)', stderr) == [("crossing", "outlasts"), ("crossing", "is")]
    assert len({event.location for event in trace.select("MEASUREMENT_ON_OFF")}) == 2
    assert Cube().value("visits", "crossing$") > 0
