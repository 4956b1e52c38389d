"""The loops that are found in what compilers make of marked source files. Nothing is run."""
import os
import re
import shutil
from pathlib import Path

import pytest

from commands import run
from recordings import PROGRAMS

LIST_LOOPS = Path(os.environ["PATAN_BUILD"]) / "test/recorder/list-loops"
pytestmark = pytest.mark.skipif(not LIST_LOOPS.exists(), reason="loops were not built")


def compile_shapes(source, command):
    shutil.copy(PROGRAMS / source, source)
    linking = ["-nostartfiles", "-Wl,-e0,--unresolved-symbols=ignore-all"] if "-no-pie" in command else \
        ["-shared", "-fPIC"]
    run(*command.split(), *linking, source, "-o", "shapes")
    os.remove(source)


def list_paths(pattern="*", *depth):
    """Pairs of the frames beneath the function, and the line."""
    rows = (row.split("\t") for row in run(LIST_LOOPS, "shapes", pattern, 1, *depth).stdout.splitlines())
    return {(tuple(name for name in path.split(" > ")[1:] if "omp_outlined" not in name), int(line))
            for path, line in rows}


def down_to_loop(path):
    while path and not path[-1].startswith("loop at "):
        path = path[:-1]
    return path


def check_marks(source):
    """There are the marked nests and no others, and each marked line lies in its nest."""
    marks = [(match[1], match[2].split("/"), line)
             for line, text in enumerate((PROGRAMS / source).read_text().splitlines(), 1)
             if (match := re.search(r"(?:/\*|//|!) (loop|in) ([\w/]+)", text))]
    names = {nest[-1]: f"loop at {source}:{line}" for kind, nest, line in marks if kind == "loop"}
    marks = [(kind, tuple(names.get(word, word) for word in nest), line) for kind, nest, line in marks]
    found = {(down_to_loop(path), line) for path, line in list_paths()}
    assert {path for path, _ in found if path} == {nest for kind, nest, _ in marks if kind == "loop"}
    assert {(nest, line) for kind, nest, line in marks if kind == "in"} <= found


LEVELS = ["-O0", "-O1", "-O2", "-O3", "-O3 -march=skylake-avx512 -mprefer-vector-width=512 -ffast-math"]


@pytest.mark.parametrize("source, command", [
    *((source, f"{compiler} {level}") for level in LEVELS
      for source, compiler in [("loop_shapes.c", "gcc -fopenmp"), ("loop_shapes.c", "clang"),
                               ("loop_shapes.f90", "gfortran")]),
    ("loop_shapes.c", "gcc -O2 -fno-pie -no-pie"),
    ("loop_shapes.c", "gcc -O2 -fno-plt -fcf-protection -gdwarf-4"),
    ("loop_shapes.cpp", "g++ -O3"),
    ("loop_shapes.cpp", "clang++ -O2")])
def test_each_source_loop_is_one_node(source, command):
    compile_shapes(source, command + " -g")
    check_marks(source)


@pytest.mark.parametrize("source, command", [
    ("loop_directives.f90", "gfortran -O0"), ("loop_directives.f90", "gfortran -O2"), ("loop_directives.c", "gcc -O0"),
    ("loop_directives.c", "gcc -O2"), ("loop_directives.c", "clang -O2")])
def test_the_loop_of_a_directive_is_kept_apart_from_the_loop_within_it(source, command):
    compile_shapes(source, command + " -g -fopenmp")
    check_marks(source)


def test_without_debug_information_a_loop_has_its_offset():
    compile_shapes("loop_shapes.c", "gcc -O2 -s")
    paths = {path for path, _ in list_paths("shape_two_nests") if path}
    assert len({path[0] for path in paths if len(path) == 2}) == 2 and max(map(len, paths)) == 2
    assert all(re.fullmatch(r"loop at shape_two_nests\+0x[0-9a-f]{1,3}", name) for path in paths for name in path)
    assert {path for path, _ in list_paths("shape_no_loop")} == {()}


def test_the_depth_counts_for_each_function_of_the_source():
    compile_shapes("loop_shapes.c", "gcc -g -O2")
    assert max(len(path) for path, _ in list_paths("shape_two_nests", 1)) == 1
    assert max(len(path) for path, _ in list_paths("shape_inlined", 1)) == 3
    assert {path for path, _ in list_paths("shape_inlined", 0)} == {(), ("scale",)}


@pytest.mark.parametrize("callee, loops", [("abort@PLT", 0), ("*exit@GOTPCREL(%rip)", 0), ("give_up", 0),
                                           ("puts@PLT", 1), ("go_on", 1)])
def test_a_call_that_never_returns_closes_no_loop(callee, loops):
    functions = {"give_up": "call exit@PLT", "go_on": "jmp puts@PLT",
                 "caller": f"jne 2f; 1: test %edi,%edi; je 3f; call {callee}; 2: inc %edi; jmp 1b; 3: ret"}
    Path("calls.s").write_text("".join(f".type {name},@function; {name}: {code}; .size {name},.-{name}\n"
                                       for name, code in functions.items()))
    run("gcc", "-shared", "calls.s", "-o", "shapes")
    assert len({path for path, _ in list_paths("caller") if path}) == loops
