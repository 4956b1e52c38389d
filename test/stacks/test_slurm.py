"""Real Slurm with two nodes: batch jobs, interactive shells, the time limit, and a job without the environment."""
import shlex
import shutil
from pathlib import Path

import pytest

import slurm
from commands import run
from jobs import script, wait_until
from planted import LATE_SENDER, check_planted_second
from recordings import build

TWO_NODES = ["--nodes=2", "--ntasks=2"]
# Debian's MPICH speaks PMI. The nodes do not share /dev/shm, and over TCP it now and then hangs in MPI_Finalize.
SRUN = "srun --mpi=pmi2"
TRANSPORT = "export UCX_TLS=sysv,self"


@pytest.fixture(scope="module")
def login(prefix, tmp_path_factory):
    with slurm.cluster(tmp_path_factory.mktemp("slurm")) as on_login_node:
        yield on_login_node


@pytest.fixture(autouse=True)
def app(empty_folder):
    build(LATE_SENDER, output="app", compiler="mpicc.mpich")


def submit(login, text, *options):
    job = script("job", f"{TRANSPORT}\n{text}")
    return run(*login("sbatch", "--parsable", "--output=output", *TWO_NODES, *options, job)).stdout.strip()


def output_of(login, job):
    wait_until(lambda: not run(*login("sh", "-c", f"sleep 0.2; squeue --noheader --jobs={job}")).stdout)
    return Path("output").read_text()


def start_endless_job(login, line):
    """Returns once the planted second is over."""
    Path("stay.c").write_text('#include <stdio.h>\n#include <unistd.h>\n'
                              'int MPI_Finalize(void) { fflush(stdout); for (;;) pause(); }')
    run("mpicc.mpich", "-g", LATE_SENDER, "stay.c", "-o", "app")
    job = submit(login, f"{line} ./app", "--time=10")
    wait_until(lambda: Path("output").exists() and "42" in Path("output").read_text())
    return job


def type_in_shell(login, line, *options):
    """Returns what the terminal shows."""
    shell = shlex.join(["srun", *TWO_NODES, *options, "--pty", "bash", "--norc"])
    return run(*login("script", "--quiet", "--return", "--command", shell, "/dev/null"),
               input=f"{TRANSPORT}; {line}; exit\n").stdout


def check_both_nodes(output):
    assert output.count("tracerec: ") == output.count("tracerec: 2 ranks") == 1, output
    check_planted_second()
    definitions = run("otf2-print", "-G", "trace.otf2").stdout
    assert '"node1"' in definitions and '"node2"' in definitions
    assert not Path("trace.journal").exists()


@pytest.mark.parametrize("line", [f"tracerec {SRUN} ./app", f"{SRUN} tracerec ./app", "tracerec mpiexec.mpich ./app"])
def test_a_batch_job(login, line):
    check_both_nodes(output_of(login, submit(login, line)))


@pytest.mark.parametrize("shell_mpi", ["none", "pmi2"])
@pytest.mark.parametrize("line", [f"tracerec {SRUN} ./app", f"{SRUN} tracerec ./app", "tracerec mpiexec.mpich ./app",
                                  "mpiexec.mpich tracerec ./app"])
def test_an_interactive_shell(login, line, shell_mpi):
    check_both_nodes(type_in_shell(login, f"export SLURM_OVERLAP=1; {line}", f"--mpi={shell_mpi}"))


@pytest.mark.parametrize("shell_mpi", ["none", "pmi2"])
def test_tasks_without_mpi_from_an_interactive_shell(login, shell_mpi):
    output = type_in_shell(login, "srun --overlap --mpi=none tracerec sleep 0.1", f"--mpi={shell_mpi}")
    assert output.count("tracerec: ") == output.count("tracerec: 2 processes without MPI") == 1, output


def test_a_step_with_a_terminal_of_its_own(login):
    step = script("step", f"{TRANSPORT}; {SRUN} {' '.join(TWO_NODES)} --pty tracerec ./app")
    run(*login("script", "--quiet", "--return", "--command", step, "/dev/null"), input="")
    wait_until(Path("trace.otf2").exists)
    check_planted_second()


@pytest.mark.parametrize("line", [f"exec tracerec {SRUN}", f"{SRUN} tracerec"])
def test_the_time_limit(login, line):
    job = start_endless_job(login, line)
    # Slurm looks at the limits twice a minute.
    run(*login("scontrol", "update", f"JobId={job}", "EndTime=now+1"))
    output = output_of(login, job)
    assert "DUE TO TIME LIMIT" in output
    if line.endswith("tracerec"):
        assert output.count("If that leaves no archive, run: tracerec --finish trace.otf2") == 1, output
    if not Path("trace.otf2").exists():
        assert "run: tracerec --finish trace.otf2" in output
        run("tracerec", "--finish", "trace.otf2")
    check_planted_second()


@pytest.mark.parametrize("line", [f"{{}} {SRUN} --export=ALL ./app", f"{SRUN} --export=ALL {{}} ./app"])
def test_a_job_without_the_environment(login, line):
    check_both_nodes(output_of(login, submit(login, line.format(shutil.which("tracerec")), "--export=NONE")))


@pytest.mark.parametrize("line", [f"tracerec {SRUN}", f"{SRUN} tracerec"])
def test_a_cancelled_job_without_shared_mappings(login, line):
    library = build("no_shared_mappings.c", "-D_GNU_SOURCE", "-shared", "-fPIC",
                    output="refuse.so", compiler="cc")
    job = start_endless_job(login, f"LD_PRELOAD={library} {line}")
    assert len(list(Path("trace.journal").glob("*.buffers"))) == 2
    run(*login("scancel", job))
    output_of(login, job)
    # Without cgroups, Slurm may drop a job whose tracerec is still at work.
    run("sh", "-c", "! test -d trace.journal || flock trace.journal true", status=None)
    output = output_of(login, job) + run("tracerec", "--finish", "trace.otf2").stderr
    assert "missing" not in output
    check_planted_second()
    assert "tracerec" not in run(*login("srun", *TWO_NODES, "ls", "/dev/shm")).stdout
