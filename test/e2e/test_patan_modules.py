"""Pattern modules, built outside the project against the installed header."""
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from commands import SOURCE, run
from cubes import Cube, build_trace

STALL = """clock 1000
rank 0; 10-95 MPI_Send send to=1
rank 1; 30-31 MPI_Irecv post; 31-90 busy; 90-96 MPI_Wait irecv from=0"""


@pytest.fixture
def compile_module(prefix, monkeypatch):
    shutil.copy(prefix / "share/patan/examples/stalled_send.c", ".")
    monkeypatch.setenv("PKG_CONFIG_PATH", str(next(prefix.rglob("patan.pc")).parent))
    flags = shlex.split(run("pkg-config", "--cflags", "patan").stdout)
    return lambda source, output, *more: run("cc", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-shared", "-fPIC",
                                             *flags, *more, source, "-o", output)


def test_the_example_s_metric_is_in_the_cube_and_the_findings(compile_module):
    compile_module("stalled_send.c", "mine.so", "-fvisibility=hidden")
    build_trace(STALL)
    cube = Cube("trace.otf2", "-p", "mine.so")
    assert cube.value("mpi_latereceiver") == 0.020
    assert cube.value("stalled_send", "MPI_Send", rank=0) == 0.059
    assert cube.value("delay_stalled_send", "busy", rank=1) == 0.059
    assert "Stalled send" in cube.summary


def test_modules_are_found_by_name(compile_module, monkeypatch):
    listing = run("patan", "--list-patterns", "-p", "stalled_send").stdout
    assert "stalled_send: Stalled send [s], from stalled_send" in listing
    os.mkdir("modules")
    compile_module("stalled_send.c", "modules/mine.so")
    assert "PATAN_PATTERN_PATH" in run("patan", "--list-patterns", "-p", "mine", status=1).stderr
    monkeypatch.setenv("PATAN_PATTERN_PATH", "absent:modules")
    assert "from mine" in run("patan", "--list-patterns", "-p", "mine").stdout


def test_unfit_modules_are_refused(compile_module):
    def refusal(*modules):
        return run("patan", "--list-patterns", *(f"--pattern={module}" for module in modules), status=1).stderr

    compile_module("stalled_send.c", "mine.so")
    assert "metric id 'stalled_send' is already taken by mine.so" in refusal("mine.so", "stalled_send")
    source = Path("stalled_send.c").read_text()
    Path("other.c").write_text(source.replace("PATAN_MODULE(", "#undef PATAN_ABI\n#define PATAN_ABI 7\nPATAN_MODULE("))
    compile_module("other.c", "other.so")
    assert "built for pattern ABI 7" in refusal("other.so")
    Path("plain.c").write_text("int answer = 42;\n")
    compile_module("plain.c", "plain.so")
    assert "add PATAN_MODULE" in refusal("plain.so")
    assert "cc -shared" in refusal("./plain.c")


def test_the_tutorial_s_modules_work(compile_module):
    tutorial = (SOURCE / "docs/guide/writing-patterns.md").read_text()
    declaration, detector, needless = re.findall(r"```c\n(.*?)```", tutorial, re.S)
    Path("first.c").write_text(declaration + detector)
    Path("second.c").write_text(needless)
    compile_module("first.c", "first.so")
    compile_module("second.c", "second.so")
    collectives = "; 100-101 MPI_Allreduce allreduce; 101-104 MPI_Barrier barrier; 110-119 MPI_Barrier barrier\n"
    build_trace(STALL.replace("\nrank 1", collectives + "rank 1") + collectives)
    cube = Cube("trace.otf2", "-p", "first", "-p", "second")
    assert cube.value("stalled_send") == 0.059
    assert cube.value("needless_barrier") == 0.006
