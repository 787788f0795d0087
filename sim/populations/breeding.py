"""First strings and offspring. An offspring without flips shares its parent's row, and so costs no copy."""

from typing import Any, NamedTuple

import numpy as np

from sim.mutations.feed import Feed, discard, flips_from, open_span
from sim.mutations.rows import Rows, row_for
from sim.native.jit import Bits, Floats, Indices, Integers, jitted, jitted_apart, scratch, signed, unsigned
from sim.native.streams import Words, word
from sim.native.strings import ALL_ONES, copy_row, toggle
from sim.problems.packed import assess, settle, shifted, standing
from sim.selection.interface import Scene


class Breeder(NamedTuple):
    start: Words  # empty for a uniform start
    feed: Feed
    rows: Rows
    level: Floats  # the one that the feed was drawn for
    parent: Integers  # the row whose fitness `rows.load` looks up


class Vacancies(NamedTuple):
    """Rows that no member uses."""

    free: Indices
    left: Integers
    is_used: Bits


def new_vacancies(rows: int) -> Vacancies:
    return Vacancies(scratch(rows + 1, np.uint32), scratch(1, np.int64), scratch(rows, np.uint8))


@jitted
def first_strings(breeder: Breeder, scene: Scene, members: Indices, size: int) -> bool:
    """Fill rows 0 to size - 1, and make them the members. Returns whether one meets the goal."""
    strings, solved = scene.strings, False
    width = (strings.n + 63) >> 6
    discard(breeder.feed)
    for row in range(unsigned(size)):
        if scene.stop[0]:
            break
        for k in range(width):
            strings.words[row, k] = breeder.start[k] if len(breeder.start) else word(scene.stream)
        strings.words[row, width - 1] &= ALL_ONES >> unsigned(-strings.n & 63)
        state, value = assess(scene.landscape, strings, row)
        solved |= settle(scene.landscape, strings, row, state, value)
        members[row] = row
    return solved


@jitted
def open_brood(breeder: Breeder, scene: Scene, parent: Any, most: int) -> tuple[Any, float, float]:
    """As `open_span`, for offspring of which the first has this parent."""
    row = signed(0)
    if breeder.rows.varies:
        level = standing(scene.landscape, scene.strings.state[parent], scene.strings.value[parent])[1]
        if level != breeder.level[0]:
            discard(breeder.feed)
        breeder.level[0], breeder.parent[0] = level, parent
        row, most = row_for(breeder.rows, level), signed(1)
        if scene.stop[0]:
            return unsigned(0), -2.0, -1.0
    return open_span(breeder.feed, row, scene.stream, most)


@jitted_apart
def _sweep(vacancies: Vacancies, members: Indices) -> int:
    for row in members:
        vacancies.is_used[row] = 1
    count = 0
    for k in range(len(vacancies.is_used)):
        vacancies.free[unsigned(count)] = k
        count += 1 - signed(vacancies.is_used[k])
        vacancies.is_used[k] = 0
    return count


@jitted
def breed(breeder: Breeder, vacancies: Vacancies, scene: Scene, members: Indices, first: int) -> bool:
    """Mutate `members[first:]`, each of which is one of those before. Returns whether a mutant meets the goal."""
    strings, solved, free = scene.strings, False, vacancies.left[0]
    done, births = first, breeder.feed.block.birth
    while done < len(members) and not scene.stop[0]:
        k, before, reached = open_brood(breeder, scene, unsigned(members[unsigned(done)]), len(members) - done)
        while births[k] <= reached and not scene.stop[0]:
            member = unsigned(done - 1 + int(births[k] - before))
            flips, k = flips_from(breeder.feed, k, births[k])
            if not free:
                free = _sweep(vacancies, members)
            free -= 1
            parent, child = unsigned(members[member]), unsigned(vacancies.free[unsigned(free)])
            state, value = shifted(scene.landscape, strings, parent, flips)
            copy_row(strings.words, parent, strings.words, child)
            toggle(strings.words, child, flips)
            solved |= settle(scene.landscape, strings, child, state, value)
            members[member] = child
        done += int(reached - before)
    vacancies.left[0] = free
    return solved
