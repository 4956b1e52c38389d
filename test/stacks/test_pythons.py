"""Each version of CPython, as a program and as a shared library."""
from pathlib import Path

import pytest

from commands import run
from environments import conda_environment
from pythons import build_host, check_churn, check_paths, embed, record_paths
from recordings import Trace

VERSIONS = ["3.9", "3.10", "3.11", "3.12", "3.13", "3.14", "3.15"]


def python(version):
    return conda_environment(f"python-{version}", f"python={version}")


@pytest.mark.parametrize("version", VERSIONS)
def test_the_program(version):
    check_paths(python(version) / "bin/python")


@pytest.mark.parametrize("version", VERSIONS)
def test_a_sample_may_fall_anywhere(version):
    check_churn(python(version) / "bin/python")


# conda-forge's 3.15 comes without it.
@pytest.mark.parametrize("version", VERSIONS[:-1])
def test_the_shared_library(version):
    home = python(version)
    check_paths("env", f"PYTHONHOME={home}", embed(home / f"lib/libpython{version}.so"))


@pytest.mark.parametrize("version", ["3.13", "3.14"])
def test_without_the_gil(version):
    home = conda_environment(f"python-{version}t", f"python-freethreading={version}")
    check_paths(home / "bin/python", thread_has_lines=False)


@pytest.mark.parametrize("version", ["3.11", "3.13"])
def test_a_greenlet_runs_above_the_frames_that_started_it(version):
    home = conda_environment(f"greenlet-{version}", f"python={version}", "greenlet")
    Path("app.py").write_text("import ctypes, greenlet, sys\n"
                              "host = ctypes.CDLL(sys.argv[1])\n"
                              "def task(): host.barrier()\n"
                              "host.start(), greenlet.greenlet(task).switch(), host.finish()\n")
    trace = Trace(result=run("tracerec", home / "bin/python", "app.py", build_host()))
    [path] = [path for path in trace.visits() if path[-1] == "MPI_Barrier"]
    assert 0 < max(index for index, name in enumerate(path) if "greenlet" in name.lower()) < path.index("task")


def test_an_older_one_is_one_frame():
    trace = record_paths(python("3.8") / "bin/python")
    assert "Python functions are not named" in trace.result.stderr
    assert {path[0] for path in trace.visits(rank=0) if path[-1] == "MPI_Finalize"} == {"Py_BytesMain"}
    assert "left" not in trace.called_names()
