"""What a verification finds."""

import dataclasses
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple


class Verdict(StrEnum):
    """Proved symbolically, confirmed, consistent, fails as printed, no finite test, refuted or undecided."""

    PROVED = "proved symbolically"
    CONFIRMED = "confirmed"
    CONSISTENT = "consistent"
    FAILS_AS_PRINTED = "fails as printed"
    UNTESTABLE = "no finite test"
    REFUTED = "refuted"
    UNDECIDED = "undecided"

    @property
    def is_positive(self) -> bool:
        return self in (Verdict.PROVED, Verdict.CONFIRMED, Verdict.CONSISTENT)


MEANINGS = {
    Verdict.PROVED: "a symbolic identity in all its parameters",
    Verdict.CONFIRMED: "true in every case tried",
    Verdict.CONSISTENT: "finite evidence for an asymptotic claim, or an equality that holds as closely as is known",
    Verdict.FAILS_AS_PRINTED: "a counterexample is computed, and a corrected form is checked",
    Verdict.UNTESTABLE: "no finite computation can test it, for the reason given",
    Verdict.REFUTED: "false in a case tried",
    Verdict.UNDECIDED: "the runs or the precision do not suffice, or a check could not be made",
}


class Curve(NamedTuple):
    label: str
    x: list[float]
    y: list[float]
    is_simulated: bool = False


class Plot(NamedTuple):
    x_label: str
    y_label: str
    curves: list[Curve]
    log_y: bool = False


class NumberTable(NamedTuple):
    title: str
    columns: list[str]
    rows: list[list[Any]]


@dataclass(frozen=True)
class Finding:
    """The result of one check. `numbers` holds what `evidence` says in words."""

    claim: str
    means: str
    verdict: Verdict
    evidence: str
    numbers: dict[str, Any] = field(default_factory=dict)
    plot: Plot | None = None
    as_printed: bool = False
    """Whether this checks a printed form that is expected to fail."""

    @property
    def is_expected(self) -> bool:
        return self.verdict is Verdict.REFUTED if self.as_printed else self.verdict.is_positive

    def to_dict(self) -> dict[str, Any]:
        shown = {name: getattr(self, name) for name in ("claim", "means", "verdict", "evidence", "as_printed")}
        return shown | {"is_expected": self.is_expected} | self.numbers


@dataclass(frozen=True)
class Outcome:
    """An entry of the catalogue, or a user's claim, with its verdict. `statement` and `remark` hold $LaTeX$."""

    id: str
    source: str
    title: str
    statement: str
    remark: str
    verdict: Verdict
    is_expected: bool
    findings: tuple[Finding, ...] = ()
    tables: tuple[NumberTable, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in dataclasses.fields(self)} | {
            "findings": [finding.to_dict() for finding in self.findings],
            "tables": [table._asdict() for table in self.tables],
        }
