"""The manual is true: its commands run, its links and paths lead somewhere, and it has every option."""
import os
import re
import shutil
from pathlib import Path

import pytest

from commands import SOURCE, run
from cubes import Cube

INDEX = SOURCE / "docs/README.md"
TUTORIAL = SOURCE / "docs/guide/tutorial.md"
MANUAL = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/**/*.md"))]
SOURCE_FOLDERS = r"\.ci|analyzer|common|docs|include|patterns|recorder|share|test"


def name_of(page):
    return str(page.relative_to(SOURCE))


def commands_of(page, programs):
    """Commands are indented, or follow a prompt. A synopsis has placeholders in capitals, and is no command."""
    lines = re.findall(rf"^(?:    |\$ )((?:{programs}) .*)", page.read_text(), flags=re.M)
    return [re.sub(r"-n (?!1\b)\d+", "-n 2", line) for line in lines
            if not re.search(r" (INPUT|BEFORE|COMMAND)\b", line)]


def our_commands(page):
    return commands_of(page, "patan|tracerec|mpirun|srun|mpicc|cc|build/test/test/generator/generate-trace")


def prose_of(page):
    return re.sub(r"^```.*?^```|^    .*?$", "", page.read_text(), flags=re.M | re.S)


def links_of(page):
    """Each link within the repository, as its file and its anchor."""
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page))
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in links]


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), flags=re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def long_options(text):
    return set(re.findall(r"--[a-z][a-z-]*", text))


@pytest.fixture(scope="module")
def example_files(prefix, tmp_path_factory):
    """What the pages take the reader to have."""
    folder = tmp_path_factory.mktemp("reader")
    for name in "app.c", "solver.c":
        shutil.copy(SOURCE / "test/e2e/programs/two_steps.c", folder / name)
    shutil.copytree(prefix / "share/patan/examples", folder, dirs_exist_ok=True)
    (folder / "app.py").write_text("from mpi4py import MPI\nMPI.COMM_WORLD.Barrier()\n")
    (folder / "app.filter").write_text("SCOREP_REGION_NAMES_BEGIN EXCLUDE tiny* SCOREP_REGION_NAMES_END\n")
    (folder / "builds/monday").mkdir(parents=True)
    (folder / "python3").symlink_to("/usr/bin/python3")
    (folder / "build").mkdir()
    (folder / "build/test").symlink_to(os.environ["PATAN_BUILD"])
    (folder / "srun").write_text('#!/bin/sh\nwhile [ "${1#--}" != "$1" ]; do shift; done\nexec mpirun -n 2 "$@"\n')
    (folder / "srun").chmod(0o755)
    run("mpicc", "-g", f"-I{prefix}/include", "app.c", "-o", "app", cwd=folder)
    run("tracerec", "mpirun", "-n", 2, "./app", cwd=folder)
    run("patan", "trace.otf2", "-o", "cube.json", "-o", "before.json", "-o", "after.json", cwd=folder)
    return folder


@pytest.mark.parametrize("page", [page for page in MANUAL if our_commands(page) and page != TUTORIAL], ids=name_of)
def test_the_commands_of_a_page_run(page, prefix, example_files):
    shutil.copytree(example_files, ".", symlinks=True, dirs_exist_ok=True)
    environment = dict(os.environ, HOME=os.getcwd(), PATH=f"{os.getcwd()}:{os.environ['PATH']}", SLURM_JOB_ID="4711",
                       SLURM_JOB_NUM_NODES="1", CPATH=str(prefix / "include"),
                       PKG_CONFIG_PATH=str(next(prefix.rglob("patan.pc")).parent))
    for command in our_commands(page):
        if "--snapshot" in command:
            run("tracerec", "--no-finish", "mpirun", "-n", 2, "./app")
        run("bash", "-c", re.sub(r"--ranks \d+ --events \d+", "--ranks 4 --events 1000", command), env=environment)


def test_the_tutorial_balances_lammps():
    printed = [run("bash", "-c", command, status=3 if "--fail-above" in command else 0).stdout
               for command in commands_of(TUTORIAL, "cp|sed|patan|tracerec")]
    before, after = ([Cube(trace).value("comp", "PairLJCut::compute", rank=rank) for rank in (0, 1)]
                     for trace in ("before.otf2", "after.otf2"))
    assert before[0] > 4 * before[1]
    assert max(after) < 2 * min(after)
    assert "PairLJCut::compute" in "".join(printed)
    assert Path("diff.html").exists()


def test_links_and_their_anchors_resolve():
    links = [(page, *link) for page in [*MANUAL, SOURCE / "test/oracle/README.md"] for link in links_of(page)]
    assert any(anchor for _, _, anchor in links)
    assert [f"{name_of(page)}: {file.name}#{anchor}" for page, file, anchor in links
            if not file.exists() or (anchor and anchor not in anchors_of(file))] == []


def test_every_page_is_in_the_index():
    assert set(MANUAL) - {file for file, _ in links_of(INDEX)} == {SOURCE / "README.md", INDEX}


def test_the_paths_that_the_manual_names_exist(prefix):
    paths = [(page, path) for page in MANUAL
             for path in re.findall(rf"`((?:{SOURCE_FOLDERS})/[\w./*-]*)[ `]", page.read_text())]
    assert paths
    assert [f"{name_of(page)}: {path}" for page, path in paths
            if not any([*SOURCE.glob(path.rstrip("/")), *prefix.glob(path.rstrip("/"))])] == []


def test_the_pages_that_the_source_names_exist():
    folders = [path for path in SOURCE.iterdir() if re.fullmatch(SOURCE_FOLDERS, path.name)]
    mentions = run("grep", "-rIoE", "--exclude-dir=released", r"\bdocs/[[:alnum:]/_-]+\.md",
                   *folders).stdout.splitlines()
    assert [mention for mention in mentions if not (SOURCE / mention.rpartition(":")[2]).exists()] == []


@pytest.mark.parametrize("program", ["patan", "tracerec"])
def test_the_reference_and_the_man_page_have_the_options_of_help(program):
    offered = long_options(" ".join(re.findall(r"^  (?:-\w, )?(--[\w-]+)", run(program, "--help").stdout, flags=re.M)))
    table = (SOURCE / f"docs/reference/{program}.md").read_text().split("\n## Options\n")[1].split("\n## ")[0]
    man = (SOURCE / f"share/man/{program}.1").read_text().replace("\\-", "-")
    assert "--version" in offered
    assert long_options(" ".join(re.findall(r"^\|(.*?)\|", table.replace("|---", ""), flags=re.M))) == offered
    assert long_options(" ".join(re.findall(r"^\.TP\n(.*)", man, flags=re.M))) == offered
