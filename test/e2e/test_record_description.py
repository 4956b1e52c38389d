"""What was run, from the command line to the cube."""
import os
import shlex
import socket
from datetime import datetime, timezone
from pathlib import Path

import pytest

from commands import run
from cubes import Cube
from recordings import build, needs_recorder  # noqa: F401

SECRET = "hunter2"


def files_with(text):
    return [path for path in Path().glob("trace*") for file in [path, *path.rglob("*")]
            if file.is_file() and text.encode() in file.read_bytes()]


@pytest.mark.parametrize("mpi, library", [("openmpi", "Open MPI v"), ("mpich", "MPICH Version: ")])
def test_the_cube_says_what_was_run_and_holds_no_other_variable(mpi, library):
    app = str(build("meetings.c", compiler=f"mpicc.{mpi}"))
    arguments = ["two words", "<b>'$(x)'</b>", "", "steps=3"]
    places = ["-x", "OMP_PLACES=cores"] if mpi == "openmpi" else ["-env", "OMP_PLACES", "cores"]
    command = [f"mpirun.{mpi}", "-n", "1", app, *arguments, ":", "-n", "1", *places, app]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OMP_")}
    run("tracerec", "--no-finish", *command, env=environment | {"OMP_NUM_THREADS": "3", "OMPI_TOKEN": SECRET})
    assert files_with("OMP_NUM_THREADS") and not files_with(SECRET)
    run("mpirun", "-n", 2, "tracerec", "--finish", "trace.otf2")

    cube = Cube()
    cube.assert_fits_schema()
    facts = cube.data["run"]
    assert shlex.split(facts["command"]) == command
    assert [(shlex.split(fact["text"]), fact["ranks"]) for fact in facts["programs"]] == [
        ([app, *arguments], [0]), ([app], [1])]
    start = datetime.strptime(facts["date"], "%Y-%m-%dT%H:%M:%S%z")
    assert 0 <= (datetime.now(timezone.utc) - start).total_seconds() < 300
    assert facts["hosts"] == [socket.gethostname()]
    assert facts["processors"][0]["text"] in " ".join(Path("/proc/cpuinfo").read_text().split()) or \
        os.uname().machine != "x86_64"
    assert [fact["text"].startswith(library) and "\n" not in fact["text"] for fact in facts["mpi_libraries"]] == [True]
    assert [fact for fact in facts["settings"] if fact["text"].startswith("OMP_")] == [
        {"text": "OMP_NUM_THREADS=3"}, {"text": "OMP_PLACES=cores", "ranks": [1]}]


@pytest.mark.parametrize("given, kept", [
    ("-x KEY=% -x key=% -x OMP_PLACES=cores", "-x KEY=... -x key=... -x OMP_PLACES=cores"),
    ("-genv key % -env KEY=% -genv OMP_PLACES cores", "-genv key ... -env KEY=... -genv OMP_PLACES cores"),
    ("--export=ALL,OMP_PLACES=cores,key=%,B=%", "--export=ALL,OMP_PLACES=cores,key=..."),
    ("env -i a=% b=% ./app steps=3", "env -i a=... b=... ./app steps=3"),
    ("sh -c 'cd x; KEY=\"a %\" ./app'", "sh -c 'cd x; KEY=...'"),
    ("--cpu-bind=cores --map-by socket:PE=4", "--cpu-bind=cores --map-by socket:PE=4")])
def test_the_values_of_variables_on_the_command_line_are_left_out(given, kept):
    run("tracerec", "--no-finish", "true", *shlex.split(given.replace("%", SECRET)))
    assert Path("trace.journal/command").read_text() == f"true {kept}"


def test_control_characters_and_bytes_that_are_no_text_are_spelled_out():
    run("tracerec", build("meetings.c"), "\x1b[2J\n", os.fsdecode(b"\xff"), "x" * 100000,
        env=os.environ | {"OMP_ODD": os.fsdecode(b"\xfe")})
    facts = Cube().data["run"]
    for text in facts["command"], facts["programs"][0]["text"]:
        assert r" $'\x1b[2J\x0a' $'\xff' xxx" in text and text.endswith("...") and len(text) < 20000
    assert {"text": "OMP_ODD=\ufffd"} in facts["settings"]
