"""The page of patan --scaling, in a browser."""
import pytest

from browser import shown
from scaling_runs import RUNS, cubes_of, study
from small_cubes import MARKUP


def test_the_page_has_the_figures_and_draws_them(page):
    data, _ = study(*(planted.build() for planted in RUNS), "-o", "report.html")
    page.open()
    assert page.text("#verdict") == data["verdict"]
    for row, key in (3, "global"), (5, "load_balance"), (8, "transfer"), (9, "computational_scalability"):
        assert [planted.factors(RUNS[0])[key] for planted in RUNS] == \
            [shown(text) for text in page.texts(f"#factors tbody tr:nth-child({row}) .number")]
    assert page.texts("#limits .callpath b") == [limit["path"][-1] for limit in data["callpaths"]]
    for width in 1440, 700:
        page.resize(width, 900)
        page.open()
        plot = page.find("#speedup-chart .plot").rect
        points = [point.rect for point in page.find_all("#speedup-chart circle")]
        assert plot["x"] + 0.9 * plot["width"] < points[-1]["x"] < plot["x"] + plot["width"] < width
        rises = [points[0]["y"] - point["y"] for point in points]
        assert [data["runs"][1]["speedup"] ** (rise / rises[1]) for rise in rises] == \
            pytest.approx([found["speedup"] for found in data["runs"]], rel=0.01)
    page.point("#speedup-chart .plot", x=0.97).perform()
    assert page.texts("#tooltip > div") == ["run32: 32 cores", "Measured: 6.49", "Perfect: 32.00"]


def test_names_stay_text(page):
    name = "=" + MARKUP + "\x1b[2J"
    _, text = study(*cubes_of({1: {name: 1, "solve": 8}, 2: {name: 1, "solve": 4}}), "-o", "report.html")
    assert "\x1b" not in text
    assert MARKUP in page.open().find("#limits .callpath").get_attribute("title") and not page.find_all("img")
