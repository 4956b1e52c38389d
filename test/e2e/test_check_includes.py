"""The linter's check of the folders must be able to fail."""
import sys
from pathlib import Path

import pytest

from commands import SOURCE, run

SOUND = {
    "include/patan/pattern.h": "",
    "patterns/waits.c": "#include <patan/pattern.h>\n#include <stdio.h>",
    "analyzer/support/text.h": "",
    "analyzer/model/trace.h": '#include "analyzer/support/text.h"',
    "analyzer/result/result.h": '#include "analyzer/support/text.h"',
    "analyzer/write/csv/csv.c": '#include "analyzer/result/result.h"',
    "recorder/core/core.h": '#include "config.h"',
    "recorder/clock/clock.h": '#include "recorder/core/core.h"',
    "recorder/sample/sample.h": '#include "../clock/clock.h"',
}


def check(files, status):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    return run(sys.executable, SOURCE / "test/check_includes.py", ".", status=status).stderr


def test_a_sound_tree_passes_and_an_empty_one_does_not():
    assert "no source files" in check({}, 1)
    assert check(SOUND, 0) == ""


@pytest.mark.parametrize("files, complaint", [
    ({"recorder/core/run.c": '#include "recorder/sample/sample.h"'}, "recorder/core/run.c includes recorder/sample"),
    ({"recorder/core/run.c": '#include "recorder/clock/generated.h"'}, "folders include each other"),
    ({"analyzer/write/csv/rows.c": '#include "analyzer/model/trace.h"'}, "rows.c includes analyzer/model;"),
    ({"analyzer/result/rows.h": '#include "analyzer/model/trace.h"'}, "rows.h includes analyzer/model;"),
    ({"patterns/locks.c": '#include "../analyzer/support/text.h"'}, "patterns may include only include"),
    ({f"recorder/core/{number}.c": "" for number in range(30)}, "recorder/core has 31 source files"),
])
def test_a_fault_is_named(files, complaint):
    assert complaint in check(SOUND | files, 1)
