"""Every test runs an installed copy, which was moved from its prefix, in an empty folder."""
import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session", autouse=True)
def prefix(tmp_path_factory):
    staging = tmp_path_factory.mktemp("installed")
    subprocess.run(["meson", "install", "-C", os.environ["PATAN_BUILD"], "--no-rebuild", "--quiet",
                    "--destdir", staging], check=True)
    bindir = next(path for path in Path(staging).rglob("bin") if path.is_dir())
    os.environ.update(PATH=f"{bindir}:{os.environ['PATH']}",
                      OMPI_ALLOW_RUN_AS_ROOT="1",
                      OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
                      OMPI_MCA_rmaps_base_oversubscribe="1",
                      OMPI_MCA_mpi_yield_when_idle="1",
                      # Open MPI's treematch component now and then hangs in MPI_Dist_graph_create.
                      OMPI_MCA_topo="basic",
                      # With its constraint, LLVM's runtime now and then hangs amid tied and untied tasks, untraced too.
                      KMP_TASK_STEALING_CONSTRAINT="0")
    return bindir.parent


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
