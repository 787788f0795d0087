"""Noise, drawn afresh for each sample of each evaluation."""

from typing import Any, NamedTuple

import numpy as np

from sim.mutations.block import Block, draw
from sim.mutations.feed import Feed, discard, next_flips
from sim.native.batches import fill_normal
from sim.native.jit import Floats, Integers, scratch, signed, unsigned
from sim.native.streams import Stream
from sim.problems.packed import shifted
from sim.selection.interface import Scene, witness_flips

_NEXT, _FILLED = range(2)
_FEWEST_PAIRS, _MOST_PAIRS = 32, 256


class Posterior(NamedTuple):
    """The sum of `samples` normals is added to the value. Without samples, there is no noise."""

    samples: int
    sigma: float
    normals: Floats
    cursor: Integers

    def reset(self) -> None:
        self.cursor[_NEXT] = self.cursor[_FILLED] = 0

    def disturb(self, judge: Any, scene: Scene, first: int, last: int) -> None:
        seats, minor = scene.seats, scene.seats.minor
        for seat in range(unsigned(first), unsigned(last)):
            seats.major[seat] = scene.strings.value[seats.row[seat]]
        used, filled = self.cursor[_NEXT], self.cursor[_FILLED]
        for sample in range(self.samples):
            at = first
            while at < last:
                if used == filled:
                    if scene.stop[0]:
                        return
                    pairs = min(max(filled, _FEWEST_PAIRS), _MOST_PAIRS)
                    fill_normal(scene.stream, self.normals, pairs, self.sigma)
                    used, filled = 0, 2 * pairs
                count = min(last - at, filled - used)
                for k in range(count):
                    earlier = minor[unsigned(at + k)] if sample else 0.0
                    minor[unsigned(at + k)] = earlier + self.normals[unsigned(used + k)]
                at, used = at + count, used + count
        self.cursor[_NEXT], self.cursor[_FILLED] = used, filled


def posterior(samples: int, sigma: float) -> Posterior:
    return Posterior(samples, sigma, scratch(2 * _MOST_PAIRS), scratch(2, np.int64))


class EitherSampler(NamedTuple):
    """Lets both kinds of prior noise share one compiled kernel."""

    takes_first: bool
    first: Any
    second: Any

    def draw(self, row: int, stream: Stream, block: Block, size: int) -> tuple[int, float]:
        if self.takes_first:
            return draw(self.first, row, stream, block, size)
        return draw(self.second, row, stream, block, size)


class Prior(NamedTuple):
    """Each sample evaluates a mutant of the string. The cost follows the number of flips."""

    samples: int
    feed: Feed

    def reset(self) -> None:
        discard(self.feed)

    def disturb(self, judge: Any, scene: Scene, first: int, last: int) -> None:
        seats, strings = scene.seats, scene.strings
        for seat in range(unsigned(first), unsigned(last)):
            seats.major[seat] = self.samples * strings.value[seats.row[seat]]
        done, total = signed(0), (last - first) * self.samples
        while done < total and not scene.stop[0]:
            passed, flips = next_flips(self.feed, signed(0), scene.stream, total - done)
            done += passed
            if len(flips):
                offset, sample = unsigned(done - 1), unsigned(0)
                if self.samples > 1:
                    offset, sample = offset // unsigned(self.samples), offset % unsigned(self.samples)
                seat = unsigned(first) + offset
                row = unsigned(seats.row[seat])
                state, value = shifted(scene.landscape, strings, row, flips)
                seats.major[seat] += value - strings.value[row]
                witness_flips(judge, scene, seat, sample, flips, state, value)
