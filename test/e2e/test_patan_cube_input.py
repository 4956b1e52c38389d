"""A cube.json as patan's input: as written, as other programs rewrite it, and damaged."""
import gzip
import json
import re
from pathlib import Path

import pytest

from commands import run
from cubes import Cube, build_trace
from generated import generate_trace
from small_cubes import late_sender, write_cube


@pytest.fixture
def cube():
    build_trace(late_sender(700))
    return Cube("trace.otf2", "--slices", "4").data


def rewritten(content):
    Path("in put.json").write_bytes(content)
    run("patan", "in put.json", "-o", "out.json")
    return Path("out.json").read_bytes()


def refusal(content):
    Path("bad.json").write_bytes(content)
    result = run("patan", "bad.json", "-o", "never.json", status=1)
    assert re.fullmatch(r"patan: bad.json [^\n]+; [^\n]+\n", result.stderr)
    assert not Path("never.json").exists()
    return result.stderr


def reversed_keys(value):
    if isinstance(value, dict):
        return {key: reversed_keys(value[key]) for key in reversed(value)}
    return [reversed_keys(item) for item in value] if isinstance(value, list) else value


def test_a_cube_comes_back_byte_for_byte_however_it_was_saved(cube):
    original = Path("cube.json").read_bytes()
    assert cube["findings"] and cube["slices"]["by_callpath"]
    for saved in (original, b"\xef\xbb\xbf" + original.replace(b"\n", b"\r\n"), original.decode().encode("utf-16"),
                  json.dumps(cube, indent="\t").encode(), json.dumps(cube, separators=(",", ":")).encode()):
        assert rewritten(saved) == original


def test_a_compressed_cube_holds_the_same_bytes():
    generate_trace("halo", "--ranks", 8)
    run("patan", "trace.otf2", "-o", "cube.json", "-o", "cube.json.gz", "-o", "run.perfetto.json.gz")
    original, compressed = Path("cube.json").read_bytes(), Path("cube.json.gz").read_bytes()
    assert gzip.decompress(compressed) == original and len(compressed) < len(original) / 2
    assert json.loads(gzip.decompress(Path("run.perfetto.json.gz").read_bytes()))["traceEvents"]
    run("patan", "cube.json.gz", "-o", "out.json")
    assert Path("out.json").read_bytes() == original
    for damaged in (compressed[:-4], compressed[:-8] + bytes(8)):
        Path("bad.json.gz").write_bytes(damaged)
        assert "cut short or damaged" in run("patan", "bad.json.gz", status=1).stderr


def test_keys_rows_and_locations_may_come_in_any_order(cube):
    shuffled = reversed_keys(cube)
    for rows in (shuffled["severity"], shuffled["slices"]["by_callpath"], shuffled["slices"]["by_location"]):
        rows.reverse()
    for row in shuffled["severity"]:
        row.update(locations=row["locations"][::-1], values=row["values"][::-1], later=["]", {"x": "\\"}])
    assert json.loads(rewritten(json.dumps(shuffled).encode())) == cube


@pytest.mark.parametrize("given, kept", [("8640000000.000000001", "8640000000.000000001"), ("1e-09", "0.000000001"),
                                         ("2.5E+3", "2500"), ("0.30000000000000004", "0.3"),
                                         ("0.2999999999999999888977697537484", "0.3"), ("0.0", None), ("-0", None)])
def test_times_are_exact_to_the_nanosecond(given, kept):
    text = json.dumps(write_cube("small.json", {("main",): [7, 123]})).replace("123", given)
    assert (f'"values": [7,{kept}]' if kept else '"values": [7]') in rewritten(text.encode()).decode()


DAMAGES = [
    ("version", 2, "use a newer patan"), ("version", "1", ".version"), ("format", "other", "is not a cube.json"),
    ("severity", ..., ".severity is missing"), ("severity", {}, "a list is missing"),
    ("severity.0.metric", "\x1b[2J", r'no metric "\x1b[2J"'), ("severity.0.callpath", 99, "no call path 99"),
    ("severity.0.callpath", 0.5, "has a fraction"), ("severity.0.values", ..., '"values" is missing'),
    ("severity.0.locations", [0, 2], "no location 2"), ("severity.0.locations", [1, 1], "location 1 is given twice"),
    ("severity.0.values", [1], '"values" has 1 items'), ("severity.0.values.0", -1, "negative"),
    ("severity.0.values.0", 1e10, "too large"), ("severity.0.values", [9e9, 9e9], "sum is too large"),
    ("severity.0.values.0", float("nan"), "a number is missing"), ("severity.1.callpath", 0, "at call path 0 twice"),
    ("callpaths.1.parent", 1, "callpaths[1]"), ("warnings", [3], ".warnings[0] is not of the type"),
    ("findings.0.callpath", 99, ".findings[0].callpath refers"), ("findings.0.callpath", -1, "less than 0"),
    ("findings.0.metric", "none", ".findings[0].metric refers"), ("findings.0.text", ..., ".text is missing"),
    ("findings.0.worst.location", 2, ".worst.location refers"), ("slices.group_size", 0, "group_size"),
    ("slices.group_size", 2, "not the first of a group"), ("slices.bounds.1", 5, "bounds[2] is earlier"),
    ("slices.by_location.0.values", [1], "there are 4 slices"), ("slices.by_location.1.location", 0, "twice")]


def test_damage_is_named(cube):
    for place, value, cause in DAMAGES:
        owner = damaged = json.loads(json.dumps(cube))
        *steps, last = (int(step) if step.isdigit() else step for step in place.split("."))
        for step in steps:
            owner = owner[step]
        owner[last] = value
        if value is ...:
            del owner[last]
        assert cause in refusal(json.dumps(damaged).encode()), place


def test_text_that_is_no_whole_cube_is_refused(cube):
    whole = Path("cube.json").read_bytes()
    for length in range(1, len(whole) - 2, len(whole) // 12):
        assert "ends too early" in refusal(whole[:length])
    assert "text follows" in refusal(whole + whole)
    assert 'line 1: "format" is given twice' in refusal(b'{"format": "patan-cube", ' + whole[1:])
    assert "damaged" in refusal(b'{"deep": ' + b"[" * 100_000 + b"}")
    for other in (b"", b"[1]", b"{}", b"\0\xff"):
        assert "is not a cube.json" in refusal(other)
    assert "cannot read absent.json" in run("patan", "absent.json", status=1).stderr
