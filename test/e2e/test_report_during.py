"""The report of one stretch, the commands that a report advises, and a report without source lines."""
import shlex
from pathlib import Path

from activity_runs import report, ring, set_filter
from commands import run
from cubes import Cube
from reports import analysed, report_of
from test_patan_during import phases


def test_the_report_of_a_stretch_says_so(page):
    phases()
    analysed("trace.otf2", "--during", "100-500ms")
    page.open()
    assert page.text("#during") == "Only 0.1 s to 0.5 s"
    assert page.text("#during-note").startswith("Only the 400 ms from 0.1 s to 0.5 s count")
    page.click("#tab-timeline")
    assert "400 ms on 2 locations, with 8 waits (160 ms) and 8 messages" in page.text("#timeline-status")


def test_the_advised_window_fits(page):
    report(ring(16, 2500))
    page.open(fragment="view=timeline")
    set_filter(page, "time", "10-240ms")
    assert "no room for every call in view" in page.text("#timeline-status")
    cube = Cube("trace.otf2", *shlex.split(page.text("#timeline-status code")))
    window = cube.data["timeline"]["windows"][0]
    assert cube.warnings == [] and not window["narrowed"]
    assert window["from"] == 10_000_000 and window["until"] > 80_000_000


def test_no_sources_leaves_the_lines_out(page):
    source = Path("solver.c").resolve()
    source.write_text("int main(void) { return secret_formula(); }\n")
    report_of(regions=[{"name": "main", "file": str(source), "line": 1}])
    assert "secret_formula" in Path("report.html").read_text()
    run("patan", "given.json", "--no-sources", "-o", "report.html")
    assert "secret_formula" not in Path("report.html").read_text()
    page.open(fragment="view=cube&callpath=0")
    assert "solver.c:1" in page.text("#source") and "written with --no-sources" in page.text("#source")
