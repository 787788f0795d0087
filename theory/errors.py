"""The ways in which a question about valid input can go unanswered."""


class OutOfReach(Exception):
    """The input is valid, but no method here answers reliably. The message says what would work."""


class Imprecise(OutOfReach):
    """The arithmetic in use cannot vouch for the result. Callers retry with more range or precision."""
