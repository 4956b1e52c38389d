"""What must hold for every version and build of Python."""
import json
import re
from collections import Counter

from commands import run
from cubes import Cube
from recordings import FLAGS, PROGRAMS, Trace, build, reference


def embed(library):
    """Returns a program that runs Python from its shared library."""
    return build("python_host.c", "-no-pie", "-fno-pie", "-Wl,--no-as-needed", library, f"-Wl,-rpath,{library.parent}",
                 compiler="cc")


def build_host(*flags):
    return build("python_host.c", *FLAGS, *flags, "-DLIBRARY", "-shared", "-fPIC", output="libhost.so",
                 compiler="mpicc.mpich")


def record_paths(*python, flags=()):
    library = build_host(*flags)
    return Trace(result=run("tracerec", "mpiexec.mpich", "-n", 1, *python, PROGRAMS / "python_paths.py", library))


def python_frames(trace, event):
    return [[re.sub("<module .*", "<module>", name), position]
            for name, position in trace.frames[reference(event.fields["Calling Context"])]
            if re.search(r"(\.py|>):\d+$", position or "")]


def check_paths(*python, flags=(), thread_has_lines=True):
    trace = record_paths(*python, flags=flags)
    assert "not named" not in trace.result.stderr
    barriers = [event for event in trace.select("CALLING_CONTEXT_ENTER") if event.call == "MPI_Barrier"]
    expected = json.loads(trace.result.stdout)
    assert len(barriers) == len(expected) > 300
    assert barriers[-1].path[-1] == "MPI_Barrier" and "left" in barriers[-1].path
    for event, path in list(zip(barriers, expected))[:None if thread_has_lines else -1]:
        assert python_frames(trace, event) == path

    nested = {tuple(name for name in event.path if name in ("outer", "call_back", "inner", "barrier"))
              for event in barriers if "inner" in event.path}
    assert nested == {("outer", "call_back", "inner", "barrier", "barrier")}

    samples = Counter(tuple(name for name, _ in python_frames(trace, event))
                      for event in trace.sampled if event.kind == "CALLING_CONTEXT_SAMPLE")
    assert 1.5 < samples["<module>", "long", "burn"] / samples["<module>", "short", "burn"] < 6


def check_churn(*python, seconds=1):
    """Samples find the interpreter's frames half made and half freed."""
    result = run("tracerec", *python, PROGRAMS / "python_churn.py", build_host(), seconds)
    assert result.stdout == "right\n"
    cube = Cube()
    # The kernel's tick alone would give 125.
    assert cube.value("samples") > 300
    known = {"<module>", "<lambda>", "<genexpr>", "churn", "descend", "fail", "made", "__init__", "__del__", "steps"}
    named = {region["name"].split(".")[-1] for region in cube.data["regions"]
             if (region.get("file") or "").endswith(("python_churn.py", "<made>")) and "<module" not in region["name"]}
    assert {"descend", "made"} <= named <= known
