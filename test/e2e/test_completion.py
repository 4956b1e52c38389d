"""Completion, by pressing Tab in an interactive bash."""
import os
import re
import shutil
from pathlib import Path

import pytest

from commands import run

INSERT_ALL = "\x1b*"
LINE_START = "\x01"


def completed(*lines):
    """The words that each line has after its keys were typed."""
    typed = "".join(f"{line}{LINE_START}printf '%s|' \necho\n" for line in lines)
    ours = Path(shutil.which("patan")).parents[1] / "share/bash-completion/completions/tracerec"
    result = run("bash", "--norc", "-i", input=f". /usr/share/bash-completion/bash_completion; . '{ours}'\n{typed}",
                 env={**os.environ, "INPUTRC": os.devnull, "HISTFILE": ""}, start_new_session=True)
    return [line.split("|")[:-1] for line in result.stdout.splitlines()]


@pytest.mark.parametrize("command", ["patan", "tracerec"])
def test_the_options_are_those_of_the_help(command):
    options = re.findall(r"^  (?:-\w, )?(--[\w-]+=?)", run(command, "--help").stdout, re.M)
    assert len(options) > 8
    words, = completed(f"{command} --{INSERT_ALL}")
    assert sorted(words[1:]) == sorted(options)


def test_each_word_is_completed_to_what_it_takes():
    for name in ("my run.otf2", "my run.def", "my rule.so", "cube one.json"):
        Path(name).touch()
    Path("cut off.journal").mkdir()
    Path("local disk").mkdir()
    Path("local notes").touch()
    cases = {"patan my\t": ["my run.otf2"],
             "patan --diff cub\t": ["--diff", "cube one.json"],
             "patan -p my\t": ["-p", "my rule.so"],
             "patan --patt\tmy\t": ["--pattern=my rule.so"],
             "patan -j my\t": ["-j", "my"],
             "patan -o cub\t": ["-o", "cube one.json"],
             "tracerec --journal-dir loc\t": ["--journal-dir", "local disk/"],
             "tracerec --finish cut\t": ["--finish", "cut off.otf2"],
             "tracerec --output=my\t": ["--output=my run.otf2"],
             "tracerec -o x.otf2 --no-fin\t": ["-o", "x.otf2", "--no-finish"],
             "tracerec --counters=perf::A,B --no-fin\t": ["--counters=perf::A,B", "--no-finish"],
             "tracerec --counters perf::A --no-finish pata\t": ["--counters", "perf::A", "--no-finish", "patan"],
             "tracerec --max-size=1GB patan --list\t": ["--max-size=1GB", "patan", "--list-patterns"],
             "tracerec -- patan --list\t": ["--", "patan", "--list-patterns"]}
    assert dict(zip(cases, (words[1:] for words in completed(*cases)))) == cases
