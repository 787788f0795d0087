"""Problems that depend on the number of ones: OneMax, Jump, Needle and Unitation."""

import bisect
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from sim.mutations.block import Block
from sim.mutations.models import Move
from sim.native.intrinsics import choose
from sim.native.jit import Bits, Floats, Indices, Integers, jitted, scratch, signed, unsigned
from sim.problems.interface import ProblemModel, Standing, first_of_offspring
from theory.arithmetic import FLOATS
from theory.descriptions import OnesProblem

_ONES, _LEADER = range(2)
_NO_LEVEL = 2**40


@jitted
def _gain(bits: Bits, flips: Indices) -> int:
    gain = 0
    for bit in flips:
        gain += 1 - 2 * signed(bits[bit])
    return gain


@jitted
def _settle(problem: "OnesCount", ones: int) -> Standing:
    level = problem.level[ones]
    problem.state[_ONES], problem.state[_LEADER] = ones, level
    return problem.fitness[level], float(level), level >= problem.goal


class OnesCount(NamedTuple):
    """Fitness values are compared by their rank, which is exact whatever their size."""

    level: Integers  # by number of ones
    fitness: Floats  # by level
    goal: int
    state: Integers

    def begin(self, bits: Bits) -> Standing:
        ones = 0
        for k in range(len(bits)):
            ones += signed(bits[k])
        return _settle(self, ones)

    def challenge(self, bits: Bits, flips: Indices, leader: Indices) -> float:
        lead = self.level[self.state[_ONES] + _gain(bits, flips)] - self.state[_LEADER]
        self.state[_LEADER] += max(lead, 0)
        return float(lead)

    def adopt(self, bits: Bits, flips: Indices) -> Standing:
        return _settle(self, self.state[_ONES] - _gain(bits, flips))

    def coast(self, bits: Bits, block: Block, start: int, count: int) -> int:
        parent = ones = self.state[_ONES]
        own = self.level[parent]
        for k in range(unsigned(start), unsigned(count)):
            ones += 1 - 2 * signed(bits[block.position[k]])
            complete = block.birth[k] != block.birth[k + unsigned(1)]
            level = self.level[unsigned(ones)]
            if level >= choose(complete, own, _NO_LEVEL):
                first = first_of_offspring(block, signed(k), start)
                if level > own:
                    return first
                for tied in range(unsigned(first), k + unsigned(1)):
                    bits[block.position[tied]] ^= 1
                parent = self.state[_ONES] = ones
            ones = choose(complete, parent, ones)
        return count


def ones_model(problem: OnesProblem, goal: Any) -> ProblemModel:
    levels, level = np.unique(problem.by_ones(), return_inverse=True)
    fitness = FLOATS.array(levels)
    goal_level = bisect.bisect_left(levels, goal, key=lambda x: x if levels.dtype == object else int(x))

    def rivals(bits: Bits, move: Move) -> Iterator[Bits]:
        """Free bits are interchangeable, so their ones are put first."""
        free = np.flatnonzero(move.free)
        rest = bits ^ move.forced
        ones = int(rest[free].sum())
        rest[free] = 0
        if move.flips is None:
            after = np.arange(len(free) + 1)
        else:
            lost = np.arange(max(0, move.flips - (len(free) - ones)), min(ones, move.flips) + 1)
            after = ones + move.flips - 2 * lost
        lead = level[int(rest.sum()) + after] - level[bits.sum()]
        for kept in after[lead >= max(0, lead.max(initial=0))][::-1]:
            offspring = rest.copy()
            offspring[free[:kept]] = 1
            yield offspring

    return ProblemModel(lambda *_: OnesCount(level, fitness, goal_level, scratch(2, np.int64)), rivals, levels)
