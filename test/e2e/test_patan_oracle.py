"""The same numbers as Scalasca's, on reference traces and on other people's archives."""
import os
import re
import sys
from pathlib import Path

import pytest

from commands import SOURCE, run
from cubes import Cube

ORACLE = SOURCE / "test/oracle"
# Their licences keep them out of the project.
PUBLIC = sorted(Path(os.environ.get("PATAN_ARCHIVES", "/nonexistent")).glob("*/*.otf2"))


@pytest.mark.parametrize("name", ["p2p", "collectives", "pipeline", "rma", "unwound", "openmp", "hybrid", "skewed"])
def test_oracle(name):
    cube = Cube(ORACLE / name, *([] if name == "skewed" else ["--no-clock-correction"]))
    run(sys.executable, ORACLE / "compare-cube", "cube.json", ORACLE / name / "expected.tsv")
    assert cube.warnings == []
    cube.assert_fits_schema()


@pytest.mark.parametrize("anchor", PUBLIC, ids=[anchor.parent.name for anchor in PUBLIC])
def test_public_archive(anchor):
    cube = Cube(anchor, "--no-clock-correction")
    assert cube.value("time") > 0
    cube.assert_fits_schema()
    expected = anchor.with_name("expected.tsv")
    if expected.exists():
        run(sys.executable, ORACLE / "compare-cube", "cube.json", expected)


def test_the_hardware_counters_of_a_score_p_trace():
    anchor = next((anchor for anchor in PUBLIC if anchor.parent.name == "pipit-ping-pong-otf2-papi"), None)
    if not anchor:
        pytest.skip("PATAN_ARCHIVES does not hold that archive")
    readings = re.findall(r'^METRIC +0 .*"PAPI_TOT_CYC" <\d+>; UINT64; (\d+)', run("otf2-print", anchor).stdout, re.M)
    cube = Cube(anchor)
    assert cube.value("PAPI_TOT_CYC", rank=0) == int(readings[-1]) - int(readings[0])
    assert cube.value("PAPI_TOT_CYC", "MPI_Init$", rank=0) == int(readings[2]) - int(readings[1])
    assert cube.value("PAPI_L2_TCM") > 0 and cube.value("PAPI_BR_MSP") > 0


def test_the_tests_load_without_other_peoples_archives(monkeypatch):
    monkeypatch.delenv("PATAN_ARCHIVES", raising=False)
    listed = run(sys.executable, "-m", "pytest", "--collect-only", "-qp", "no:cacheprovider", SOURCE / "test/e2e")
    assert "test_oracle[p2p]" in listed.stdout
