"""A small input for GROMACS."""
from pathlib import Path

from commands import run


def prepare_water_box(steps):
    Path("topol.top").write_text('#include "oplsaa.ff/forcefield.itp"\n#include "oplsaa.ff/spce.itp"\n'
                                 "[ system ]\nWater\n[ molecules ]\n")
    Path("grompp.mdp").write_text(f"nsteps = {steps}\ndt = 0.001\ncoulombtype = PME\nrcoulomb = 0.8\nrvdw = 0.8\n")
    run("gmx", "solvate", "-cs", "spc216.gro", "-box", 2.5, "-o", "conf.gro", "-p", "topol.top")
    run("gmx", "grompp")
