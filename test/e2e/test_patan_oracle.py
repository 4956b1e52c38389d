"""The same numbers as Scalasca's, on reference traces and on other people's archives."""
import json
import os
import sys
from pathlib import Path

import jsonschema
import pytest

from commands import SOURCE, run
from cubes import Cube

ORACLE = SOURCE / "test/oracle"
# Their licences keep them out of the project.
PUBLIC = sorted(Path(os.environ.get("PATAN_ARCHIVES", "/nonexistent")).glob("*/*.otf2"))
EXACT_TIER = "(?!delay|critical_path).*"


def check_schema(cube, prefix):
    jsonschema.validate(cube.data, json.loads((prefix / "share/patan/cube.schema.json").read_text()))


@pytest.mark.parametrize("name", ["p2p", "collectives", "pipeline", "rma", "unwound", "openmp", "hybrid"])
def test_oracle(name, prefix):
    cube = Cube(ORACLE / name)
    run(sys.executable, ORACLE / "compare-cube", "cube.json", ORACLE / name / "expected.tsv", EXACT_TIER)
    assert cube.warnings == []
    check_schema(cube, prefix)


@pytest.mark.parametrize("anchor", PUBLIC, ids=lambda anchor: anchor.parent.name)
def test_public_archive(anchor, prefix):
    cube = Cube(anchor)
    assert cube.value("time") > 0
    check_schema(cube, prefix)
    expected = anchor.with_name("expected.tsv")
    if expected.exists():
        run(sys.executable, ORACLE / "compare-cube", "cube.json", expected, EXACT_TIER)
