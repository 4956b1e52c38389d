"""Building pattern modules as a user does, and the traces that the examples are tested on."""
import shlex
import shutil

import pytest

from commands import run


@pytest.fixture
def compile_module(prefix, monkeypatch):
    """Copies the installed examples here. The function compiles against the installed header."""
    for example in ("stalled_send.c", "serial_sends.c"):
        shutil.copy(prefix / "share/patan/examples" / example, ".")
    monkeypatch.setenv("PKG_CONFIG_PATH", str(next(prefix.rglob("patan.pc")).parent))
    flags = shlex.split(run("pkg-config", "--cflags", "patan").stdout)
    return lambda source, output, *more: run("cc", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-shared", "-fPIC",
                                             *more, *flags, source, "-o", output)


def hand_out(send="MPI_Send send", posted=5, arrivals=(50, 60, 65, 72), steps=2):
    """In each step of 100 ms, rank 2 sends to ranks 0, 1 and 3 from 10, 20 and 30 ms on, and then all ranks reduce.

    By default rank 3 is kept waiting for 20 ms by the first two sends, and the others wait 22 + 12 + 7 ms for it.
    """
    lines = ["clock 1000"]
    sends = {0: (10, 20), 1: (20, 30), 3: (30, 42)}
    for rank, arrival in enumerate(arrivals):
        lines.append(f"rank {rank}")
        for t in range(0, 100 * steps, 100):
            for peer, (start, end) in sends.items():
                if rank == 2:
                    lines.append(f"{t + start}-{t + end} main@1>hand_out@5>{send} to={peer}")
                elif rank == peer:
                    lines.append(f"{t + (posted if rank == 3 else 5)}-{t + end} main@2>MPI_Recv recv from=2")
            lines.append(f"{t + arrival}-{t + 100} main@3>MPI_Allreduce allreduce")
    return "\n".join(lines)
