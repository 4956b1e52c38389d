"""The page of patan --diff, in a browser."""
from selenium.webdriver.support.select import Select

from commands import run
from cubes import build_trace
from small_cubes import MARKUP, late_sender, write_cube


def open_comparison(page, before="before.json", after="after.json"):
    run("patan", "--diff", before, after, "-o", "report.html")
    page.open()


def tree(page):
    """Each row's before, after and change, by its name."""
    return dict(page.run("""return [...document.querySelectorAll('#diff-tree tbody tr')].map(row =>
        [row.querySelector('.name').textContent, [...row.cells].slice(1, 4).map(cell => cell.textContent)])"""))


def test_the_tree_opens_at_the_changes_and_folds_and_searches(page):
    write_cube("before.json", {("main",): [1], ("main", "solve"): [2], ("main", "solve", "sweep"): [8],
                               ("main", MARKUP): [3]})
    write_cube("after.json", {("main",): [1], ("main", "solve"): [2], ("main", "solve", "sweep"): [4],
                              ("main", "solve", "pack"): [2], ("main", MARKUP): [3]})
    open_comparison(page)
    assert page.texts("[role=tab]") == ["Comparison"]
    assert page.text("#diff-total") == "14.0 s → 12.0 s (−14.3%)"
    assert list(tree(page).items()) == [
        ("main", ["1.00 s", "1.00 s", "0"]), ("solve", ["2.00 s", "2.00 s", "0"]),
        ("sweep", ["8.00 s", "4.00 s", "−4.00 s"]), ("pack", ["0", "2.00 s", "+2.00 s"]),
        (MARKUP, ["3.00 s", "3.00 s", "0"])]
    assert page.texts("#diff-tree .only") == ["new"] and not page.find_all("img")
    less, more = (page.find(f"#diff-tree .{side}").rect for side in ("less", "more"))
    assert less["x"] < more["x"] and abs(less["width"] - 2 * more["width"]) <= 2

    page.click("#diff-tree tbody tr:nth-child(2) .fold")
    assert tree(page)["solve"] == ["10.0 s", "8.00 s", "−2.00 s"] and "sweep" not in tree(page)
    page.find("#diff-search").send_keys("PACK")
    assert list(tree(page)) == ["main", "solve", "pack"] and page.texts("mark") == ["pack"]
    assert list(tree(page.open(fragment="search=sweep&compare=unknown"))) == ["main", "solve", "sweep"]


def test_a_metric_is_chosen_and_a_finding_is_shown(page):
    build_trace(late_sender(700), "before")
    build_trace(late_sender(200, line=40), "after")
    open_comparison(page, "before", "after")
    assert page.texts("#diff-overall td")[:5] == ["Run time", "1.00 s", "500 ms", "−500 ms", "−50.0%"]
    Select(page.find("#diff-metric")).select_by_value("mpi_latesender")
    assert tree(page)["MPI_Recv"] == ["700 ms", "200 ms", "−500 ms"] and "MPI_Send" not in tree(page)
    assert page.texts("#diff-findings .fate") == ["Stays"]
    page.click("#diff-findings .link")
    assert page.texts("#diff-tree .selected .name") == ["produce"]


def test_runs_of_different_sizes_start_with_means(page):
    write_cube("before.json", {("main",): [8, 8]})
    write_cube("after.json", {("main",): [5] * 4})
    open_comparison(page)
    assert tree(page) == {"main": ["8.00 s", "5.00 s", "−3.00 s"]}
    assert "differ in size" in page.text(".remark")
    page.click("button[value=sum]")
    assert tree(page) == {"main": ["16.0 s", "20.0 s", "+4.00 s"]}
    assert page.texts("#diff-breakdown td")[:3] == ["Computation", "16.0 s", "20.0 s"]
