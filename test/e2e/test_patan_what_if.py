"""--what-if as a user meets it."""
import json
from pathlib import Path

import pytest

from commands import SOURCE, run
from cubes import Cube, build_trace

ORACLE = SOURCE / "test/oracle"
UNEVEN = """clock 1000
rank 0; 0-100 main { 0-90 solve; 90-100 refine; 100-100 MPI_Allreduce allreduce }
rank 1; 0-100 main { 0-10 solve; 10-30 refine; 30-100 MPI_Allreduce allreduce }"""


def events_of(anchor, *options):
    run("patan", anchor, "-o", "events.perfetto.json", *options)
    return json.loads(Path("events.perfetto.json").read_text())["traceEvents"]


@pytest.mark.parametrize("anchor", sorted(ORACLE.glob("*/*.otf2")), ids=lambda anchor: anchor.parent.name)
def test_no_change_gives_every_timestamp_and_severity_again(anchor):
    assert events_of(anchor, "--what-if", "faster=1:*") == events_of(anchor)
    assert Cube(anchor, "--what-if", "faster=1:*").data["severity"] == Cube(anchor).data["severity"]


@pytest.mark.parametrize("anchor", sorted(ORACLE.glob("*/*.otf2")), ids=lambda anchor: anchor.parent.name)
def test_a_findings_changes_give_its_gain(anchor):
    recorded = Cube(anchor).data
    findings = [finding for finding in recorded["findings"] if "changes" in finding]
    assert findings
    for finding in findings:
        predicted = Cube(anchor, *(f"--what-if={change}" for change in finding["changes"])).data
        assert recorded["working_phase"]["duration"] - predicted["working_phase"]["duration"] == \
            pytest.approx(finding["gain"], abs=1e-6)


def test_a_predicted_run_is_marked_wherever_it_goes():
    build_trace(UNEVEN)
    run("patan", "trace.otf2", "-o", "recorded.json")
    cube = Cube("trace.otf2", "--what-if", "balance=solve")
    cube.assert_fits_schema()
    assert cube.data["what_if"] == {"changes": ["balance=solve"], "recorded_duration": 0.1, "gain": 0.03,
                                    "keeps_order": False}
    assert cube.data["findings"][0]["changes"] == ["balance=refine"]
    assert "PREDICTED, not measured" in cube.summary
    assert "PREDICTED, not measured" in run("patan", "cube.json").stdout
    assert "cube.json (predicted)" in run("patan", "--diff", "recorded.json", "cube.json").stdout


@pytest.mark.parametrize("change, status, message", [
    ("balance=Sovle", 1, "the nearest are 'solve'"), ("remove=solve", 1, "is no barrier"),
    ("balance", 2, "is no change"), ("balance=", 2, "is no change"), ("#1", 2, "is no change"),
    ("faster=solve", 2, "as in faster=2:solve"), ("faster=0:solve", 2, "a factor of"),
    ("faster=nan:solve", 2, "a factor of"), ("network=slow", 2, "use latency=TIME"), ("latency=5", 2, "such as 20us"),
    ("latency=-5us", 2, "such as 20us"), ("balance=\x1b[2J", 1, r"\x1b[2J")])
def test_a_bad_change_is_refused(change, status, message):
    build_trace(UNEVEN)
    assert message in run("patan", "trace.otf2", "--what-if", change, "-o", "cube.json", status=status).stderr
    assert not Path("cube.json").exists()


def test_a_cube_cannot_be_replayed():
    build_trace(UNEVEN)
    Cube()
    assert "give the trace" in run("patan", "cube.json", "--what-if", "network=ideal", status=2).stderr
