"""Making and reading cube.json."""
import json
import os
import re
import shutil
from pathlib import Path

import jsonschema
import pytest

from commands import SOURCE, run

PUBLIC = {anchor.parent.name: anchor
          for anchor in sorted(Path(os.environ.get("PATAN_ARCHIVES", "/nonexistent")).glob("*/*.otf2"))}


def build_trace(script, folder="."):
    """Write trace.otf2 from a script; see test/builder/builder.h."""
    run(Path(os.environ["PATAN_BUILD"]) / "test/builder/build-trace", folder, input=script)


def thinned(value):
    """With only the ends of long lists, as jsonschema takes a minute over a large cube."""
    if isinstance(value, dict):
        return {key: thinned(item) for key, item in value.items()}
    if isinstance(value, list):
        return [thinned(item) for item in value[:50] + value[50:][-50:]]
    return value


class Cube:
    def __init__(self, trace="trace.otf2", *options):
        result = run("patan", trace, "-o", "cube.json", *options)
        self.summary, self.stderr = result.stdout, result.stderr
        self.data = json.loads(Path("cube.json").read_text())
        # On a busy machine, a thread may lose its core within the recorder in any run.
        self.warnings = [warning for warning in self.data["warnings"] if "own overhead" not in warning]
        self.messages = self.data["run"]["messages"]
        self.paths = []
        for node in self.data["callpaths"]:
            name = self.data["regions"][node["region"]]["name"]
            self.paths.append(name if node["parent"] is None else f"{self.paths[node['parent']]} > {name}")

    def value(self, metric, path="", rank=None, thread=None):
        """The sum over the call paths that the regular expression is found in. Sleep counts for its caller too."""
        assert metric in [known["id"] for known in self.data["metrics"]]
        total = 0
        for row in self.data["severity"]:
            whole = self.paths[row["callpath"]]
            names = whole, re.sub(r" > \((off the CPU|asleep)\)$", "", whole)
            if row["metric"] == metric and any(re.search(path, name) for name in names):
                for index, value in zip(row["locations"], row["values"], strict=True):
                    location = self.data["locations"][index]
                    if rank in (None, location["rank"]) and thread in (None, location["thread"]):
                        total += value
        return total

    def assert_all_matched(self):
        assert self.messages["matched"] > 0
        assert self.messages["unmatched_sends"] == self.messages["unmatched_receives"] == 0
        assert self.warnings == []

    def assert_fits_schema(self):
        schema = Path(shutil.which("patan")).parents[1] / "share/patan/cube.schema.json"
        # What was valid for the readers of an earlier release must stay so.
        for file in (schema, SOURCE / "test/e2e/released/cube.schema.json"):
            jsonschema.validate(thinned(self.data), json.loads(file.read_text()))


def public_cube(name):
    if name not in PUBLIC:
        pytest.skip("PATAN_ARCHIVES does not hold that archive")
    return Cube(PUBLIC[name])
