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
    set_filter(page, "time", "20-80ms")
    assert "--during chose the time from 100 ms to 500 ms" in page.text("#view-timeline .notice")
    page.click("#tab-overview")
    assert page.texts(".finding dd code") == ["patan TRACE --during 0.1-0.5 --what-if balance=solve"]


def test_the_command_for_the_time_in_view_analyses_that_time(page):
    phases()
    analysed("trace.otf2", "--slices", "6", "--region", "main")
    page.open(fragment="view=timeline")
    assert page.texts(".during") == []
    set_filter(page, "time", "100-500ms")
    for view in ("timeline", "messages", "time"):
        page.click(f"#tab-{view}")
        assert page.texts(f"#view-{view} .during code") == ["patan TRACE --region main --during 0.1-0.5"]
    cube = Cube("trace.otf2", *shlex.split(page.text(".during code"))[2:])
    assert cube.data["working_phase"]["duration"] == 0.4
    page.click("#tab-timeline")
    set_filter(page, "time", "7-8")
    assert page.texts("#view-timeline .during") == []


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
