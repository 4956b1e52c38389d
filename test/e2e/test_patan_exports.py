"""The files for other tools: .csv and .cubex."""
import csv
import re
import struct
import sys
import tarfile
from collections import Counter
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import pytest

from commands import SOURCE, run
from cubes import Cube, build_trace
from small_cubes import MARKUP, TRACE, write_cube


@pytest.fixture
def cube():
    build_trace(TRACE)
    return Cube("trace.otf2", "-o", "cube.csv", "-o", "cube.cubex")


def cells(cube):
    return {(row["metric"], cube.paths[row["callpath"]], *map(cube.data["locations"][location].get, ("node", "rank"))):
            value for row in cube.data["severity"] for location, value in zip(row["locations"], row["values"])}


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, strict=True))


def read_cubex(path):
    """The definitions, and the values that are not zero. Rows are numbered depth first, and columns by Id."""
    with tarfile.open(path) as archive:
        files = {member.name: archive.extractfile(member).read() for member in archive}
    anchor = ElementTree.fromstring(files["anchor.xml"])
    regions = {region.get("id"): region.findtext("name") for region in anchor.iter("region")}
    locations = {int(location.get("Id")): (node.findtext("name"), int(process.findtext("rank")))
                 for node in anchor.iter("systemtreenode") for process in node.findall("locationgroup")
                 for location in process.findall("location")}

    def paths_below(parent, prefix):
        for node in parent.findall("cnode"):
            yield prefix + regions[node.get("calleeId")]
            yield from paths_below(node, prefix + regions[node.get("calleeId")] + " > ")

    paths, values = list(paths_below(anchor.find("program"), "")), {}
    for metric in anchor.iter("metric"):
        assert metric.get("type") == "EXCLUSIVE"
        if index := files.get(f"{metric.get('id')}.index"):
            *header, count = struct.unpack_from("=11sIHBI", index)
            rows = struct.unpack(f"={count}I", index[22:])
            assert header == [b"CUBEX.INDEX", 1, 0, 1] and list(rows) == sorted(rows)
            code = {"DOUBLE": "d", "UINT64": "Q"}[metric.findtext("dtype")]
            mark, *data = struct.unpack(f"=10s{count * len(locations)}{code}", files[f"{metric.get('id')}.data"])
            assert mark == b"CUBEX.DATA"
            values |= {(metric.findtext("uniq_name"), paths[rows[i // len(locations)]], *locations[i % len(locations)]):
                       value for i, value in enumerate(data) if value}
    return anchor, values


def test_the_table_has_every_value_of_the_cube(cube):
    rows = read_csv("cube.csv")
    assert {(row["metric"], row["callpath"], row["node"], int(row["rank"])): float(row["value"])
            for row in rows} == cells(cube)
    assert len(rows) == len(cells(cube))
    wait, = (row for row in rows if row["metric"] == "mpi_latesender")
    assert [wait[key] for key in ("root_metric", "unit", "region", "thread", "value")] == \
        ["time", "s", "MPI_Recv", "0", "0.35"]


def test_own_values_count_everything_once(cube):
    own, whole = Counter(), Counter()
    for row in read_csv("cube.csv"):
        own[row["root_metric"], row["callpath_id"], row["rank"]] += Decimal(row["own_value"])
        if row["metric"] == row["root_metric"]:
            whole[row["metric"], row["callpath_id"], row["rank"]] = Decimal(row["value"])
        if (row["metric"], row["region"]) == ("mpi_point2point", "MPI_Recv"):
            assert (row["value"], row["own_value"]) == ("0.37", "0.02")
    assert own == whole and whole


def test_names_stay_text_in_the_table():
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "'quoted"]
    plain = ['f(a, "b")', "two\nlines", "größe", MARKUP]
    write_cube("cube.json", {((name, 7),): [1] for name in formulas + plain})
    run("patan", "cube.json", "-o", "cube.csv")
    rows = [row for row in read_csv("cube.csv") if row["metric"] == "time"]
    assert [row["region"] for row in rows] == [row["callpath"] for row in rows] == \
        ["'" + name for name in formulas] + plain
    assert {(row["file"], row["line"]) for row in rows} == {("a.c", "7")}
    assert Path("cube.csv").read_bytes().endswith(b",1,1\r\n")


def test_the_manuals_pandas_example_works(cube):
    example = re.search(r"```python\n(.*?)```", (SOURCE / "docs/reference/other-tools.md").read_text(), re.S)[1]
    assert len(example.splitlines()) == 5
    assert re.search(r"main > late > MPI_Recv +0\.35\n", run(sys.executable, "-c", example).stdout)


def test_the_cubex_has_every_value_and_the_same_trees(cube):
    anchor, values = read_cubex("cube.cubex")
    assert values == {(metric, f"(all call paths) > {path}", *location): value
                      for (metric, path, *location), value in cells(cube).items()}
    assert {child.findtext("uniq_name"): parent.findtext("uniq_name") for parent in anchor.iter()
            for child in parent.findall("metric")} == \
        {metric["id"]: metric["parent"] for metric in cube.data["metrics"]}
    for tag, key in (("metric", "id"), ("cnode", "id"), ("locationgroup", "Id"), ("location", "Id")):
        numbers = [int(element.get(key)) for element in anchor.iter(tag)]
        assert numbers == list(range(len(numbers)))
    assert len(list(anchor.iter("systemtreenode"))) == 3


def test_a_cube_gives_the_files_that_its_trace_gives(cube):
    run("patan", "cube.json", "-o", "again.csv", "-o", "again.cubex")
    for ending in ("csv", "cubex"):
        assert Path(f"again.{ending}").read_bytes() == Path(f"cube.{ending}").read_bytes()


def test_names_stay_text_in_the_cubex():
    names = {MARKUP: MARKUP, "größe \"'": "größe \"'", "a\x01\r\n": r"a\x01\x0d\x0a", "\uffff": r"\uffff"}
    write_cube("cube.json", {("main", (name, 7)): [2] for name in names})
    run("patan", "cube.json", "-o", "cube.cubex")
    anchor, values = read_cubex("cube.cubex")
    assert [path for metric, path, *_ in values if metric == "time"] == [f"main > {name}" for name in names.values()]
    assert (anchor.find(".//cnode/cnode").get("mod"), anchor.find(".//cnode/cnode").get("line")) == ("a.c", "7")
    # Cube's own parser knows neither of these.
    assert not re.search(rb"&#|<(?!attr)[^<>]*/>", tarfile.open("cube.cubex").extractfile("anchor.xml").read())
