"""The report's three trees and its heat map, against cube.json."""
import re

from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait

from browser import shown
from reports import HYBRID, analysed, line, lines, report_of, selected, values


def test_each_tree_distributes_the_selection_in_the_one_before(page):
    cube = analysed(HYBRID)
    page.open(fragment="view=cube")
    assert cube.value("time") == shown(values(page, "metrics")["Time"])
    page.click(line(page, "metrics", "Time") + " .twisty")
    assert values(page, "metrics")["Time"] == "0"
    page.click(line(page, "metrics", "Computation"))
    assert cube.value("comp") == shown(values(page, "calls")["Whole program"])

    assert cube.value("comp", "> main$") == shown(values(page, "calls")["main"])
    page.click(line(page, "calls", "main"))
    assert cube.value("comp", "> main$", rank=0, thread=0) == shown(lines(page, "system")["system-3"][1])
    page.click(line(page, "calls", "main") + " .twisty")
    assert cube.value("comp", "> main") == shown(values(page, "calls")["main"])
    assert "compute" not in values(page, "calls")

    threads = [value for name, value in lines(page, "system").values() if name.startswith("Thread")]
    assert [cube.value("comp", "> main", rank, thread) for rank in range(3) for thread in range(3)] == [
        shown(value) for value in threads]
    page.click(line(page, "system", "Rank 1") + " .twisty")
    assert cube.value("comp", "> main", rank=1) == shown(values(page, "system")["Rank 1"])

    page.click("#view-cube button[value=percent]")
    assert cube.value("comp") / cube.value("time") == shown(values(page, "metrics")["Computation"])
    assert cube.value("comp", "> main") / cube.value("comp") == shown(values(page, "calls")["main"])
    assert cube.value("comp", "> main", 1) / cube.value("comp", "> main") == shown(values(page, "system")["Rank 1"])


def test_every_metric_shows_its_own_value_when_expanded_and_zeros_are_hidden(page):
    cube = analysed(HYBRID)
    metrics = cube.data["metrics"]
    page.resize(1440, 40 * len(metrics))
    page.open(fragment=f"view=cube&metricInclusive=false&metricsOpen=0-{len(metrics)}")
    assert set(lines(page, "metrics")) == {f"metrics-{index}" for index, metric in enumerate(metrics)
                                           if cube.value(metric["id"])}
    page.click("#show-zeros")
    drawn = lines(page, "metrics")
    for index, metric in enumerate(metrics):
        children = sum(cube.value(child["id"]) for child in metrics if child["parent"] == metric["id"])
        assert cube.value(metric["id"]) - children == shown(drawn[f"metrics-{index}"][1]), metric["id"]


def test_search_flat_view_and_hottest(page):
    cube = analysed(HYBRID)
    page.open(fragment="view=cube&metric=comp")
    page.find("#pane-calls input").send_keys(" mpi_WAITALL", Keys.ENTER)
    assert list(values(page, "calls")) == ["hybrid", "main", "exchange", "MPI_Waitall"]
    assert selected(page, "calls") == "MPI_Waitall"
    page.click("#pane-calls .hottest")
    assert selected(page, "calls") == "relax"
    page.click("#pane-system .hottest")
    assert max(cube.value("comp", "relax$", rank, thread) for rank in range(3) for thread in range(3)) == shown(
        page.text("#pane-system [aria-selected=true] .value"))

    page.find("#pane-metrics input[type=search]").send_keys("visits", Keys.ENTER)
    page.click("#pane-calls button[value=flat]")
    regions = values(page, "calls")
    assert regions.pop("Whole program") == f"{cube.value('visits'):,}"
    assert regions == {name: str(cube.value("visits", f"(^|> ){re.escape(name)}$"))
                       for name in (region["name"] for region in cube.data["regions"])}


def test_the_flat_view_adds_up_a_regions_call_paths(page):
    report_of(regions=[{"name": "main"}, {"name": "solve"}, {"name": "MPI_Wait"}],
              callpaths=[{"parent": parent, "region": region}
                         for parent, region in [(None, 0), (0, 2), (0, 1), (2, 2)]],
              severity=[{"metric": "time", "callpath": callpath, "locations": [0], "values": [2 ** callpath]}
                        for callpath in range(4)])
    page.open(fragment="view=cube&calls=flat")
    page.click(line(page, "calls", "MPI_Wait"))
    assert list(values(page, "calls").items()) == [("Whole program", "15.0 s"), ("MPI_Wait", "10.0 s"),
                                                   ("solve", "4.00 s"), ("main", "1.00 s")]
    assert values(page, "system")["Rank 0"] == "10.0 s"


def test_the_keyboard_moves_and_the_url_keeps_the_state(page):
    analysed(HYBRID)
    page.open(fragment="view=cube")
    page.find("#pane-metrics .tree").send_keys(Keys.RIGHT, Keys.DOWN, Keys.DOWN)
    assert selected(page, "metrics") == "Computation"
    assert page.text("#explanation .meaning").startswith("Time outside MPI")
    page.find("#pane-calls .tree").send_keys("h", Keys.LEFT, Keys.LEFT)
    assert selected(page, "calls").startswith("!$omp parallel") and "relax" not in values(page, "calls")
    page.find("#pane-system .tree").send_keys(Keys.END, Keys.UP)
    WebDriverWait(page.driver, 20, 0.05).until(lambda _: "location=7" in page.fragment())
    before = page.texts("#view-cube .line, [aria-selected=true]")
    page.open(fragment=page.fragment())
    assert page.texts("#view-cube .line, [aria-selected=true]") == before

    page.open(fragment="view=cube&metric=gone&callpath=999&location=-7&system=x&callsOpen=0-99999999999")
    assert [selected(page, pane) for pane in ("metrics", "calls", "system")] == ["Time", "Whole program", "Machine"]


def test_ten_thousand_locations_are_one_heat_map_and_few_lines(page):
    ranks = range(10_000)
    report_of(locations=[{"node": f"n{rank // 100}", "rank": rank, "thread": 0} for rank in ranks],
              severity=[{"metric": "time", "callpath": 0, "locations": list(ranks),
                         "values": [50 if rank == 7777 else 1 + rank / 1000 for rank in ranks]}])
    page.open(fragment="view=cube&systemOpen=0-10100")
    assert "on rank 7777" in page.text("#heat-map .statistics")
    page.point("#heat-map canvas", 0.6, 0.5).click().perform()
    rank = int(selected(page, "system").split()[1])
    assert 4500 < rank < 5500 and 1 + rank / 1000 == shown(values(page, "system")[f"Rank {rank}"])
    assert len(lines(page, "system")) < 50


def test_long_cxx_names_are_shortened_to_their_point(page):
    names = {"void ns::Grid<std::pair<int, double>, 3>::sweep<true>(int (*) [2], char const*) const": "sweep<…>",
             "(anonymous namespace)::Kernel::operator()(long) const": "operator()",
             "ns::operator<<(std::ostream&, ns::Cell const&)": "operator<<",
             "!$omp parallel @a(1).c:12": "!$omp parallel @a(1).c:12"}
    report_of(regions=[{"name": name} for name in names],
              callpaths=[{"parent": None, "region": region} for region in range(len(names))])
    page.open(fragment="view=cube&callpath=0")
    assert page.texts("#pane-calls .name")[1:] == list(names.values())
    assert page.texts("#pane-calls .scope") == ["ns::Grid<…>::", "Kernel::", "ns::"]
    assert page.text("#source .full-name") == next(iter(names))
