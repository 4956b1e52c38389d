"""Folding a copy of a recording's journals, so that the result can be compared with the whole recording's."""
import os
import shutil
from collections import Counter
from pathlib import Path

from commands import run
from cubes import Cube

FOLD_JOURNAL = Path(os.environ["PATAN_BUILD"]) / "test/recorder/fold-journal"


def record_journal(folder, *command, **options):
    run("tracerec", "--no-finish", *command, cwd=folder, **options)
    return Path(folder) / "trace.journal"


def finish(journal, name, *folds, options=(), launcher=()):
    """Writes NAME.otf2. Each of `folds` has the arguments of one run of test/recorder/fold_journal.c."""
    shutil.copytree(journal, f"{name}.journal")
    for arguments in folds:
        run(FOLD_JOURNAL, f"{name}.journal", *arguments)
    result = run(*launcher, "tracerec", "--finish", f"{name}.otf2", *options)
    assert run("otf2-print", "--silent", "-Werror", f"{name}.otf2").stderr == ""
    return result


def cells(cube, metric):
    """By call path, rank and thread."""
    values = Counter()
    for row in cube.data["severity"]:
        if row["metric"] == metric:
            for index, value in zip(row["locations"], row["values"], strict=True):
                location = cube.data["locations"][index]
                values[cube.paths[row["callpath"]], location["rank"], location["thread"]] += value
    return values


def assert_same_sums(full, folded, *metrics, seconds=2e-6):
    """Counts must be equal. Times differ by the rounding of each stay to nanoseconds."""
    cubes = [Cube(f"{name}.otf2", "--no-clock-correction") for name in (full, folded)]
    for metric in metrics:
        expected, found = (cells(cube, metric) for cube in cubes)
        assert expected, metric
        assert {key: (expected[key], found[key]) for key in expected.keys() | found.keys()
                if abs(expected[key] - found[key]) > seconds} == {}, metric
    return cubes
