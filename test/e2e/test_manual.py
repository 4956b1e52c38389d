"""The commands that the manual shows, run as they stand there, but on two ranks."""
import os
import re
import shutil
from pathlib import Path

import pytest

from commands import SOURCE, run
from cubes import Cube

TUTORIAL = SOURCE / "docs/guide/tutorial.md"


def commands_of(page, programs):
    """A synopsis has placeholders in capitals, and is no command."""
    lines = re.findall(rf"^    ((?:{programs}) .*)", page.read_text(), flags=re.M)
    return [re.sub(r"-n \d+", "-n 2", line) for line in lines if not re.search(r" (INPUT|BEFORE)\b", line)]


def our_commands(page):
    return commands_of(page, "patan|tracerec|mpirun|srun|mpicc|cc|build/test/generator/generate-trace")


PAGES = [page for page in [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*/*.md"))]
         if our_commands(page) and page != TUTORIAL]


@pytest.fixture(scope="module")
def example_files(prefix, tmp_path_factory):
    """What the pages take the reader to have."""
    folder = tmp_path_factory.mktemp("reader")
    for name in "app.c", "solver.c":
        shutil.copy(SOURCE / "test/e2e/programs/two_steps.c", folder / name)
    shutil.copy(prefix / "share/patan/examples/stalled_send.c", folder)
    (folder / "app.py").write_text("from mpi4py import MPI\nMPI.COMM_WORLD.Barrier()\n")
    (folder / "app.filter").write_text("SCOREP_REGION_NAMES_BEGIN EXCLUDE tiny* SCOREP_REGION_NAMES_END\n")
    (folder / "builds/monday").mkdir(parents=True)
    (folder / "python3").symlink_to("/usr/bin/python3")
    (folder / "build").symlink_to(os.environ["PATAN_BUILD"])
    (folder / "srun").write_text('#!/bin/sh\nwhile [ "${1#--}" != "$1" ]; do shift; done\nexec mpirun -n 2 "$@"\n')
    (folder / "srun").chmod(0o755)
    run("mpicc", "-g", f"-I{prefix}/include", "app.c", "-o", "app", cwd=folder)
    run("tracerec", "mpirun", "-n", 2, "./app", cwd=folder)
    run("patan", "trace.otf2", "-o", "cube.json", "-o", "before.json", "-o", "after.json", cwd=folder)
    return folder


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_commands_of_a_page_run(page, prefix, example_files):
    shutil.copytree(example_files, ".", symlinks=True, dirs_exist_ok=True)
    environment = dict(os.environ, HOME=os.getcwd(), PATH=f"{os.getcwd()}:{os.environ['PATH']}", SLURM_JOB_ID="4711",
                       SLURM_JOB_NUM_NODES="1", CPATH=str(prefix / "include"),
                       PKG_CONFIG_PATH=str(next(prefix.rglob("patan.pc")).parent))
    for command in our_commands(page):
        small = re.sub(r"--ranks \d+ --events \d+", "--ranks 4 --events 1000", command)
        result = run("bash", "-c", small, env=environment, status=None)
        assert result.returncode in ((0, 3) if "--fail-above" in command else (0,)), (command, result.stderr)


def test_the_tutorial_balances_lammps():
    printed = [run("bash", "-c", command).stdout for command in commands_of(TUTORIAL, "cp|sed|patan|tracerec")]
    before, after = ([Cube(trace).value("comp", "PairLJCut::compute", rank=rank) for rank in (0, 1)]
                     for trace in ("before.otf2", "after.otf2"))
    assert before[0] > 4 * before[1]
    assert max(after) < 2 * min(after)
    assert "PairLJCut::compute" in "".join(printed)
    assert Path("diff.html").exists()
