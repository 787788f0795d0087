"""The (μ+λ) EA, in three forms. Under noise or changing weights, each generation evaluates its parents anew."""

from typing import Any, NamedTuple

from sim.mutations.feed import flips_from
from sim.native.jit import Indices, Integers, jitted, signed, unsigned
from sim.native.streams import below
from sim.native.strings import copy_row, toggle
from sim.populations.breeding import Breeder, Vacancies, breed, first_strings, open_brood
from sim.populations.truncation import Ranking, keep_best
from sim.problems.packed import settle, shifted
from sim.selection.interface import Scene, evaluate, lead, redraw, take_seat


class OneParent(NamedTuple):
    """Rows 0 and 1 hold the parent. In a generation they hold the leader and its challenger, by flips alone.

    Offspring are drawn alike and independently, so giving a tie to the last breaks it uniformly.
    """

    members: Indices
    size: int
    offspring: int
    breeder: Breeder
    flips: Indices  # those of the leader, then those of the challenger

    def populate(self, scene: Scene) -> bool:
        solved = first_strings(self.breeder, scene, self.members, self.size)
        copy_row(scene.strings.words, unsigned(0), scene.strings.words, unsigned(1))
        return solved

    def advance(self, noise: Any, judge: Any, scene: Scene) -> bool:
        strings, landscape = scene.strings, scene.landscape
        parent_state, parent_value = strings.state[0], strings.value[0]
        leader, held, solved = unsigned(0), unsigned(0), False
        redraw(judge, scene.stream)
        take_seat(scene, leader, leader)
        for made in range(self.offspring):
            if scene.stop[0]:
                return False
            row = leader ^ unsigned(1)
            strings.state[row], strings.value[row] = parent_state, parent_value
            first, _, birth = open_brood(self.breeder, scene, row, signed(1))
            flips = flips_from(self.breeder.feed, first, birth)[0]
            both = held + unsigned(len(flips))
            if len(flips):
                state, value = shifted(landscape, strings, row, flips)
                solved |= settle(landscape, strings, row, state, value)
                toggle(strings.words, row, flips)
                for k in range(unsigned(len(flips))):
                    self.flips[held + k] = flips[k]
            take_seat(scene, row, row)
            evaluate(noise, judge, scene, signed(row) if made else 0, signed(row) + 1)
            if lead(judge, scene, signed(row), signed(leader), self.flips[:both], True) >= 0:
                toggle(strings.words, leader, self.flips[:held])
                leader, held = row, unsigned(len(flips))
                for k in range(held):
                    self.flips[k] = flips[k]
            else:
                toggle(strings.words, row, flips)
        toggle(strings.words, leader ^ unsigned(1), self.flips[:held])
        strings.state[0], strings.value[0] = strings.state[leader], strings.value[leader]
        return solved


class ManyParents(NamedTuple):
    members: Indices  # the parents, and room for the offspring
    size: int
    breeder: Breeder
    vacancies: Vacancies
    ranking: Ranking

    def populate(self, scene: Scene) -> bool:
        self.vacancies.left[0] = 0
        return first_strings(self.breeder, scene, self.members, self.size)

    def advance(self, noise: Any, judge: Any, scene: Scene) -> bool:
        for k in range(self.size, len(self.members)):
            self.members[k] = self.members[below(scene.stream, self.size)]
        solved = breed(self.breeder, self.vacancies, scene, self.members, self.size)
        keep_best(self.ranking, noise, judge, scene, self.members, self.size, self.size)
        return solved


@jitted
def _duel(noise: Any, judge: Any, scene: Scene, row: Any, rival: Any) -> float:
    take_seat(scene, unsigned(0), unsigned(row))
    take_seat(scene, unsigned(1), unsigned(rival))
    evaluate(noise, judge, scene, signed(0), signed(2))
    return lead(judge, scene, signed(0), signed(1), scene.seats.row, False)


class SteadyState(NamedTuple):
    """The (μ+1) EA on certain fitness. It keeps track of its worst members, so a generation need not see all."""

    members: Indices  # the parents, of which the last `worst[0]` tie for the worst, and the offspring
    size: int
    breeder: Breeder
    vacancies: Vacancies
    worst: Integers

    def populate(self, scene: Scene) -> bool:
        self.vacancies.left[0] = self.worst[0] = 0
        return first_strings(self.breeder, scene, self.members, self.size)

    def advance(self, noise: Any, judge: Any, scene: Scene) -> bool:
        members, size, worst = self.members, self.size, self.worst[0]
        if not worst:
            worst = 1
            for k in range(size - 2, -1, -1):
                margin = _duel(noise, judge, scene, members[k], members[size - 1])
                if margin <= 0:
                    worst = 1 if margin < 0 else worst + 1
                    members[k], members[size - worst] = members[size - worst], members[k]
        members[size] = members[below(scene.stream, size)]
        solved = breed(self.breeder, self.vacancies, scene, members, size)
        margin = _duel(noise, judge, scene, members[size], members[size - 1])
        if margin >= 0:
            members[size - 1 - below(scene.stream, worst)] = members[size - worst]
            members[size - worst] = members[size]
            worst -= margin > 0
        self.worst[0] = worst
        return solved
