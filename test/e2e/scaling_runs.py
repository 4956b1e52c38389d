"""One program at any size, with known parts. Times are milliseconds."""
import json
import math
from dataclasses import dataclass
from pathlib import Path

from commands import run
from cubes import build_trace
from small_cubes import write_cube

START_UP = 300


@dataclass
class Run:
    """Rank 0 runs `setup` alone, and all run `table`. They share `solve`, in which the last rank has more."""
    ranks: int
    work: float = 1600
    serial: float = 100
    replicated: float = 20
    imbalance: float = 0.3
    latency: float = 8

    @property
    def transfer(self):
        """Of each of the two Allreduces."""
        return self.latency * math.log2(self.ranks)

    def solve(self, rank):
        extra = 0 if self.ranks == 1 else self.imbalance * (1 if rank == self.ranks - 1 else -1 / (self.ranks - 1))
        return self.work / self.ranks * (1 + extra)

    @property
    def useful(self):
        return [self.solve(rank) + self.replicated + (rank == 0) * self.serial for rank in range(self.ranks)]

    @property
    def duration(self):
        return self.serial + self.replicated + self.solve(self.ranks - 1) + 2 * self.transfer

    def factors(self, first):
        mean, most, ideal = sum(self.useful) / self.ranks, max(self.useful), self.duration - 2 * self.transfer
        return {"global": sum(first.useful) / self.ranks / self.duration, "parallel": mean / self.duration,
                "load_balance": mean / most, "communication": most / self.duration, "serialisation": most / ideal,
                "transfer": ideal / self.duration, "computational_scalability": sum(first.useful) / sum(self.useful)}

    def build(self, name=None):
        """Write the trace, and return its folder."""
        lines = []
        for rank in range(self.ranks):
            solving = self.serial + self.transfer + self.replicated
            calls = [(-100, 0, "MPI_Init"), (0, (rank == 0) * self.serial, "setup"),
                     ((rank == 0) * self.serial, self.serial + self.transfer, "share>MPI_Allreduce allreduce"),
                     (self.serial + self.transfer, solving, "table"), (solving, solving + self.solve(rank), "solve"),
                     (solving + self.solve(rank), self.duration, "norm>MPI_Allreduce allreduce"),
                     (self.duration, self.duration + 50, "MPI_Finalize")]
            lines += [f"rank {rank} node={rank // 4}; 0 program",
                      *(f"{ticks(begin)}-{ticks(end)} main>{call}" for begin, end, call in calls if end > begin),
                      f"{ticks(self.duration + 90)} exit"]
        name = name or f"run{self.ranks}"
        build_trace("\n".join(lines), name)
        return name


def ticks(time):
    return round((START_UP + time) * 1e6)


RUNS = [Run(ranks) for ranks in (1, 2, 4, 8, 16, 32)]


def study(*arguments):
    """The data, and the terminal's text with its lines joined."""
    text = run("patan", "--scaling", *arguments, "-o", "study.json").stdout
    assert max(map(len, text.splitlines())) <= 100
    return json.loads(Path("study.json").read_text()), " ".join(text.split())


def cubes_of(times):
    """Write a cube for each number of cores, from one core's computation by function. Return their names."""
    for cores, functions in times.items():
        write_cube(f"{cores}.json", {("main", name): [time] * cores for name, time in functions.items()})
    return [f"{cores}.json" for cores in times]
