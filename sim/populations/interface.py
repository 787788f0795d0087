"""What the loop asks of an algorithm. Its present population is the rows `members[:size]`."""

from typing import Any

from sim.native.jit import operation
from sim.selection.interface import Scene


@operation
def populate(algorithm: Any, scene: Scene) -> bool:
    """Begin a run. Returns whether a first string meets the goal."""
    raise NotImplementedError


@operation
def advance(algorithm: Any, noise: Any, judge: Any, scene: Scene) -> bool:
    """Play one generation, or a part of it once `stop` is set. Returns whether a new string meets the goal."""
    raise NotImplementedError
