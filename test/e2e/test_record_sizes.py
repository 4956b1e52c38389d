"""What a recording takes: the disk for its journals, and the finisher's memory."""
import os
import shutil
from pathlib import Path

import pytest

from commands import SOURCE, run
from cubes import Cube
from jobs import barriers, disk_use
from recordings import FLAGS, Trace, build, needs_recorder  # noqa: F401


@pytest.fixture(scope="module")
def sizes(tmp_path_factory):
    return build("sizes.c", *FLAGS, f"-I{SOURCE}/include", "-pthread", output=tmp_path_factory.mktemp("sizes") / "app")


def journal(*command, options=()):
    assert run("tracerec", "--no-finish", *options, "mpirun", "-n", 1, *command).stdout == "done\n"


def finish(limit="unlimited", **options):
    return run("sh", "-c", f"ulimit -v {limit}; exec tracerec --finish trace.otf2", **options)


def test_a_call_takes_few_bytes_and_the_finisher_holds_few_calls(sizes):
    """Unpacked, the records take 64 MB."""
    journal(sizes, "steps", 1000000)
    assert disk_use("trace.journal") < 20 * 1000000
    assert "warning" not in finish(60000).stderr
    cube = Cube()
    assert cube.value("visits", "all steps > .*MPI_Barrier$") == 1000000 and cube.warnings == []
    event, = Trace(only="NON_BLOCKING_COLLECTIVE_COMPLETE").events
    assert (event.fields["Operation"], event["Sent"]) == ("ALLREDUCE", 4)


@pytest.mark.parametrize("count, calls", [(100, 1), (20, 1000), (4, 20000), (1, 200000)])
@pytest.mark.parametrize("is_mappable", [True, False])
def test_an_ended_thread_takes_what_it_wrote(sizes, count, calls, is_mappable, monkeypatch):
    if not is_mappable:
        library = build("no_shared_mappings.c", "-D_GNU_SOURCE", "-shared", "-fPIC", output="refuse.so", compiler="cc")
        monkeypatch.setenv("LD_PRELOAD", str(library))
    journal(sizes, "in_turn", count, calls)
    files = [path for path in Path("trace.journal").iterdir() if path.suffix in (".thread", ".samples")
             and path.suffixes[-2] != ".0"]
    assert len(files) >= count and max(path.stat().st_size for path in files) < 4096 + 20 * calls
    finish()
    assert Cube().value("visits", "MPI_Sendrecv$") == count * calls


@pytest.mark.parametrize("scenario", [("in_turn", 1000), ("together", 200), ("paths", 40000)], ids=str)
def test_max_size_holds_for_any_number_of_threads_and_paths(sizes, scenario):
    journal(sizes, *scenario, options=["--max-size", "2MB"])
    assert 0 < disk_use("trace.journal") <= 2e6
    assert "reached --max-size" in finish().stderr
    cube = Cube()
    assert cube.value("visits", "MPI_Init") == 1
    # Threads that start together may take all the room before one of them has made a call.
    assert scenario[0] == "together" or cube.value("visits", "MPI_(Sendrecv|Barrier)$") > 10


@pytest.mark.parametrize("harm", ["flip", "shorten", "remove"])
def test_patan_repeats_that_a_journal_was_damaged(sizes, harm):
    journal(sizes, "steps", 50000)
    file, = Path("trace.journal").glob("*.0.thread")
    data = bytearray(file.read_bytes())
    data[-1000] ^= 1
    file.write_bytes(data[:-1000] if harm == "shorten" else data)
    if harm == "remove":
        file.unlink()
    assert "is damaged" in finish().stderr and Path("trace.journal").exists()
    assert any("a journal was damaged or missing" in warning for warning in Cube().warnings)
    assert harm == "remove" or 30000 < barriers()[0] < 50000


def test_a_journal_that_cannot_be_read_is_an_error(sizes):
    journal(sizes, "steps", 10)
    file, = Path("trace.journal").glob("*.0.thread")
    file.rename("aside")
    file.symlink_to(file.name)
    assert "cannot read" in finish(status=1).stderr and not Path("trace.otf2").exists()
    os.replace("aside", file)
    finish()
    assert barriers() == [10]


def test_patan_repeats_that_names_are_missing(sizes):
    journal(shutil.copy(sizes, "./gone"), "steps", 10)
    os.remove("gone")
    finish()
    assert any("the functions of gone have no names" in warning for warning in Cube().warnings)
