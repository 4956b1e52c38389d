"""Programs as the distribution ships them."""
import re
import shutil
from pathlib import Path

import pytest

from commands import SOURCE, run
from recordings import needs_recorder, record  # noqa: F401
from scaling_runs import study

MELT = Path("/usr/share/lammps/examples/melt/in.melt")
HPCC_INPUT = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")


@pytest.mark.skipif(not shutil.which("lmp") or not MELT.exists(), reason="needs lammps and lammps-examples")
def test_lammps():
    def thermodynamics(output):
        return re.search(r"Step +Temp.*?(?=Loop time)", output, re.S)[0]

    command = ("lmp", "-in", MELT, "-log", "none")
    trace = record(2, *command)
    assert thermodynamics(trace.result.stdout) == thermodynamics(run("mpirun", "-n", 2, *command).stdout)
    assert "warning" not in trace.result.stderr
    assert trace.check_matching() > 1000
    assert any(path[-3:] == ("LAMMPS_NS::Verlet::run(int)", "LAMMPS_NS::CommBrick::forward_comm(int)", "MPI_Send")
               for path in trace.visits())


@pytest.mark.skipif(not shutil.which("lmp"), reason="needs lammps")
def test_a_scaling_study_of_lammps_agrees_with_its_own_timers():
    """Its loop is Verlet::run. Other load on the machine stretches its timers and ours alike."""
    loops, balances = [], []
    for ranks in 1, 2:
        output = run("tracerec", "-o", f"{ranks}.otf2", "mpirun", "-n", ranks, "lmp", "-log", "none", "-in",
                     SOURCE / "share/examples/slab.lmp").stdout
        loops.append(float(re.search(r"Loop time of (\S+)", output)[1]))
        timers = re.findall(r"^(?:Pair|Neigh|Modify) +\| \S+ +\| (\S+) +\| (\S+)", output, re.M)
        balances.append(sum(float(mean) for mean, _ in timers) / sum(float(most) for _, most in timers))
    data, _ = study("2.otf2", "1.otf2", "--region", "LAMMPS_NS::Verlet::run")
    assert [found["duration"] for found in data["runs"]] == pytest.approx(loops, rel=0.15)
    assert [found["efficiency"]["load_balance"] for found in data["runs"]] == pytest.approx(balances, abs=0.05)
    assert any("PairLJCut::compute" in limit["path"][-1] for limit in data["callpaths"])


@pytest.mark.skipif(not shutil.which("hpcc") or not HPCC_INPUT.exists(), reason="needs hpcc")
@pytest.mark.usefixtures("spinning")
def test_hpcc():
    def results():
        output = Path("hpccoutf.txt")
        values = dict(re.findall(r"^(Success|HPL_.norm.|\w+_residual|MPI\w+_Errors|MPIFFT_maxErr)=(.*)",
                                 output.read_text(), re.M))
        output.unlink()
        return values

    small = re.sub(r"^\d+( +Ns)", r"100\1", HPCC_INPUT.read_text(), flags=re.M)
    Path("hpccinf.txt").write_text(re.sub(r"^\d+( +Ps)", r"1\1", small, flags=re.M))
    run("mpirun", "-n", 2, "hpcc")
    untraced = results()
    trace = record(2, "hpcc", only="MPI_")
    assert results() == untraced and untraced["Success"] == "1"
    assert "warning" not in trace.result.stderr
    assert trace.check_matching() > 1000
