"""The ways in which a question about valid input can go unanswered."""


class OutOfReach(Exception):
    """The input is valid, but no method here answers reliably. The message says what would work."""


class Imprecise(OutOfReach):
    """The arithmetic in use cannot vouch for the result. Callers retry with more range or precision."""


class TooLarge(OutOfReach, ValueError):
    """A text, a list or a file is past a limit, and was not read."""


def check_limit(what: str, size: float, limit: float) -> None:
    """Refuse work past a stated limit, before any of it is done."""
    if size > limit:
        shown = size if size < 10**15 else "far more"
        raise OutOfReach(f"the limit on {what} is {limit:.15g}, and this needs {shown}")
