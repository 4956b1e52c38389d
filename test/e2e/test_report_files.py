"""Files in cube.json, and the report's view of them."""
import pytest

from commands import run
from cubes import Cube, build_trace

SCRIPT = """clock 1000
rank 0; 0-100 main { 0-10 load { 0-10 posix_read read file=/in bytes=1000 }
                     10-70 save { 10-70 posix_write write file=/<b>out bytes=3000000 } }
rank 1; 0-100 main { 0-30 load { 0-30 posix_read read file=/in bytes=3000, polls count=3 } }"""


def test_the_cube_has_each_file_by_rank_and_call_path():
    build_trace(SCRIPT)
    cube = Cube("trace.otf2", "-o", "again.json")
    cube.assert_fits_schema()
    out, read = cube.data["files"]
    assert [out[key] for key in ("name", "bytes_written", "time", "rate", "ranks")] == ["/<b>out", 3e6, .06, 5e7, [0]]
    assert (read["bytes_read"], read["bytes_written"], read["ranks"]) == (4000, 0, [0, 1])
    assert read["operations"] == {"read": {"calls": 4, "time": .04}}
    assert [(part["rank"], part["calls"], part["time"]) for part in read["by_rank"]] == [(1, 3, .03), (0, 1, .01)]
    assert [cube.data["regions"][cube.data["callpaths"][part["callpath"]]["region"]]["name"]
            for part in read["by_callpath"]] == ["posix_read"]
    assert run("patan", "again.json").stdout == cube.summary.replace("trace.otf2", "again.json")


def test_a_file_is_divided_by_call_path_and_rank(page):
    build_trace(SCRIPT)
    run("patan", "trace.otf2", "-o", "report.html")
    page.open(fragment="view=files")
    assert page.texts("#view-files .list tbody tr:first-child td") == [
        "/<b>out", "rank 0", "", "60.0 ms", "–", "3.00 MB", "1", "50.0 MB/s"]
    assert page.texts("#view-files .details .link") == ["main › save › posix_write"]
    page.click("#view-files .list tbody tr:nth-child(2) button")
    assert page.texts("#view-files .details .card:last-child td:nth-child(3)") == ["30.0 ms", "10.0 ms"]


def test_the_overview_lists_the_files_and_opens_the_one_that_it_named(page):
    build_trace(SCRIPT)
    run("patan", "trace.otf2", "-o", "report.html")
    assert page.open().texts("#files tbody tr:last-child td") == ["/in", "ranks 0–1", "40.0 ms", "4.00 kB", "–"]
    page.click("#files tbody tr:last-child button")
    assert page.texts("#view-files tr.selected td")[:4] == ["/in", "ranks 0–1", "", "40.0 ms"]


def test_many_files_are_added_up_and_the_chosen_one_is_in_view_in_a_small_window(page):
    build_trace("clock 1000; rank 0; 0-999 main { " + ";".join(
        f"{20 * step}-{20 * step + 10} posix_write write file=/step{step} bytes=1000000" for step in range(40)) + " }")
    run("patan", "trace.otf2", "-o", "report.html")
    page.resize(1024, 700)
    totals = "40 files: 0 B read and 40.0 MB written, in 40 calls and 400 ms."
    assert page.open().text("#files .note") == f"In all, {totals}"
    assert page.open(fragment="view=files&file=39").text("#file-totals") == totals
    box, heading, row = (page.find(f"#view-files .list {part}").rect for part in ("", "th", ".selected"))
    assert box["y"] == pytest.approx(heading["y"], abs=1) and heading["y"] < row["y"] < box["y"] + box["height"]
    assert page.run("return [...document.querySelectorAll('#view-files .card')]"
                    ".every(card => card.scrollWidth <= card.clientWidth)")


def test_two_writes_in_one_function_are_told_apart_by_their_lines(page):
    build_trace("rank 0; 0-60 main@4>posix_write write file=/a bytes=9; 70-99 main@5>posix_write write file=/a bytes=9")
    run("patan", "trace.otf2", "-o", "report.html")
    assert page.open(fragment="view=files").texts("#view-files .details .link") == [
        "main › posix_write (app.c:4)", "main › posix_write (app.c:5)"]
