"""What can be tested of the CUDA adapter without a GPU."""
import json
import os
import shlex
from pathlib import Path

import pytest

from commands import run
from gpus import GpuTrace, stream_of
from recordings import FLAGS, PROGRAMS, build, needs_recorder  # noqa: F401


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    commands = json.loads(Path(os.environ["PATAN_BUILD"], "compile_commands.json").read_text())
    words = next((shlex.split(entry["command"]) for entry in commands if "/cupti/" in entry["file"]), None)
    if not words:
        pytest.skip("needs CUPTI's headers")
    includes = [word for previous, word in zip(words, words[1:]) if "-isystem" in (previous, word[:8])]
    folder = tmp_path_factory.mktemp("stand-in")
    run("c++", "-O2", "-shared", "-fPIC", "-Wl,-soname,libcupti.so.13", *includes, "-xc++",
        PROGRAMS / "cuda_stand_in.cu", "-o", folder / "libcupti.so.13")
    return build("stand_in_gpu.c", *FLAGS, "-Wl,--no-as-needed", folder / "libcupti.so.13", f"-Wl,-rpath,{folder}",
                 output=folder / "gpu")


def check_whole(ranks=1):
    trace = GpuTrace()
    assert list(trace.streams.values()) == ["CUDA[3:7]"] * ranks
    for stream in trace.streams:
        operations = [operation for operation in trace.operations if operation.begin.location == stream]
        assert [operation.name for operation in operations] == ["relax"] * 1000 + ["physics::advect<long>", "RMA_PUT"]
        assert 300e6 * 0.99 < operations[-2].duration < 3e9 and operations[-1].begin["Bytes"] == 4096
    trace.check_launches()
    trace.check_waits("cuStreamSynchronize")
    assert {call.begin.path[:-1] for call in trace.launches.values()} == {("main", "solve")}
    queries = trace.named("cuStreamQuery")
    assert sum(int(query.end.attributes["polls"]) for query in queries) == 5000 * ranks > 10 * len(queries)
    assert {stream_of(query.end) for query in queries} == set(trace.streams)


@pytest.mark.parametrize("launch", [("tracerec", "mpirun", "-n", 2), ("tracerec", "--enter-leave", "mpirun", "-n", 2),
                                    ("mpirun", "-n", 2, "tracerec")])
def test_calls_kernels_and_copies(program, launch):
    assert "warning" not in run(*launch, program).stderr
    check_whole(2)


def test_the_gpu_file_is_collected_from_a_node(program):
    Path("disk").mkdir()
    run("tracerec", "--no-finish", "--journal-dir", Path("disk").absolute(), "mpirun", "-n", 1, program)
    run("tracerec", "--collect", "trace.otf2")
    assert not list(Path("disk").rglob("*.gpu"))
    run("tracerec", "--finish", "trace.otf2")
    check_whole()


@pytest.mark.parametrize("ending, warning", [("forking", None), ("unfinished", "had not finished"),
                                             ("profiling", "until the program started a profiler"),
                                             ("killed", "last kernels and copies may be missing")])
def test_endings(program, ending, warning):
    result = run("tracerec", "mpirun", "-n", 1, program, ending, status=128 + 9 if ending == "killed" else 0)
    assert warning in result.stderr if warning else "warning" not in result.stderr
    check_whole()


def test_a_damaged_gpu_file_is_read_up_to_the_damage(program):
    run("tracerec", "--no-finish", "mpirun", "-n", 1, program)
    path, = Path("trace.journal").glob("*.gpu")
    contents = path.read_bytes()
    path.write_bytes(contents[:20000] + bytes(len(contents) - 20000))
    assert "is damaged" in run("tracerec", "--finish", "trace.otf2").stderr
    assert 400 < len(GpuTrace().operations) < 600 and path.exists()
