"""Grids of algorithms, problems and parameters, answered exactly or by simulation, and kept in one file."""

from sim.sweeps.driver import read_sweep, sweep
from sim.sweeps.plots import plot_sweep

__all__ = ["plot_sweep", "read_sweep", "sweep"]
