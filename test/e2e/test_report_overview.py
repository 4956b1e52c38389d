"""The report's first page."""
import shlex

from browser import shown
from commands import SOURCE
from cubes import Cube, build_trace
from reports import HYBRID, analysed, report_of, selected


def test_the_overview_shows_the_cubes_diagnosis_and_a_finding_leads_on(page):
    cube = analysed(HYBRID)
    data, finding = cube.data, cube.data["findings"][0]
    page.open()
    assert [data["efficiency"][factor] for factor in ("parallel", "load_balance", "communication")] == [
        shown(text) for text in page.texts("#efficiency b")]
    assert [part["time"] for part in data["breakdown"]] == [shown(text) for text in page.texts("#breakdown .muted")]
    assert page.texts(".finding p") == [each["text"].replace("`", "") for each in data["findings"]]
    assert page.text(".finding .advice") == finding["advice"]
    assert [finding["share"], finding["gain"]] == [shown(text) for text in page.texts(".finding .cost b")[:2]]
    assert data["parallel_regions"][0]["imbalance"] == shown(page.texts(".wide td")[4])
    assert page.texts("#warnings, #post-mortem") == []

    page.point(".finding", 0.01, 0.9).click().perform()
    assert (selected(page, "metrics"), selected(page, "calls")) == ("Delay costs", "relax")
    assert finding["time"] == shown(page.text("#pane-calls [aria-selected=true] .value"))
    page.back()
    page.click(".finding button[value=time]")
    assert page.find("#view-time").is_displayed() and "metric=delay" in page.fragment()


def test_a_run_that_was_cut_off_shows_its_warning_and_its_deadlock(page):
    build_trace("""rank 0; 0-1 main@1>MPI_Init; 5-5 main@10>MPI_Recv pending from=1 tag=7, unfinished
                   rank 1; 0-1 main@1>MPI_Init; 6-6 main@20>MPI_Recv pending from=0 tag=-1, unfinished""")
    cube = analysed()
    page.open()
    assert cube.warnings and page.texts("#warnings li") == [warning.replace("`", "") for warning in cube.warnings]
    assert page.text(".deadlock").startswith("Deadlock: rank 0 → rank 1 → rank 0.")
    assert page.texts("#post-mortem td") == [
        "rank 0", "In a call", "main › MPI_Recv (app.c:10)", "To receive from rank 1, tag 7, on MPI_COMM_WORLD",
        "rank 1", "In a call", "main › MPI_Recv (app.c:20)", "To receive from rank 0, any tag, on MPI_COMM_WORLD"]


def predicted_duration(command):
    program, trace, *options = shlex.split(command)
    assert (program, trace) == ("patan", "TRACE")
    return Cube("trace.otf2", *options).data["working_phase"]["duration"]


def test_the_plan_the_bounds_and_a_predicted_run_are_shown(page):
    build_trace("""clock 1000
        rank 0; 0-100 main { 0-90 solve; 90-100 it's; 100-100 MPI_Allreduce allreduce }
        rank 1; 0-100 main { 0-10 solve; 10-12 it's; 12-100 MPI_Allreduce allreduce }""")
    analysed()
    page.open()
    assert page.texts("#plan b") == ["100 ms", "60.0 ms", "56.0 ms"]
    assert page.texts("#plan .muted") == ["", "1.67 times as fast", "1.79 times as fast"]
    assert page.texts(".predicted") == [
        "60.0 ms instead of 100 ms, 1.67 times as fast", "96.0 ms instead of 100 ms, 1.04 times as fast"]
    assert [predicted_duration(command) for command in page.texts(".finding dd code, #plan code")] == [.06, .096, .056]
    assert page.texts("#what-if, #predicted") == []
    analysed("trace.otf2", "--what-if", "balance=solve")
    page.open()
    assert "as it would be with balance=solve. It would take 40.0 ms less" in page.text("#what-if")
    assert page.text("#predicted") == "Predicted run"
    assert page.text(".predicted").startswith("56.0 ms instead of 60.0 ms")
    assert predicted_duration(page.text(".finding dd code")) == .056
    report_of(findings=[{"kind": "symptom", "remedy": "overlap", "metric": "time", "callpath": 0, "time": 1,
                         "share": 0.5, "gain": 1, "ranks": [0], "text": "Slow.", "advice": "Hurry."}])
    page.open()
    assert "to gain at most" in page.text(".finding .cost") and not page.texts(".predicted")


def test_corrected_clocks_are_reported(page):
    clocks = analysed(SOURCE / "test/oracle/skewed").data["clocks"]
    page.open()
    assert f"{clocks['violations']:,} effects came before a cause" in page.text(".narrow")


def test_trends_and_ratios_are_shown(page):
    finding = {"kind": "symptom", "metric": "time", "callpath": 0, "time": 1, "share": 0.5, "gain": 1, "ranks": [0],
               "text": "Slow.", "advice": "Hurry."}
    report_of(findings=[{**finding, "trend": {"kind": kind, "from": 0.25, "until": 1}}
                        for kind in ("phase", "growing")],
              ratios=[{"id": "ipc", "name": "IPC", "numerator": "time", "denominator": "time", "value": 1.234}])
    page.open()
    assert page.texts(".finding .trend") == ["From 250 ms to 1.00 s", "Keeps growing"]
    assert page.texts(".narrow td")[-2:] == ["IPC", "1.23"]


def test_what_was_run_and_the_memory_are_shown_as_text(page):
    markup = "<img src=x onerror=alert(1)> `a`"
    finding = {"kind": "symptom", "remedy": "memory", "memory": "growth", "metric": "time", "callpath": 0, "time": 0,
               "share": 0, "gain": 0, "ranks": [1], "text": markup, "advice": "Free it."}
    messages = {"matched": 0, "unmatched_sends": 0, "unmatched_receives": 0}
    report_of(run={"duration": 2, "events": 9, "messages": messages, "command": markup,
                   "date": "2024-05-17T09:30:00Z", "hosts": ["n01", "n02"],
                   "settings": [{"text": "OMP_PLACES=cores", "ranks": [1]}]},
              processes=[{"rank": rank, "peak_memory": peak, "memory_course": {"interval": 1, "bytes": [1, peak]}}
                         for rank, peak in enumerate([10**8, 2 * 10**9])],
              findings=[finding])
    page.open()
    assert page.texts("#what-was-run dd") == [
        markup, "2024-05-17 09:30:00 UTC", "n01, n02", "OMP_PLACES=cores (rank 1)"]
    assert page.texts("#memory td") == ["Rank 1", "2.00 GB", "Rank 0", "100 MB"]
    assert len(page.texts("#memory polyline")) == 2
    assert page.texts("#memory .bytes") == ["0", "500 MB", "1.00 GB", "1.50 GB", "2.00 GB"]
    page.point("#memory .chart", 0.75).perform()
    assert page.texts("#tooltip div") == ["At 1.50 s", "Rank 1: 2.00 GB", "Rank 0: 100 MB"]
    assert page.texts(".finding p, .finding .cost") == [markup, "No time to gain"]


def test_memory_is_added_up_on_the_fullest_node(page):
    report_of(locations=[{"node": node, "rank": rank, "thread": 0} for rank, node in enumerate("abab")],
              processes=[{"rank": rank, "peak_memory": peak * 10**9} for rank, peak in enumerate([5, 4, 1, 3])])
    assert "The peaks of the 2 ranks on b add up to 7.00 GB, the most" in page.open().text("#memory .note")


def test_a_loop_is_called_a_loop_and_its_place_is_given_once(page):
    names = ["ns::force(int)", "loop at ns::force(int)+0xc0", "loop at ns::force(int)+0x11d"]
    finding = {"kind": "cause", "metric": "time", "callpath": 2, "time": 1, "share": 0.5, "gain": 1, "ranks": [0],
               "text": "Slow.", "advice": "Hurry."}
    report_of(regions=[{"name": name} for name in names],
              callpaths=[{"parent": parent, "region": region} for region, parent in enumerate([None, 0, 1])],
              hotspots=[{"callpath": 0, "time": 1, "samples": 99, "loop": {"callpath": 1}}],
              findings=[finding])
    page.open()
    assert page.texts(".finding dd")[1] == "ns::force › loop at +0xc0 › loop at +0x11d"
    assert page.text(".wide td") == "ns::force mostly the loop at +0xc0"
    report_of(regions=[{"name": "loop at a.c:7"}], callpaths=[{"parent": None, "region": 0, "file": "a.c", "line": 7}],
              findings=[{**finding, "callpath": 0}])
    assert page.open().texts(".finding dd")[1] == "loop at a.c:7"


def test_the_figures_of_a_run_that_hung_say_how_little_they_cover(page):
    messages = {"matched": 0, "unmatched_sends": 0, "unmatched_receives": 0}
    report_of(run={"duration": 0.2, "events": 9, "messages": messages},
              post_mortem={"duration": 3.2, "places": [], "absences": [], "deadlocks": []},
              working_phase={"from": 0, "until": 0.2, "time": 0.2},
              breakdown=[{"name": "Computation", "metric": "time", "time": 0.2}])
    assert "those of the first 200 ms: no call returned in the last 3.00 s" in page.open().text("#breakdown + .note")
    assert "Over the first 200 ms, with" in page.text(".wide")
    assert "Over the first 200 ms and all locations" in page.open(fragment="view=cube").text("#pane-metrics")


def test_the_figures_of_a_stretch_are_not_said_to_be_the_whole_runs(page):
    build_trace("clock 1000; rank 0; 0-100 main")
    analysed("trace.otf2", "--during", "20-50ms")
    assert "Over 20.0 ms to 50.0 ms, with" in page.open().text(".wide")
    assert "Over 20.0 ms to 50.0 ms and all locations" in page.open(fragment="view=cube").text("#pane-metrics")


def test_the_header_shows_a_fact_whole_or_not_at_all(page):
    analysed(HYBRID, "--what-if", "network=ideal")
    page.resize(1024, 700)
    box, *facts = (node.rect for node in page.open().find_all("header .run, header .run span"))
    seen = [fact for fact in facts if fact["y"] < box["y"] + box["height"] - 1]
    assert 0 < len(seen) < len(facts)
    assert all(fact["x"] + fact["width"] <= box["x"] + box["width"] + 1 for fact in seen)
