"""An equality of formulas, with its symbols left free."""

from dataclasses import dataclass

import sympy

from sim.verification.checks.base import Check
from sim.verification.claims.decision import is_zero
from sim.verification.claims.grid import Point, call, point_text
from sim.verification.claims.language import name_of, questions_in, read_claim
from sim.verification.claims.subject import Quantities, Settings
from sim.verification.results import Finding, Verdict
from theory import Runtime
from theory.symbols import n


def _may_run_backward(formula: sympy.Expr) -> bool:
    """A sum whose limits are the wrong way round is empty in a claim, but sympy takes it as a negative sum."""
    for total in formula.atoms(sympy.Sum):
        _, first, last = total.limits[0]
        terms = last - first + 1
        if not terms.xreplace(
            {name: sympy.Dummy(integer=True, positive=True) for name in terms.free_symbols}
        ).is_nonnegative:
            return True
    return False


@dataclass(frozen=True)
class Identity(Check):
    """With `over`, some parameters take values and the others stay free, which is no longer a proof."""

    def run(self, settings: Settings) -> Finding:
        text, grid = self.text(settings.thorough), self.points(settings)
        free: set[str] = set()
        for point in grid:
            for left, right in self._sides(point):
                free |= {symbol.name for symbol in left.free_symbols | right.free_symbols}
                if left != right and (_may_run_backward(left - right) or not is_zero(left - right)):
                    where = f"At {point_text(point)} the" if point else "The"
                    evidence = (
                        f"{where} left side is {left} and the right side is {right}, which sympy does not equate."
                    )
                    return Finding(text, "symbolic", Verdict.UNDECIDED, evidence)
        symbols = f"An identity in {', '.join(sorted(free))}" if free else "An identity"
        if self.over:
            return Finding(text, "symbolic", Verdict.CONFIRMED, f"{symbols}, in each of {len(grid)} cases.")
        return Finding(text, "symbolic", Verdict.PROVED, f"{symbols}: the difference simplifies to 0.")

    def _sides(self, point: Point) -> list[tuple[sympy.Expr, sympy.Expr]]:
        relations = read_claim(self.claim)
        questions = questions_in(*(side for each in relations for side in (each.left, each.right)))
        if any(each.sign != "==" for each in relations) or not all(question.is_Symbol for question in questions):
            raise ValueError(
                "only an equality in mean, var or std is tested with free symbols; give them values, "
                "as in --over n=1..100"
            )
        values = dict(point)
        for name, function in self.where.items():
            result = call(function, point)
            values[sympy.Symbol(name)] = result.exact().mean() if isinstance(result, Runtime) else result
        if questions:
            runtime = Quantities(self.subject, point).runtime
            values |= {question: getattr(runtime.exact(), name_of(question))() for question in questions}
            if isinstance(runtime.task.n, int):
                values[n] = sympy.Integer(runtime.task.n)
        return [(each.left.xreplace(values), each.right.xreplace(values)) for each in relations]
