"""Other recorders' archives: the decoder sees in them what libotf2 sees, and the cube shows all their locations."""
import os
import shutil
from collections import Counter
from pathlib import Path

import pytest

from commands import SOURCE, run
from cubes import PUBLIC, Cube, build_trace, public_cube


def run_tool(name, *arguments):
    return run(Path(os.environ["PATAN_BUILD"]) / "test/fuzz" / name, *arguments).stdout


@pytest.mark.parametrize("anchor", [*sorted((SOURCE / "test/oracle").glob("*/*.otf2")), *PUBLIC.values()],
                         ids=lambda anchor: anchor.parent.name)
def test_the_decoder_agrees_with_libotf2(anchor):
    assert int(run_tool("compare-decoders", anchor)) > 100


def test_the_decoder_agrees_with_libotf2_on_every_record():
    run_tool("write-odd-archive", "every-record")
    assert int(run_tool("compare-decoders", "trace.otf2")) > 30000


def test_records_and_fields_of_a_later_otf2_are_skipped():
    build_trace("rank 0; 0-100 main { 50-52 MPI_Send send to=1 tag=7 }\nrank 1; 10-55 MPI_Recv recv from=0 tag=7")
    clean = Cube()
    unknown = b"\xc8\x02ab" + b"\xc9\xff" + (70000).to_bytes(8, "little") + bytes(70000)
    definitions = Path("trace.def").read_bytes()
    Path("trace.def").write_bytes(definitions[:18] + unknown + definitions[18:])
    events = Path("trace/0.evt").read_bytes()
    count = int.from_bytes(events[10:18], "little") + 2
    send = events.index(b"\x0e", 27)
    end = send + 2 + events[send + 1]
    longer = bytes([events[send], events[send + 1] + 2]) + events[send + 2:end] + b"\x01\x09"
    Path("trace/0.evt").write_bytes(events[:10] + count.to_bytes(8, "little") + events[18:send] + unknown + longer
                                    + events[end:])
    cube = Cube()
    cube.assert_all_matched()
    assert cube.data["severity"] == clean.data["severity"]


def test_sensors_are_locations_and_their_readings_are_said_to_be_left_out():
    cube = public_cube("fastotf2-mi300")
    assert Counter(location["kind"] for location in cube.data["locations"])["sensor"] == 29
    assert [warning.split(",")[:2] for warning in cube.warnings] == [["72", "584 readings of sensors"]]


@pytest.mark.skipif(not shutil.which("eztrace"), reason="EZTrace is not installed")
def test_an_eztrace_recording():
    run("mpicc", SOURCE / "test/bench/halo.c", "-o", "halo")
    run("mpirun", "-n", 2, "eztrace", "-t", "openmpi", "./halo", 5)
    anchor = Path("halo_trace/eztrace_log.otf2")
    cube = Cube(anchor)
    assert int(run_tool("compare-decoders", anchor)) == cube.data["run"]["events"]
    assert [cube.value("visits", "MPI_Waitall$", rank) for rank in (0, 1)] == [5, 5]
    assert cube.value("mpi_point2point", "MPI_Waitall$") > 0
