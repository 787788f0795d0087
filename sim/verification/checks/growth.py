"""Finite evidence for an asymptotic claim."""

import itertools
import re
from dataclasses import dataclass
from typing import Any

from sim.verification.checks.base import Check, plain, shown
from sim.verification.claims.decision import WORKING_DIGITS
from sim.verification.claims.evaluation import intervals, middle
from sim.verification.claims.grid import Point, point_text
from sim.verification.claims.language import read_formula
from sim.verification.claims.subject import Quantities, Settings
from sim.verification.results import Finding, Verdict

# Squaring n doubles log n, so on a long range this notices one logarithm too many or too few.
FACTOR = 1.3
FORM = re.compile(r"(.+) = (O|Omega|Theta|o|omega)\((.+)\)")


@dataclass(frozen=True)
class Growth(Check):
    """A claim such as `mean = Theta(n**2)`, as the first parameter grows and for each value of the others.

    It looks at the ratio of the two sides from the middle value of the parameter on. For O it may rise by at most
    `FACTOR`, for Omega fall by at most that, and for Theta neither. For o it must fall at each step and by more than
    `FACTOR` in all, and for omega rise so.
    """

    def run(self, settings: Settings) -> Finding:
        match = FORM.fullmatch(self.claim)
        if match is None:
            raise ValueError(f"write a claim of growth as mean = Theta(n**2), not as {self.claim}")
        ratio = read_formula(match[1]) / read_formula(match[3])
        numbers = intervals(WORKING_DIGITS)
        series: dict[str, list[tuple[Point, Any]]] = {}
        for point in self.points(settings):
            at = Quantities(self.subject, point, ratio)
            value = middle(numbers.ends(numbers.of(ratio, at.values, at.enclosures(numbers, "floats"))))
            first, *rest = point.items()
            series.setdefault(point_text(dict(rest)), []).append((dict([first]), value))

        fits, sentences, listed = True, [], []
        for others, pairs in series.items():
            ratios = [value for _, value in pairs]
            fits &= _fits(match[2], ratios[(len(ratios) - 1) // 2 :])
            sentences.append(
                f"{f'With {others}, the' if others else 'The'} ratios from {point_text(pairs[0][0])} to "
                f"{point_text(pairs[-1][0])} are {', '.join(shown(value, 3) for value in ratios)}."
            )
            sizes = [plain(numbers.mp.mpf(float(*point.values()))) for point, _ in pairs]
            listed.append({"with": others, "sizes": sizes, "ratios": list(map(plain, ratios))})
        verdict = Verdict.CONSISTENT if fits else Verdict.REFUTED
        return Finding(self.text(settings.thorough), "ratios", verdict, " ".join(sentences), {"series": listed})


def _fits(kind: str, ratios: list[Any]) -> bool:
    if len(ratios) < 2 or not all(0 < ratio < float("inf") for ratio in ratios):
        return False
    if kind in ("o", "omega"):
        falling = ratios if kind == "o" else ratios[::-1]
        return all(a > b for a, b in itertools.pairwise(falling)) and bool(falling[0] > FACTOR * falling[-1])
    rises, falls = max(ratios) > FACTOR * ratios[0], FACTOR * min(ratios) < ratios[0]
    return not {"O": rises, "Omega": falls, "Theta": rises or falls}[kind]
