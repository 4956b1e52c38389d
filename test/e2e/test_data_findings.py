"""From tracerec --data to patan's findings, on a program whose threads share memory in known ways."""
import pytest

from commands import run
from cubes import Cube
from recordings import needs_recorder  # noqa: F401
from test_record_data import needs_capstone, place, sharing  # noqa: F401


@pytest.fixture
def analyse(sharing):  # noqa: F811
    def record_and_analyse(case):
        run("tracerec", "--data", sharing, case)
        return Cube()
    return record_and_analyse


def finding_of(cube, metric):
    return next(finding["text"] for finding in cube.data["findings"] if finding["metric"] == metric)


@pytest.mark.parametrize("case, name", [
    ("static", "counts"), ("heap", "heap at " + place("sharing.c", "counters on the heap"))])
def test_neighbouring_counters_are_false_sharing(analyse, case, name):
    cube = analyse(case)
    text, line = finding_of(cube, "false_sharing"), place("sharing.c", "counting")
    assert f"The data is `{name}`" in text
    for thread in 0, 1:
        assert f"thread {thread} writes at offset {8 * thread} ({line})" in text
    assert cube.value("true_sharing") == 0
    cube.assert_fits_schema()


def test_an_atomic_counter_is_true_sharing(analyse):
    cube = analyse("atomic")
    assert "The data is `total`" in finding_of(cube, "true_sharing")
    assert cube.value("false_sharing") == 0


@pytest.mark.parametrize("case", ["padded", "readonly", "turns"])
def test_harmless_sharing_is_not_reported(analyse, case):
    cube = analyse(case)
    assert cube.data["data"]["resolved"] > 20
    assert cube.value("false_sharing") == cube.value("true_sharing") == 0


def test_the_array_that_is_read_at_random_leads_the_profile(analyse):
    assert analyse("arrays").data["data"]["objects"][0]["name"] == "large"
