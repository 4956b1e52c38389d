"""The report's timeline."""
import json

import pytest
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.keys import Keys

from activity_runs import HOSTILE, PIPELINE, filter_text, report, ring, set_filter, tooltip
from browser import shown
from cubes import Cube

LEFT, RIGHT, AXIS = 76, 2, 28


def place(page, time, row, below=22, rows=3):
    """Fractions of the canvas for a fraction of the time in view, and some pixels below a row's top."""
    size = page.find("#rows").size
    return ((LEFT + time * (size["width"] - LEFT - RIGHT)) / size["width"],
            (AXIS + row * (size["height"] - AXIS) / rows + below) / size["height"])


def colour(page, x, y):
    """The name of the theme's colour that a pixel has."""
    return page.run("""
        const canvas = document.getElementById('rows'), style = getComputedStyle(canvas);
        const copy = new OffscreenCanvas(1, 1).getContext('2d');
        copy.drawImage(canvas, -Math.floor(arguments[0] * canvas.width), -Math.floor(arguments[1] * canvas.height));
        const pixel = copy.getImageData(0, 0, 1, 1).data;
        const text = '#' + [...pixel.slice(0, 3)].map(byte => byte.toString(16).padStart(2, '0')).join('');
        return ['computation', 'mpi', 'mpi-wait', 'text', 'border'].find(name =>
            style.getPropertyValue('--' + name).trim() === text)""", x, y)


def status(page):
    return page.text("#timeline-status")


def time_in_view(page):
    return [float(end) for end in filter_text(page, "time").split("-")]


def test_calls_waits_messages_and_the_critical_path_are_where_they_happened(page):
    cube = report(PIPELINE)
    page.open(fragment="view=timeline")
    assert status(page) == "Full detail 1.00 ms on 3 locations, with 2 waits (1.00 ms) and 2 messages."
    assert cube.value("mpi_latesender") == shown("1.00 ms")
    assert [colour(page, *place(page, time, 1)) for time in (0.05, 0.4, 0.54, 0.68)] == [
        "computation", "mpi-wait", "mpi", "computation"]
    assert [colour(page, *place(page, 0.3, row, below=8)) for row in range(3)] == ["text", None, None]
    assert tooltip(page, "#rows", *place(page, 0.3, 2))[:3] == [
        "Late sender: 600 µs", "Waits for rank 1: MPI_Send", "main › MPI_Recv"]
    assert tooltip(page, "#rows", *place(page, 0.3, 2, below=80))[0] == "MPI_Recv: 700 µs"
    assert tooltip(page, "#rows", *place(page, 0.3, 2, below=62))[0] == "main: 1.00 ms"
    assert tooltip(page, "#rows", *place(page, 0.55, 0.5, below=31))[:3] == [
        "Message of 4.10 kB", "From rank 0: MPI_Send", "To rank 1: MPI_Recv"]
    assert tooltip(page, "#rows", *place(page, 0.3, 0))[:3] == [
        f"{HOSTILE}: 500 µs", f"main › {HOSTILE}", "On the critical path here"]
    assert page.find_all("img") == []


def test_zooming_and_filtering(page):
    report(PIPELINE)
    page.open(fragment="view=timeline")
    canvas = page.find("#rows")
    canvas.send_keys("+")
    assert time_in_view(page) == [250e-6, 750e-6]
    assert "2 waits (700 µs)" in status(page)
    canvas.send_keys(Keys.ARROW_LEFT)
    assert time_in_view(page) == [150e-6, 650e-6]
    plot = canvas.size["width"] - LEFT - RIGHT
    page.point("#rows").click_and_hold().move_by_offset(-plot // 5, 0).release().perform()
    assert time_in_view(page) == pytest.approx([250e-6, 750e-6], abs=1e-6)
    page.point("#rows").scroll_from_origin(ScrollOrigin.from_element(canvas, LEFT // 2), 0, -300).perform()
    page.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
    assert time_in_view(page) == pytest.approx([375e-6, 625e-6], abs=2e-6)
    canvas.send_keys(Keys.HOME)
    assert filter_text(page, "time") == ""

    set_filter(page, "size", "1k-")
    assert status(page).endswith("and 1 message.")
    set_filter(page, "call", "SOLVE")
    assert status(page).endswith("0 waits (0) and 0 messages.")
    assert [colour(page, *place(page, time, 1)) for time in (0.08, 0.4)] == ["computation", "border"]
    page.click("#view-timeline [name=clear]")
    set_filter(page, "ranks", " 0 , 2")
    set_filter(page, "time", "200 - 300 us")
    assert status(page) == "Full detail 100 µs on 2 locations, with 1 wait (100 µs) and 0 messages."
    set_filter(page, "time", "soon")
    assert page.find_all("input[name=time]:invalid") and "100 µs on" in status(page)


def test_a_long_run_has_an_outline_and_detail_where_it_matters(page):
    cube = report(ring(160, 100), "--window", "1ms-1.2ms")
    finding, worst = next((index, one["worst"]) for index, one in enumerate(cube.data["findings"]) if "worst" in one)
    page.open(fragment="view=timeline")
    assert status(page).startswith("Outline") and "mean of 4 locations" in status(page)
    set_filter(page, "ranks", "100-102")
    set_filter(page, "time", "8-8.1ms")
    assert status(page).endswith("--window 0.008-0.0081")
    assert tooltip(page, "#rows", *place(page, 0.4, 0))[1:3] == [
        " Waiting in MPI: about 100%", "Most in MPI_Barrier"]

    page.find("#places").send_keys("Your window")
    assert status(page).startswith("Full detail 200 µs on 160 locations, with 318 waits (15.9 ms) and 320 messages.")

    page.open(fragment=f"view=timeline&finding={finding}")
    start, end = time_in_view(page)
    assert start < worst["from"] == 0.00501 and end > worst["until"] == 0.00509
    assert filter_text(page, "ranks") == "1-10" and status(page).startswith("Full detail")
    assert tooltip(page, "#rows", *place(page, 0.5, 5, rows=10))[:2] == [
        "Late sender: 80.0 µs", "Waits for rank 5: MPI_Sendrecv"]


def test_the_size_is_bounded_and_a_narrowed_window_is_reported():
    cube = report(ring(16, 2500), "--window", "0.01-0.25", "--window", "7-8")
    window = cube.data["timeline"]["windows"][0]
    assert window["reason"] == "requested" and window["narrowed"] and window["from"] == 10_000_000
    assert 80_000_000 < window["until"] < 250_000_000
    assert "from 0.01 s to 0.25 s holds more" in cube.warnings[0]
    assert f"narrowed there to 0.01 s to {window['until'] / 1e9} s" in cube.warnings[0]
    assert "--window 7-8 lies outside the run, which lasts from 0 s to 0.25 s" in cube.warnings[1]
    assert "perhaps you mean --window 7-8ms" in cube.warnings[1]
    assert len(json.dumps(cube.data["timeline"], separators=(",", ":"))) < 2_000_000
    cube.assert_fits_schema()
    assert Cube().warnings == []
