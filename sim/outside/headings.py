"""What the heading of a column of runs says it holds. The patterns match the result of `name_of`."""

import re

_LABELS = {
    **dict.fromkeys(("algorithm", "algo", "alg", "algorithm_name", "optimizer", "solver", "method"), "algorithm"),
    **dict.fromkeys(("problem", "function", "function_name", "benchmark", "objective"), "problem"),
    **dict.fromkeys(("n", "dimension", "dim", "size", "problem_size", "n_bits", "length"), "n"),
}
# Runs that differ in one of these are not a sample of one runtime.
SETTINGS = {
    *_LABELS.values(),
    *("function_id", "fid", "folder", "info", "variant", "config", "configuration", "setting", "operator", "target"),
    *("rate", "mutation", "mutation_rate", "p", "c", "k", "beta", "noise", "q", "sigma"),
    *("mu", "lambda", "lam", "μ", "λ", "offspring", "parents", "population", "population_size", "pop_size"),
}
_COUNT = r"(?:(?:n|num|nb|no|number|total|function|fitness|of)_?)*(?:{})(?:_(?:count|used|needed|to_\w+|until_\w+))?"
_TIME_NAMES = {
    "iterations": re.compile(_COUNT.format("iterations?|iters?|generations?|gens?|steps|nit")),
    "evaluations": re.compile(_COUNT.format("evaluations?|f?evals?|fes|fev|calls|queries")),
    None: re.compile(r"(?:run|running|hitting|first_hitting|optimi[sz]ation)_?times?|times?|t"),
}
SCALED = re.compile(
    r"(?<![a-z])(m?s|sec|secs|seconds?|min|minutes?|hours?|cpu|wall|thousands?|millions?|log\d*|mean|avg|average|median)"
    r"(?![a-z])|[(\[](k|x ?10.*|10+|/.*)[)\]]|/ ?n|%",
    re.IGNORECASE,
)
SUCCESS = re.compile(
    r"(is_|has_)?(finished|success(ful)?|succeeded|solved|converged|completed?|done|status"
    r"|((opt|optimum|target|goal|solution)_)?(found|reached|hit)(_(opt|optimum|target|goal|solution))?)"
)
FAILURE = re.compile(r"(is_)?(censored|cut_?off|timed?_?out|failed|truncated)")
FITNESS = re.compile(
    r"((best|final|max)_)?(fitness|f|y)|(best|final)_(fit|value|score)|best(_so_far)?|(f|fitness)_?(best|final)|raw_y"
)
FREQUENCY = re.compile(r"counts?|freq|frequency|occurrences")
RUN = re.compile(r"(run|trial|rep|repetition|seed|instance)(_?(id|no|number))?")


def name_of(heading: str) -> str:
    """In lower case with underscores, without a remark, and the usual one of several synonyms."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", re.split(r"[(\[]", heading)[0]).lower()
    name = re.sub(r"[\W_]+", "_", words).strip("_")
    return _LABELS.get(name, name)


def is_time(heading: str) -> bool:
    return bool(_TIME_NAMES[None].fullmatch(name_of(heading)) or unit_of(heading))


def unit_of(heading: str) -> str | None:
    """From the name, or from a remark as in "runtime (evaluations)"."""
    for part in (heading, *re.split(r"[(\[)\]]|(?:^|[ _])in[ _]|(?<=time)[ _]", heading)):
        for unit, pattern in _TIME_NAMES.items():
            if unit and pattern.fullmatch(name_of(part)):
                return unit
    return None
