"""Python's functions in call paths. test/stacks has the other versions."""
import re
import shutil
from pathlib import Path

from commands import run
from cubes import Cube
from pythons import build_host, check_churn, check_paths
from recordings import PROGRAMS, Trace, build, needs_recorder, record  # noqa: F401

PYTHON = "/usr/bin/python3"


def test_paths_are_those_that_python_sees():
    check_paths(PYTHON)


def test_a_sample_may_fall_anywhere():
    check_churn(PYTHON)


def test_an_instrumented_extension_under_a_copy_of_the_interpreter():
    check_paths(shutil.copy(PYTHON, "./python"), flags=["-finstrument-functions"])


def test_the_function_that_makes_a_rank_late_is_named():
    record(2, PYTHON, PROGRAMS / "uneven.py")
    cube = Cube()
    assert cube.value("mpi_latesender", r"<module uneven.py> > exchange > MPI_", rank=0) > 0.3
    assert cube.value("samples", "> assemble", rank=1) > 3 * cube.value("samples", "> assemble", rank=0)
    # On a busy machine, the finding may also speak of rank 0's time off the CPU.
    assert any(re.search(r"`assemble` \(uneven.py:20\) runs [^`]* on rank 1 than", finding["text"])
               for finding in cube.data["findings"])


def test_a_stripped_extension_counts_for_the_line_that_calls_it():
    build("python_stripped.c", "-shared", "-fPIC", "-s", output="stripped.so", compiler="cc")
    Path("app.py").write_text("from ctypes import *\n"
                              "library = PyDLL('./stripped.so')\n"
                              "def direct(): PYFUNCTYPE(None)(c_void_p.in_dll(library, 'hidden').value)()\n"
                              "direct(), library.named()\n")
    run("tracerec", PYTHON, "app.py")
    cube = Cube()
    assert cube.value("samples", r"> named > stripped.so\+0x") > 3
    assert cube.value("samples", "> direct") > 3
    assert not any(re.search(r"> direct > \S+\+0x|> direct .*> Py", path) for path in cube.paths)


def test_an_unknown_interpreter_is_one_frame():
    build_host()
    Path("unknown.c").write_text("void start(void), finish(void);\n"
                                 "const unsigned long Py_Version = 0x036300f0;\n"
                                 "void _PyEval_EvalFrameDefault(void) { start(); finish(); }\n"
                                 "int main(void) { _PyEval_EvalFrameDefault(); }\n")
    run("cc", "-rdynamic", "unknown.c", "./libhost.so", "-o", "python3.99")
    assert "python3.99 is not one of them" in run("tracerec", "./python3.99").stderr
    assert Trace().visits()["main", "finish", "MPI_Finalize"] == 1
    assert any("Python functions are not named" in warning for warning in Cube().warnings)
