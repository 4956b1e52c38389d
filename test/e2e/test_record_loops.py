"""Loops as nodes of recorded runs."""
import re

import pytest

from commands import run
from cubes import Cube
from recordings import PROGRAMS, Trace, build, needs_recorder  # noqa: F401
from test_loop_finder import pytestmark  # noqa: F401
from test_record_counters import CLOCK, can_count


def loop(source, mark):
    lines = (PROGRAMS / source).read_text().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if re.search(rf"(/\*|!) {mark}\b", text))
    return f"loop at {source}:{line}"


@pytest.mark.parametrize("source, compiler, counters", [
    ("loop_nests.c", "mpicc", True), ("loop_nests.c", "mpicxx", False), ("loop_nests.f90", "mpif90", False)])
def test_each_nest_gets_its_share_and_its_line(source, compiler, counters):
    program = build(source, "-O2", "-g", "-Wl,--no-as-needed", "-lm", compiler=compiler)
    counters = counters and can_count()
    result = run("tracerec", *["--counters", CLOCK] * counters, "mpirun", "-n", 1, program)
    spent = [float(word) for word in result.stdout.split()]
    cube = Cube()
    nests = [rf"relax[^>]* > {loop(source, f'{nest} outer')} > {loop(source, f'{nest} inner')}"
             for nest in ("first", "second")]
    for metric in ["samples"] + [CLOCK] * counters:
        for nest, seconds in zip(nests, spent, strict=True):
            share = cube.value(metric, nest) / cube.value(metric, "relax")
            assert share == pytest.approx(seconds / sum(spent), abs=0.15)
    assert cube.value("samples", nests[1] + " > ") > cube.value("samples", nests[1]) / 4
    # The loop of steps holds the barrier.
    assert not [path for path in cube.paths if re.search("loop at .* > (relax|MPI_)", path)]


def test_loops_lie_beneath_their_construct_and_around_inlined_functions():
    program = build("loop_team.c", "-O2", "-g", "-fopenmp", compiler="gcc")
    shared, outer, inner = (loop("loop_team.c", mark) for mark in ("shared", "outer", "inner"))
    run("tracerec", program)
    cube = Cube()
    path = rf"main > !\$omp parallel[^>]* > {shared} > {outer} > smooth > {inner}$"
    assert cube.value("samples", path) > 0.8 * cube.value("samples", "parallel")
    regions = Trace(only="PROGRAM").definitions["REGION"].values()
    assert {'"inlined"' in region["line"] for region in regions if region["Name"].startswith('"smooth"')} == {True}
    assert {region["Role"] for region in regions if region["Name"].startswith('"loop at')} == {"LOOP"}

    run("tracerec", "--loop-depth", 0, "-o", "flat.otf2", program)
    paths = Cube("flat.otf2").paths
    assert any(path.endswith("smooth") for path in paths) and not any("loop at" in path for path in paths)
