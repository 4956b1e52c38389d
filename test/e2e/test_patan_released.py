"""What release a7d8f22 made of share/examples/imbalanced.c on three ranks still opens, whole."""
import json
import lzma
from pathlib import Path

import pytest

from commands import SOURCE, run
from cubes import Cube

RELEASED = SOURCE / "test/e2e/released"


@pytest.fixture
def released():
    Path("released.json").write_bytes(lzma.decompress((RELEASED / "cube-1.json.xz").read_bytes()))
    return json.loads(Path("released.json").read_text())


def assert_holds(new, old, place="cube"):
    """Objects may have gained fields."""
    if isinstance(old, dict):
        for key in old:
            assert_holds(new[key], old[key], f"{place}.{key}")
    elif isinstance(old, list):
        for index, (new_item, old_item) in enumerate(zip(new, old, strict=True)):
            assert_holds(new_item, old_item, f"{place}[{index}]")
    else:
        assert new == old, place


def test_its_archive_gives_the_severities_that_it_gave(released):
    run("tar", "-xf", RELEASED / "archive-1.tar.xz")
    cube = Cube()
    cube.assert_all_matched()
    assert cube.messages["matched"] == 300 and cube.value("bytes_sent") == 300 * 256 * 8
    assert cube.data.keys() >= released.keys()
    for field in ("run", "regions", "callpaths", "locations"):
        assert_holds(cube.data[field], released[field], field)
    metrics = {metric["id"] for metric in released["metrics"]}
    assert metrics <= {metric["id"] for metric in cube.data["metrics"]}
    assert_holds([row for row in cube.data["severity"] if row["metric"] in metrics], released["severity"])


def test_its_cube_is_read_with_every_value(released):
    cube = Cube("released.json", "-o", "report.html", "-o", "cube.csv")
    assert cube.value("visits", "MPI_Allreduce$") == 300
    assert_holds(cube.data, {key: value for key, value in released.items() if key != "creator"})
    assert "refine" in cube.summary and "main > reduce_residual > MPI_Allreduce" in Path("cube.csv").read_text()
