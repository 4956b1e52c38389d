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


def hand_out(send="MPI_Send send", arrivals=(22, 32, 43), steps=2):
    """In each step of 100 ms, rank 2 sends to the three others for 10, 10 and 12 ms, and joins them at 50 ms.

    Sends that overlapped would save 20 ms. With the default arrivals, the last but one comes 7 ms before rank 2.
    """
    lines = ["clock 1000"]
    for rank in range(4):
        lines.append(f"rank {rank}")
        for t in range(0, 100 * steps, 100):
            for peer, start, end, arrival in zip((0, 1, 3), (10, 20, 30), (20, 30, 42), arrivals):
                if rank == 2:
                    lines.append(f"{t + start}-{t + end} main@1>hand_out@5>{send} to={peer}")
                elif rank == peer:
                    lines.append(f"{t + start}-{t + end} main@2>MPI_Recv recv from=2")
                    lines.append(f"{t + arrival}-{t + 100} main@3>MPI_Allreduce allreduce")
            if rank == 2:
                lines.append(f"{t + 50}-{t + 100} main@3>MPI_Allreduce allreduce")
    return "\n".join(lines)
