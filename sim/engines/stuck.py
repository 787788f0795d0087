"""Whether a run that has stalled can ever improve. This looks at what is possible, not at what is likely."""

from collections.abc import Callable, Iterator
from typing import Any

from sim.mutations.models import Move
from sim.native.jit import Bits


def is_stuck(
    parent: Bits,
    moves: list[Move],
    rivals: Callable[[Bits, Move], Iterator[Bits]],
    fitness: Callable[[Bits], Any],
    out_of_time: Callable[[], bool],
) -> bool:
    """True only if a search of the parent's whole plateau finds no better offspring."""
    own = fitness(parent)
    seen, unexplored = {parent.tobytes()}, [parent]
    while unexplored:
        bits = unexplored.pop()
        for move in moves:
            for offspring in rivals(bits, move):
                if out_of_time():
                    return False
                if (key := offspring.tobytes()) in seen:
                    continue
                seen.add(key)
                if (value := fitness(offspring)) > own:
                    return False
                if value == own:
                    unexplored.append(offspring)
    return True
