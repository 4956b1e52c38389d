"""patan --diff, in the terminal and as data."""
import csv
import json
import re
from pathlib import Path

import pytest

from commands import run
from cubes import build_trace
from small_cubes import late_sender, write_cube


def compare(*outputs, status=0):
    return run("patan", "--diff", "before.json", "after.json", *(f"--output={name}" for name in outputs), status=status)


def analyse(before, after):
    for name, script in (("before", before), ("after", after)):
        build_trace(script, name)
        run("patan", name, "-o", f"{name}.json")


def paired(before, after):
    """Each call path's computation in both runs."""
    write_cube("before.json", before)
    write_cube("after.json", after)
    compare("diff.csv")
    return {row["callpath"]: (float(row["before"]), float(row["after"]))
            for row in csv.DictReader(Path("diff.csv").read_text().splitlines()) if row["metric"] == "comp"}


def has_line(text, *cells):
    return re.search("^ *" + " +".join(map(re.escape, cells)) + "$", text, re.M)


def test_a_cure_shows_on_one_screen():
    analyse(late_sender(700), late_sender(0, line=40))
    text = compare().stdout
    assert has_line(text, "Run time", "1.00 s", "300 ms", "-700 ms", "-70.0%")
    assert has_line(text, "MPI, waiting for other ranks", "700 ms", "0 s", "-700 ms", "-100.0%")
    assert re.search(r"take less time.*\n(.*\n)?.*consume > MPI_Recv +702 ms +2.00 ms +-700 ms +-99.7%\n", text)
    assert re.search(r"Parallel efficiency +64\.\d% +99\.5% +\+34\.\d pt\n", text)
    assert "Gone: " in text and not re.search(r"New:|Stays:|Note:|\(new\)|\(gone\)|more time", text)
    assert len(text.splitlines()) <= 40 and max(map(len, text.splitlines())) <= 100
    assert "New: " in run("patan", "--diff", "after.json", "before.json").stdout


def test_a_finding_stays_though_its_lines_move():
    analyse(late_sender(700), late_sender(200, line=40))
    text = " ".join(compare("diff.json").stdout.split())
    assert "Stays: " in text and "It cost 35.0% of the time, and now 20.0%." in text and "Gone" not in text
    pair, = json.loads(Path("diff.json").read_text())["findings"]
    assert (pair["before"]["time"], pair["after"]["time"]) == (0.7, 0.2)


def test_a_run_equals_itself():
    analyse(late_sender(700), late_sender(700))
    text = compare().stdout
    assert has_line(text, "Run time", "1.00 s", "1.00 s", "0 s") and "No call path changed" in text


def test_calls_are_matched_by_name_below_a_renamed_program():
    assert paired({("app", "main", ("f", 10)): [1], ("app", "main", ("f", 20)): [2], ("app", "main", "old"): [4],
                   ("app", "main", "old", "f"): [5]},
                  {("tuned", "main", "new"): [16], ("tuned", "main", ("f", 31)): [8]}) == \
        {"tuned > main > f": (3, 8), "tuned > main > old": (4, 0), "tuned > main > old > f": (5, 0),
         "tuned > main > new": (0, 16)}


@pytest.mark.parametrize("program", ["app", "tuned"])
def test_a_function_without_a_symbol_is_matched_after_a_rebuild(program):
    assert paired({("app", "app+0x11b0", "f"): [1]}, {(program, f"{program}+0x12c0", "f"): [2]}) == \
        {f"{program} > {program}+0x12c0 > f": (1, 2)}


def test_unrelated_programs_are_not_matched():
    assert paired({("a", "f"): [1]}, {("b", "g"): [2]}) == {"a > f": (1, 0), "b > g": (0, 2)}
    assert "call paths that only one run has" in compare().stdout


@pytest.mark.parametrize("stem", ["!$omp parallel @a.c", "loop at solver.f90", "!$omp for @f"])
@pytest.mark.parametrize("before, after, expected", [
    ({12: 1}, {15: 2}, {15: (1, 2)}),
    ({9: 1, 20: 2}, {20: 4, 31: 8}, {20: (1, 4), 31: (2, 8)}),
    ({12: 1, 40: 2}, {12: 4, 30: 8, 40: 16}, {12: (1, 4), 30: (0, 8), 40: (2, 16)}),
    ({12: 1, 40: 2}, {12: 4, 30: 8, 50: 16}, {None: (3, 28)})])
def test_constructs_are_matched_though_they_move(stem, before, after, expected):
    def name(line):
        return stem + ("" if line is None else f"+{line:#x}" if stem.endswith("@f") else f":{line}")

    assert paired(*({("main", name(line), "f"): [time] for line, time in lines.items()} for lines in (before, after))) \
        == {f"main > {name(line)} > f": times for line, times in expected.items()}


def test_runs_of_different_sizes_are_compared_by_the_thread():
    paired({("main", "solve"): [8, 8], ("main", "read"): [1, 1]},
           {("main", "solve"): [4] * 4, ("main", "read"): [1] * 4})
    text = compare().stdout
    assert "(2 ranks)" in text and "(4 ranks)" in text and "differ in size" in text
    assert has_line(text, "Time of all threads together", "18.0 s", "20.0 s", "+2.00 s", "+11.1%")
    assert has_line(text, "Computation", "9.00 s", "5.00 s", "-4.00 s", "-44.4%")
    assert has_line(text, "main > solve", "8.00 s", "4.00 s", "-4.00 s", "-50.0%")
    assert "main > read" not in text and "indings" not in text


def test_a_metric_of_one_run_is_named_and_not_compared():
    cube = write_cube("before.json", {("main",): [1]})
    write_cube("after.json", {("main",): [1]},
               metrics=cube["metrics"] + [{"id": "PAPI_TOT_INS", "parent": None, "name": "I", "unit": "occ"}],
               severity=cube["severity"] + [{"metric": "PAPI_TOT_INS", "callpath": 0, "locations": [0], "values": [5]}])
    assert "Measured only after, and so not compared: PAPI_TOT_INS." in compare("diff.csv").stdout
    assert "PAPI" not in Path("diff.csv").read_text()


def test_names_stay_text():
    assert paired({("=1+1", "\x1b[2J"): [1]}, {("=1+1", "\x1b[2J"): [2]}) == {"'=1+1 > \x1b[2J": (1, 2)}
    assert has_line(compare().stdout, r"=1+1 > \x1b[2J", "1.00 s", "2.00 s", "+1.00 s", "+100.0%")


def test_an_output_neither_replaces_a_run_nor_has_a_format_for_one_run():
    paired({("main",): [1]}, {("main",): [2]})
    kept = Path("after.json").read_bytes()
    assert "would replace ./after.json" in compare("./after.json", status=1).stderr
    assert Path("after.json").read_bytes() == kept
    for name in ("diff.cubex", "diff.perfetto.json"):
        assert ".html, .csv or .json" in compare(name, status=2).stderr
