"""What a link opens is what it said; and Back, the focus and the marked text around it."""
import shutil
from pathlib import Path

import pytest
from selenium.webdriver import ActionChains, Keys

from browser import shown
from commands import SOURCE, run
from cubes import build_trace
from generated import PATTERNS, generate_trace
from reports import HYBRID, analysed, line, report_of, selected, values

ORACLES = ("hybrid", "collectives", "openmp", "p2p", "pipeline", "rma", "unwound")


def follow_all(page, selector):
    """Follow each link, and return the selected call path's value, the machine's, and the notice above them."""
    return page.run("""return [...document.querySelectorAll(arguments[0])].map(link => {
        link.click();
        const text = place => document.querySelector(place)?.textContent ?? '';
        const opened = [text('#pane-calls [aria-selected=true] .value'),
            text('#pane-system .caption').split(' of ')[0], text('#figure')];
        document.querySelector('#tab-overview').click();
        return opened;
    })""", selector)


def press(page, *keys):
    ActionChains(page.driver, duration=0).send_keys(*keys).perform()


def selected_value(page, pane="calls"):
    return page.text(f"#pane-{pane} [aria-selected=true] .value")


@pytest.mark.parametrize("name", [*ORACLES, *PATTERNS])
def test_every_finding_and_row_opens_on_its_own_figure(page, name):
    if name in ORACLES:
        data = analysed(SOURCE / "test/oracle" / name).data
    else:
        generate_trace(name, "--ranks", 16, "--events", 40000)
        data = analysed().data
    page.open()
    page.run("""[...document.querySelectorAll('.card h2')].find(title => /^Hottest/.test(title.textContent))
                    .parentElement.id = 'hot'""")
    hot_times = [text.lstrip("~") for text in page.texts("#hot td:nth-child(2)")]
    for links, times in [(".finding button[value=cube]", [finding["time"] for finding in data["findings"]]),
                         ("#breakdown .part", [part["time"] for part in data["breakdown"]])]:
        for time, (in_calls, in_system, notice) in zip(times, follow_all(page, links), strict=True):
            assert time == shown(in_calls) and time == shown(in_system), (links, notice)
            assert "worked out" not in notice
    for index, region in enumerate(data["parallel_regions"][:8]):
        page.run("[...document.querySelectorAll('h2')].find(title => title.textContent === 'Parallel regions')"
                 ".parentElement.id = 'teams'")
        assert region["work"] == shown(follow_all(page, f"#teams tr:nth-child({index + 1}) .link")[0][0])
    opened = follow_all(page, "#hot td:first-child .link:not(.note *)")
    assert hot_times and [[time, time] for time in hot_times] == [each[:2] for each in opened]


def sampled_report(**fields):
    """`solve` has no time but in its loop and in an inlined function, and is called from two places."""
    tree = [(None, 0, 0), (0, 1, 0), (1, 2, 8), (2, 3, 4), (0, 4, 16), (4, 1, 0), (5, 2, 2)]
    report_of(metrics=[{"id": "time", "parent": None, "name": "Time", "unit": "s"},
                       {"id": "comp", "parent": "time", "name": "Computation", "unit": "s"},
                       {"id": "mpi", "parent": "time", "name": "MPI", "unit": "s"}],
              regions=[{"name": "main"}, {"name": "solve", "file": "solver.c", "line": 7},
                       {"name": "loop at solve+0x10", "kind": "loop"}, {"name": "dot", "kind": "inlined"},
                       {"name": "setup"}],
              callpaths=[{"parent": parent, "region": region, "file": "app.c", "line": 10 + index}
                         for index, (parent, region, _) in enumerate(tree)],
              severity=[{"metric": metric, "callpath": index, "locations": [0], "values": [time]}
                        for metric in ("time", "comp") for index, (_, _, time) in enumerate(tree) if time],
              working_phase={"from": 0, "until": 30, "time": 30},
              hotspots=[{"callpath": 1, "callpaths": [1, 2, 3, 5, 6], "time": 14, "samples": 99}], **fields)


def finding(time, **fields):
    return {"kind": "symptom", "metric": "comp", "callpath": 1, "time": time, "share": 0.5, "gain": 1, "ranks": [0],
            "text": "Slow.", "advice": "Hurry.", **fields}


def test_a_finding_opens_with_its_callees_and_says_when_no_sum_gives_it(page):
    sampled_report(findings=[finding(12), finding(14, callpaths=[1, 2, 3, 5, 6]),
                             finding(3, callpath=4, callpaths=[4]), finding(20, callpath=4, callpaths=[4])])
    page.open()
    assert follow_all(page, ".finding button[value=cube]") == [
        ["12.0 s", "12.0 s", ""],
        ["14.0 s", "14.0 s",
         "Finding 2: 14.0 s. Only the patterns and call paths that count for it are shown.Show all"],
        ["16.0 s", "16.0 s", "Finding 3: 3.00 s. It is worked out from the 16.0 s that are shown. Show all"],
        ["16.0 s", "16.0 s",
         "Finding 4: 20.0 s. The call paths that are known to count for it have 16.0 s of that.Show all"]]
    page.click(".finding:nth-child(2) button[value=cube]")
    assert selected_value(page.open(fragment=page.fragment())) == "14.0 s"
    page.click("#figure button")
    assert selected_value(page) == "30.0 s" and page.texts("#figure") == []


def test_a_file_and_a_data_object_say_what_else_their_call_path_has(page):
    build_trace("""clock 1000
        rank 0; 0-100 main { 0-10 posix_read read file=/a bytes=9; 10-40 posix_read read file=/b bytes=9
            40-100 main>f { 50 sample main>f access=1 address=64 data=u; 70 sample main>f access=1 address=8 data=v } }
        """)
    analysed()
    (in_calls, _, notice), = follow_all(page.open(fragment="view=files"), "#view-files .details .link")
    assert in_calls == "40.0 ms" and notice.startswith("The file’s time here: 30.0 ms. It is worked out from the 40.0")
    stated = page.open(fragment="view=data").text("#view-data .details td:nth-child(3)")
    (in_calls, _, notice), = follow_all(page, "#view-data .details .link.note")
    assert notice.startswith(f"The object’s time here: {stated}. It is worked out from the {in_calls}")


def test_an_annotated_region_opens_on_all_its_call_paths(page):
    build_trace("clock 1000\n" + "\n".join(
        f"rank {rank}; 0-10 main>setup>#solve; 10-{40 + rank} main>step>#solve" for rank in range(2)))
    analysed()
    (in_calls, _, notice), = [opened for opened in follow_all(page.open(), "td .link[title='#solve']")
                              if "Own time" not in opened[2]]
    assert in_calls == "81.0 ms" and notice.startswith("The region’s duration: 41.0 ms. It is worked out from the 81.0")


def test_a_search_and_the_flat_list_give_a_function_its_loops(page):
    sampled_report()
    page.open(fragment="view=cube&metric=comp").find("#pane-calls input").send_keys("solve", Keys.ENTER)
    assert (selected(page, "calls"), selected_value(page), values(page, "system")["Rank 0"]) == (
        "solve", "2.00 s", "2.00 s")
    page.open(fragment="view=cube&metric=comp&calls=flat")
    assert values(page, "calls") == {"Whole program": "30.0 s", "setup": "16.0 s", "solve": "14.0 s", "main": "0"}
    for place in ("app.c:15", "solver.c:7"):
        page.open(fragment=f"view=cube&calls=flat&callsSearch={place}").find("#pane-calls input").send_keys(Keys.ENTER)
        assert (selected(page, "calls"), values(page, "system")["Rank 0"]) == ("solve", "14.0 s")


def test_a_metric_without_a_value_gets_a_sentence(page):
    sampled_report()
    for state, pane, sentence in [("metric=mpi", "calls", "There is no MPI in this run."),
                                  ("metricInclusive=false", "calls", "All of Time is in the patterns below it."),
                                  ("metric=comp&callpath=1&callpathInclusive=false", "system",
                                   "There is no Computation in solve itself.")]:
        assert page.open(fragment=f"view=cube&{state}").text(f"#pane-{pane} > .note").startswith(sentence)
    assert page.open(fragment="view=cube&metric=comp").texts(".pane > .note") == [""] * 3


@pytest.fixture(scope="module")
def hybrid_report(tmp_path_factory):
    path = tmp_path_factory.mktemp("links") / "hybrid.html"
    run("patan", HYBRID, "-o", path)
    return path


def test_a_search_among_the_patterns_opens_on_all_that_it_found(page, hybrid_report):
    whole = selected_value(page.open(hybrid_report, "view=cube&metric=omp_barrier"), "metrics")
    page.open(hybrid_report, "view=cube").find("#pane-metrics input[type=search]").send_keys("barrier", Keys.ENTER)
    assert selected_value(page, "metrics") == selected_value(page) == whole != "0"


def test_back_undoes_a_selection_or_a_run_of_keys_and_keeps_the_theme(page, hybrid_report):
    page.open(hybrid_report, "theme=light").click("#tab-cube")
    page.click(line(page, "calls", "main"))
    page.click(line(page, "system", "Rank 1"))
    press(page, Keys.DOWN, Keys.DOWN, Keys.DOWN)
    page.click("#theme")
    for expected in (["main", "Rank 1"], ["main", "Machine"], ["Whole program", "Machine"]):
        page.back()
        assert [selected(page, "calls"), selected(page, "system")] == expected
        assert page.find("#view-cube").is_displayed()
    page.back()
    assert page.find("#view-overview").is_displayed() and "theme=dark" in page.fragment()
    assert page.run("return document.documentElement.dataset.theme") == "dark"


def test_links_work_while_text_is_marked_and_hand_over_the_keys(page, hybrid_report):
    page.open(hybrid_report).run("getSelection().selectAllChildren(document.querySelector('.finding p'))")
    page.click(".finding button[value=cube]")
    assert selected(page, "calls") == "relax"
    press(page, Keys.HOME)
    assert selected(page, "calls") != "relax"
    page.click("#tab-overview")
    page.click(".finding button[value=timeline]")
    span = page.find("#view-timeline .filters input").get_property("value")
    press(page, "+")
    assert page.find("#view-timeline .filters input").get_property("value") != span


def test_go_to_is_stepped_through_by_keyboard(page, hybrid_report):
    places = page.open(hybrid_report, "view=timeline").find("#places")
    places.send_keys(*[Keys.DOWN] * len(page.texts("#places option")))
    assert page.text("#timeline-finding").startswith("Finding 1")


def test_the_slowest_node_is_named_and_nodes_have_subtotals(page):
    """The node with the most ranks has the largest sum, and the one with the slowest rank is another yet."""
    nodes, times = ["n1", "n1", "n1", "n2", "n2", "n3"], [3, 3, 3, 1, 6, 4]
    report_of(metrics=[{"id": "comp", "parent": None, "name": "Computation", "unit": "s"}],
              locations=[{"node": node, "rank": rank, "thread": 0} for rank, node in enumerate(nodes)],
              severity=[{"metric": "comp", "callpath": 0, "locations": list(range(6)), "values": times}],
              efficiency={"parallel": 0.5, "load_balance": 0.5, "communication": 1})
    assert page.open().text("#slowest-node").endswith(
        "n3: its ranks compute for 4.00 s on average, 1.20 × the mean of all.")
    page.click("#slowest-node .link")
    assert selected(page, "system") == page.text("#top-node .link") == "n3"
    assert [values(page, "system")[name] for name in ("Machine", "n1", "n2")] == ["20.0 s", "9.00 s", "7.00 s"]

    Path("given.json").write_text(Path("given.json").read_text().replace(str(times), str([3] * 5 + [3.001])))
    run("patan", "given.json", "-o", "report.html")
    assert page.open().text("#slowest-node").startswith("No node")
    page.click("#tab-cube")
    assert page.texts("#heat-map .link") == []


def test_long_names_keep_what_differs_and_wrap_between_words(page):
    start = "compute_the_pairwise_forces_between_all_neighbouring_atoms_of_this_and_the_next_domain_"
    names = [start + "north", start + "south"]
    report_of(regions=[{"name": name} for name in names],
              callpaths=[{"parent": None, "region": region} for region in (0, 1)],
              severity=[{"metric": "time", "callpath": each, "locations": [0], "values": [1]} for each in (0, 1)])
    shutil.copy("given.json", "other.json")
    run("patan", "--diff", "given.json", "other.json", "-o", "diff.html")
    letters = """const texts = document.createTreeWalker(document.querySelector(arguments[0]), NodeFilter.SHOW_TEXT);
        const range = new Range(), letters = [];
        while (texts.nextNode()) {
            for (const [i, letter] of [...texts.currentNode.data].entries()) {
                range.setStart(texts.currentNode, i);
                range.setEnd(texts.currentNode, i + 1);
                const {x, y, width, height} = range.getBoundingClientRect();
                letters.push([letter, y, document.elementFromPoint(x + width / 2, y + height / 2) ===
                    texts.currentNode.parentElement]);
            }
        }
        return letters;"""
    page.resize(1024, 900)
    for file, state, place in [("report.html", "view=cube", "#calls-1 .name"), ("diff.html", "", "#diff-tree .name")]:
        visible = "".join(letter for letter, _, is_seen in page.open(file, state).run(letters, place) if is_seen)
        assert visible.startswith("compute") and visible.endswith(("north", "south")) and visible not in names
    page.open().run("document.querySelector('#view-overview td .link').style.width = '200px'")
    drawn = page.run(letters, "#view-overview td .link")
    assert {letter for (letter, y, _), (_, below, _) in zip(drawn, drawn[1:]) if below > y} == {"_"}


def test_a_finding_that_is_gone_opens_on_its_metric_in_a_comparison(page):
    for name, (first, second) in {"before": (90, 10), "after": (55, 55)}.items():
        end = max(first, second)
        build_trace(f"""clock 1000
            rank 0; 0-{end} main {{ 0-{first} solve; {first}-{end} MPI_Allreduce allreduce }}
            rank 1; 0-{end} main {{ 0-{second} solve; {second}-{end} MPI_Allreduce allreduce }}""", name)
    run("patan", "--diff", "before", "after", "-o", "report.html")
    page.open().click("#diff-findings .gone + div .link")
    assert page.texts("#diff-tree .selected .number") == ["80.0 ms", "0", "−80.0 ms", "−100.0%"]
    page.back()
    assert page.texts("#diff-tree .selected") == [] and page.find("#diff-metric").get_property("value") == "time"


def test_a_transfer_that_is_gone_opens_without_the_waiting_that_has_grown(page):
    metrics = [{"id": "time", "parent": None, "name": "Time", "unit": "s"},
               {"id": "mpi_point2point", "parent": "time", "name": "Point-to-point", "unit": "s"},
               {"id": "mpi_latesender", "parent": "mpi_point2point", "name": "Late sender", "unit": "s"}]
    transfer = finding(4, kind="transfer", metric="mpi_point2point", callpath=0)
    for name, times, findings in [("before.json", (5, 5, 1), [transfer]), ("after.json", (7, 7, 6), [])]:
        report_of(metrics=metrics, findings=findings,
                  severity=[{"metric": metric["id"], "callpath": 0, "locations": [0], "values": [time]}
                            for metric, time in zip(metrics, times)])
        shutil.copy("given.json", name)
    run("patan", "--diff", "before.json", "after.json", "-o", "report.html")
    page.open().click("#diff-findings .link")
    assert page.texts("#diff-tree .selected .number") == ["4.00 s", "1.00 s", "−3.00 s", "−75.0%"]
