"""Record, then analyse: the two commands together on whole programs."""
import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from commands import SOURCE, run
from cubes import Cube

PROGRAMS = SOURCE / "test/e2e/programs"


@pytest.mark.crowds_the_cores
def test_pipeline_on_64_ranks():
    run("mpicc", "-g", SOURCE / "test/oracle/programs/pipeline.c", "-o", "pipeline")
    run("tracerec", "mpirun", "-n", 64, "./pipeline", 1, timeout=300)
    cube = Cube()
    cube.assert_all_matched()
    assert cube.messages["matched"] == 6 * 63
    # Rank 2 adds 40 ms to each of 6 sweeps, and the token takes 3 ms for each rank.
    assert cube.value("mpi_latesender", "main > sweep > MPI_Recv$", rank=63) > 6 * (0.040 + 63 * 0.003) / 2
    assert "in `sweep`" in " ".join(cube.summary.split())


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
    # An uneven decomposition, so that there is something to find on any machine.
    melt = Path("/usr/share/lammps/examples/melt/in.melt").read_text()
    Path("in.melt").write_text(re.sub(r"^run", "balance 1.0 z 0.8\nrun", "processors 1 1 2\n" + melt, flags=re.M))
    run("tracerec", "mpirun", "-n", 2, "lmp", "-in", "in.melt")
    Cube().assert_all_matched()
    # On a busy machine, waiting for a core dwarfs all else.
    cube = Cube("trace.otf2", "--what-if", "cores=enough")
    causes = [finding for finding in cube.data["findings"]
              if finding["kind"] == "cause" and "LAMMPS_NS::Verlet::run" in cube.paths[finding["callpath"]]]
    assert any("`LAMMPS_NS::PairLJCut::compute" in cause["text"] and cause["ranks"] == [0] for cause in causes), \
        cube.summary


def test_a_copy_installed_from_the_release_archive_works_without_its_source():
    run("git", "clone", "--quiet", SOURCE, "clone")
    run("meson", "setup", "clone/build", "clone", "-Dtests=disabled")
    run("meson", "dist", "-C", "clone/build", "--no-tests", "--formats", "gztar")
    shutil.unpack_archive(next(Path("clone/build/meson-dist").glob("*.tar.gz")), "unpacked")
    shutil.rmtree("clone")
    run("meson", "setup", "unpacked/build", next(Path("unpacked").iterdir()), "-Dtests=disabled", "-Dbuildtype=plain",
        "-Dmpich=disabled", "-Dpatan-mpi=disabled", "--prefix", Path("first place").absolute())
    run("meson", "install", "-C", "unpacked/build", timeout=900)
    shutil.rmtree("unpacked")
    os.rename("first place", "moved")

    run("mpicc", "-g", "moved/share/patan/examples/imbalanced.c", "-o", "app")
    run("moved/bin/tracerec", "mpirun", "-n", 2, "./app")
    run("moved/bin/patan", "trace.otf2", "-p", "stalled_send", "-o", "cube.json")
    # On a busy machine, the summary may have no room for this finding.
    assert any("`refine`" in finding["text"] for finding in json.loads(Path("cube.json").read_text())["findings"])


def test_a_deadlock_that_is_interrupted_names_both_lines():
    run("mpicc", "-g", PROGRAMS / "crossed_receives.c", "-o", "app")
    job = subprocess.Popen(["tracerec", "mpirun", "-n", "2", "./app"], stdout=subprocess.PIPE, start_new_session=True)
    assert job.stdout.readline() and job.stdout.readline()
    time.sleep(1)
    os.killpg(job.pid, signal.SIGINT)
    job.communicate(timeout=60)
    cube = Cube()
    summary = " ".join(cube.summary.split())
    assert ("Deadlock: rank 0 in MPI_Recv (crossed_receives.c:13) waits for rank 1 in MPI_Recv (crossed_receives.c:16)"
            in summary)
    assert "waiting to receive from rank 0, tag 8, MPI_COMM_WORLD" in summary
    cube.assert_fits_schema()


@pytest.mark.parametrize("shape, work_per_step", [("reduction", 0.12), ("halo", 0.14), ("master", 0.12)])
def test_the_predicted_saving_is_what_balancing_saves(shape, work_per_step):
    """A run is taken at the pace of its quickest step, which other jobs on the machine have disturbed least."""
    def undisturbed_seconds(balance):
        printed = run("tracerec", "mpirun", "-n", 4, "./app", shape, balance, steps).stdout
        return steps * max(map(float, printed.split()))

    steps = 20
    run("mpicc", "-g", PROGRAMS / "planted_imbalance.c", "-o", "app")
    after, before = undisturbed_seconds("even"), undisturbed_seconds("uneven")
    data = Cube().data
    totals, work = data["working_phase"]["totals"], steps * work_per_step
    # What the ranks lost beside working and waiting, and what even the quickest step lost.
    disturbance = (totals["time"] - totals["delay"] - work) + (after - work / 4)
    cause = next(finding for finding in data["findings"] if finding["kind"] == "cause")
    assert "`work`" in cause["text"] and before - after > 0.5
    # Nothing ranks above it, but by what the disturbance has added.
    for finding in cause, data["findings"][0]:
        assert finding["gain"] == pytest.approx(before - after, abs=0.1 * (before - after) + disturbance)
