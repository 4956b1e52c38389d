"""Making reports, and reading the trees of their Cube view."""
import json
from pathlib import Path

from commands import SOURCE, run
from cubes import Cube

HYBRID = SOURCE / "test/oracle/hybrid"


def analysed(trace="trace.otf2", *options):
    """Write report.html, and return the cube of the same analysis."""
    return Cube(trace, "-o", "report.html", *options)


def report_of(**fields):
    """Write report.html from a cube.json that has these fields, and otherwise the least that one can have."""
    Path("given.json").write_text(json.dumps({
        "format": "patan-cube", "version": 1, "warnings": [],
        "metrics": [{"id": "time", "parent": None, "name": "Time", "unit": "s"}],
        "regions": [{"name": "main"}], "callpaths": [{"parent": None, "region": 0}],
        "locations": [{"node": "n01", "rank": 0, "thread": 0}],
        "severity": [{"metric": "time", "callpath": 0, "locations": [0], "values": [1.5]}], **fields}))
    run("patan", "given.json", "-o", "report.html")


def lines(page, pane):
    """The name and the value of each line that a tree has drawn, by the line's id."""
    return {line: (name, value) for line, name, value in page.run(
        """return [...document.querySelectorAll(`#pane-${arguments[0]} .line`)].map(line =>
               [line.id, ...['.name', '.value'].map(part => line.querySelector(part).textContent)])""", pane)}


def values(page, pane):
    return dict(lines(page, pane).values())


def line(page, pane, name):
    """A selector for the first line of this name."""
    return "#" + next(line for line, (found, _) in lines(page, pane).items() if found == name)


def selected(page, pane):
    return page.text(f"#pane-{pane} [aria-selected=true] .name")
