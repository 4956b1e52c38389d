"""Record, then analyse: the two commands together on whole programs."""
import os
import re
import shutil
from pathlib import Path

import pytest

from commands import SOURCE, run
from cubes import Cube


def test_pipeline_on_64_ranks():
    run("mpicc", "-g", SOURCE / "test/oracle/programs/pipeline.c", "-o", "pipeline")
    run("tracerec", "mpirun", "-n", 64, "./pipeline", 1, timeout=300)
    cube = Cube()
    cube.assert_all_matched()
    assert cube.messages["matched"] == 6 * 63
    # Rank 2 adds 40 ms to each of 6 sweeps, and the token takes 3 ms for each rank.
    assert cube.value("mpi_latesender", "main > sweep > MPI_Recv$", rank=63) > 6 * (0.040 + 63 * 0.003) / 2
    assert "main > sweep > MPI_Recv (pipeline.c:13)" in cube.summary


@pytest.mark.parametrize("program", ["p2p", "collectives"])
def test_a_recorded_oracle_program_moves_what_score_p_saw(program):
    run("mpicc", SOURCE / f"test/oracle/programs/{program}.c", "-o", program)
    run("tracerec", "mpirun", "-n", 4, f"./{program}", 1)
    ours, theirs = Cube(), Cube(SOURCE / "test/oracle" / program)
    assert ours.warnings == []
    for metric in ["bytes_sent", "bytes_rcvd", "bytes_cout", "bytes_cin", "comms", "syncs"]:
        assert [ours.value(metric, rank=rank) for rank in range(4)] == \
            [theirs.value(metric, rank=rank) for rank in range(4)]


def test_lammps_findings_name_its_functions():
    run("tracerec", "mpirun", "-n", 4, "lmp", "-in", "/usr/share/lammps/examples/melt/in.melt")
    cube = Cube()
    cube.assert_all_matched()
    assert re.search(r"LAMMPS_NS::\w+::\w+", cube.summary)


def test_a_copy_installed_from_the_release_archive_works_without_its_source():
    run("git", "clone", "--quiet", SOURCE, "clone")
    run("meson", "setup", "clone/build", "clone", "-Dtests=disabled")
    run("meson", "dist", "-C", "clone/build", "--no-tests", "--formats", "gztar")
    shutil.unpack_archive(next(Path("clone/build/meson-dist").glob("*.tar.gz")), "unpacked")
    shutil.rmtree("clone")
    run("meson", "setup", "unpacked/build", next(Path("unpacked").iterdir()), "-Dtests=disabled", "-Dbuildtype=plain",
        "--prefix", Path("first place").absolute())
    run("meson", "install", "-C", "unpacked/build", timeout=900)
    shutil.rmtree("unpacked")
    os.rename("first place", "moved")

    run("mpicc", "-g", "moved/share/patan/examples/imbalanced.c", "-o", "app")
    run("moved/bin/tracerec", "mpirun", "-n", 4, "./app")
    assert "exchange_halo > MPI_Sendrecv" in run("moved/bin/patan", "trace.otf2", "-p", "stalled_send").stdout
