"""The right spelling for what people type instead."""

import ast
import difflib
import re
from collections.abc import Iterable

_SIGNS = str.maketrans(
    dict(zip("−–×·⋅∗÷‘’“”\xa0\u2009\u202f", "--****/''\"\"   ", strict=True))
    | {"≤": "<=", "≥": ">=", "≠": "!=", "²": "**2", "³": "**3", "∞": "inf", "\u200b": "", "\ufeff": ""}
)
_FUNCTIONS = {
    **dict.fromkeys(("Fraction", "Rational", "Decimal", "frac"), "write a fraction as 1/3 or 0.25"),
    **dict.fromkeys(("abs", "Abs"), "write Max(x, -x)"),
    **dict.fromkeys(("int", "round"), "write floor(x) or ceil(x)"),
    "log10": "write log(x, 10)",
    "pow": "write x**y",
    "Symbol": "write the bare name, as in EA(p)",
}
_PRODUCT = "write each product with *, as in 1/(2*n) or n*(n + 1)"


def for_text(text: str) -> str:
    """For text that is not Python."""
    if (plain := text.translate(_SIGNS)) != text:
        return f"write {plain}"
    if re.search(r"\blambda\b", text):
        return "lambda is a reserved word; write offspring=, or lam for a symbol"
    if re.search(r"\b(log2?|ln|sqrt|exp) +\w|√", text):
        return "a function needs parentheses, as in log(n) or sqrt(n)"
    if re.search(r"\b\d+ *[a-df-zA-Z]|\) *\w", text):
        return f"in Python's spelling, {_PRODUCT}"
    return "use Python's spelling, as in 1/(2*n**2)"


def for_function(name: str, known: Iterable[str]) -> str:
    if name in _FUNCTIONS or len(name) == 1:
        return _FUNCTIONS.get(name, _PRODUCT)
    by_lower_case = {word.lower(): word for word in known}
    close = difflib.get_close_matches(name.lower(), by_lower_case, n=1)
    return (
        f"did you mean {by_lower_case[close[0]]}?"
        if close
        else f"known are {', '.join(sorted(by_lower_case.values()))}"
    )


def for_node(node: ast.expr) -> str | None:
    """For Python that is not part of the language."""
    match node:
        case ast.BinOp(op=ast.BitXor()):
            return "write powers with **, not ^"
        case ast.Attribute(attr=name) | ast.Call(func=ast.Attribute(attr=name)):
            return f"names have no prefix here, so write {name} alone"
        case ast.Call(func=ast.Constant() | ast.BinOp() | ast.Call()):
            return _PRODUCT
        case ast.BoolOp() | ast.Compare():
            return "join conditions with & and |, as in (1 < i) & (i <= 5)"
        case ast.IfExp():
            return "write Piecewise((a, condition), (b, True))"
    return None
