"""Whether a run that has stalled can ever improve. This looks at what is possible, not at what is likely."""

import time
from collections.abc import Callable, Iterator
from typing import Any

from sim.mutations.models import Move
from sim.native.jit import Bits

_MOST_BYTES = 2**28
_BYTES_PER_ENTRY = 200


class DeadEnds:
    """Searches the plateau around a parent for a better offspring, and remembers those that have none."""

    def __init__(self, rivals: Callable[[Bits, Move], Iterator[Bits]], fitness: Callable[[Bits], Any]) -> None:
        self._rivals, self._fitness = rivals, fitness
        self._known: set[bytes] = set()

    def contain(self, parent: Bits, moves: list[Move], seconds: float, stopped: Callable[[], bool]) -> bool:
        """True only with a proof. A search that runs out of time or memory says no."""
        deadline, room = time.thread_time() + seconds, _MOST_BYTES // (len(parent) + _BYTES_PER_ENTRY)
        own = self._fitness(parent)
        seen, unexplored, plateau = {parent.tobytes()}, [parent], []
        while unexplored:
            bits = unexplored.pop()
            if bits.tobytes() in self._known:
                continue
            plateau.append(bits.tobytes())
            for offspring in (rival for move in moves for rival in self._rivals(bits, move)):
                if time.thread_time() > deadline or len(seen) > room or stopped():
                    return False
                if (key := offspring.tobytes()) in seen:
                    continue
                seen.add(key)
                if (value := self._fitness(offspring)) > own:
                    return False
                if value == own:
                    unexplored.append(offspring)
        if len(self._known) < room:
            self._known.update(plateau)
        return True
