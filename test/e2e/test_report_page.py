"""The report as a file: what it takes in, how exact it is, and how large."""
import os
import random
import re
from pathlib import Path

import pytest

from browser import shown
from commands import run
from cubes import build_trace
from reports import HYBRID, analysed, report_of, values

HOSTILE = '</script><img onerror="document.title=1" src=x><!--'


def first_ranks(page, count):
    """Their counts, in full as the tooltip has them."""
    counts = []
    for rank in range(count):
        page.point(f"#system-{2 + rank}").perform()
        counts.append(int(re.search(r"In all: ([\d,]+)", page.text("#tooltip"))[1].replace(",", "")))
    return counts


def test_a_cube_gives_the_report_that_its_trace_gives():
    analysed(HYBRID)
    run("patan", "cube.json", "-o", "again.html")
    assert Path("again.html").read_bytes() == Path("report.html").read_bytes()


def test_markup_in_names_stays_text(page):
    Path("a.c").write_text(HOSTILE)
    report_of(regions=[{"name": HOSTILE}], callpaths=[{"parent": None, "region": 0, "file": "a.c", "line": 1}],
              metrics=[{"id": "time", "parent": None, "name": HOSTILE, "unit": "s", "meaning": HOSTILE}],
              locations=[{"node": HOSTILE, "rank": 0, "thread": 0}], warnings=[HOSTILE])
    page.open(fragment="callpath=0")
    assert page.texts("#tab-overview ~ *") == ["Cube"]
    page.click("#tab-cube")
    page.point("#calls-1").perform()
    for place in ("#warnings li", "#view-overview td", "#metrics-0 .name", "#calls-1 .name", "#system-1 .name",
                  ".meaning",
                  "#tooltip div", "#source .current"):
        assert page.text(place).endswith(HOSTILE), place
    assert page.find_all("img") == []


def test_the_page_forbids_requests_and_other_scripts(page):
    report_of()
    page.open()
    page.run("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = true'}))")
    assert page.run("return window.ran") is None
    assert page.run("return fetch('data:,x').then(() => 'fetched', () => 'refused')") == "refused"
    assert "Content Security Policy" in page.complaints()[0]


def test_a_report_that_was_copied_in_part_says_so(page):
    report_of()
    Path("report.html").write_bytes(Path("report.html").read_bytes()[:-100])
    assert "cut short" in page.open().find("body").text
    assert len(page.complaints()) == 1


def test_the_theme_can_be_switched(page):
    report_of()
    colour = "return getComputedStyle(document.body).backgroundColor"
    light = page.open(fragment="theme=light").run(colour)
    page.click("#theme")
    assert light != page.run(colour) == page.open(fragment="theme=dark").run(colour)


def test_source_lines_come_from_regular_source_files_only(page):
    text = "".join(f"line {number} é;\r\n" for number in range(1, 100))
    Path("Solver.F90").write_bytes(b"\xef\xbb\xbf" + text.encode())
    Path("notes.txt").write_text("private\n")
    Path("binary.c").write_bytes(b"private\n\0")
    os.mkfifo("pipe.c")
    files = ["Solver.F90", "notes.txt", "binary.c", "pipe.c", "missing.c"]
    report_of(callpaths=[{"parent": None, "region": 0, "file": file, "line": 2 if file == files[0] else 1}
                         for file in files])
    assert not re.search('"private|line 11 ', Path("report.html").read_text())
    page.open(fragment="view=cube&callpath=0")
    assert page.texts("#source .listing div") == [f"{number}line {number} é;" for number in range(1, 11)]
    assert page.text("#source .current") == "2line 2 é;"
    page.click("#calls-5")
    assert "does not have these lines of missing.c" in page.text("#source")


def test_the_size_does_not_follow_the_events():
    def size(steps):
        build_trace("\n".join(f"rank {rank}\n" + "\n".join(
            f"{start}-{start + 10 + 30 * rank} work; {start + 10 + 30 * rank}-{start + 50} MPI_Barrier barrier"
            for start in range(0, 50 * steps, 50)) for rank in range(2)), f"run{steps}")
        run("patan", f"run{steps}", "-o", "report.html")
        return Path("report.html").stat().st_size

    assert size(100_000) < 1.1 * size(25_000)


def test_values_of_any_size_are_exact_in_a_small_cube(page):
    counts = [1, 0, 2 ** 47 + 1, 999_999, 0, 123_456_789_012]
    metrics = [{"id": "all", "parent": None, "name": "All", "unit": "occ"},
               {"id": "some", "parent": "all", "name": "Some", "unit": "occ"}]
    report_of(metrics=metrics, locations=[{"node": "n", "rank": rank, "thread": 0} for rank in range(6)],
              severity=[{"metric": "all", "callpath": 0, "locations": [0, 2, 3, 5], "values": [*filter(None, counts)]},
                        {"metric": "some", "callpath": 0, "locations": [0, 1], "values": [5, 7]}])
    page.open(fragment="view=cube")
    assert first_ranks(page, 6) == counts
    assert page.text("#precision") == ""


def test_a_cube_that_cannot_fit_is_coarsened_and_says_so(page):
    """The long file name leaves the values the least room that they ever get. Equal rows would deflate to nothing."""
    noise, ranks, callpaths = random.Random(1), range(2000), 1250
    counts = [int(2 ** noise.uniform(0, 30)) for _ in ranks]
    report_of(metrics=[{"id": "n", "parent": None, "name": "N", "unit": "occ"}],
              regions=[{"name": "main"}, {"name": "step", "file": "x" * 15_500_000}],
              callpaths=[{"parent": None, "region": 0}] + [{"parent": 0, "region": 1}] * (callpaths - 1),
              locations=[{"node": "n", "rank": rank, "thread": 0} for rank in ranks],
              severity=[{"metric": "n", "callpath": callpath, "locations": list(ranks),
                         "values": counts[:2] + noise.sample(counts[2:], len(counts) - 2)}
                        for callpath in range(callpaths)])
    assert Path("report.html").stat().st_size < 20e6

    page.open(fragment="view=cube&callpath=0")
    assert first_ranks(page, 2) == pytest.approx([callpaths * count for count in counts[:2]], rel=2 ** -12)
    assert "are rounded by up to 0.024%" in page.text("#precision")
    page.navigate("location.hash = 'view=cube&callpath=1&calls=flat'")
    assert first_ranks(page, 2) == pytest.approx([(callpaths - 1) * count for count in counts[:2]], rel=2 ** -12)

    page.navigate(f"location.hash = 'view=cube&callpath={callpaths - 1}'")
    first = first_ranks(page, 2)
    assert sum(counts) == shown(values(page, "calls")["step"])
    assert "over up to 2 neighbouring locations and rounded by up to 3.1%" in page.text("#precision")
    assert first == pytest.approx([sum(counts[:2]) / 2] * 2, rel=2 ** -5)
