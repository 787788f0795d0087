"""Read Python's spelling by walking its syntax tree. Only what is listed here is ever called."""

import ast
import difflib
import operator
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy

from theory import symbols

LONGEST_TEXT = 10_000_000
DEEPEST_NESTING = 100
MOST_BITS = 100_000


def _check_size(bits: Any) -> None:
    if bits > MOST_BITS:
        raise ValueError(f"a number in the formula is too long: the limit is {MOST_BITS} bits")


def _power(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    # sympy computes numerical powers at once, also those inside (2*n)**k and 2**(n + k).
    constant_part = exponent.as_independent(*exponent.free_symbols, as_Add=True)[0]
    bits = [max(abs(number.p), number.q).bit_length() for number in base.atoms(sympy.Rational)]
    if base.is_number and not base.is_Rational and not base.is_zero:
        bits.append(abs(sympy.log(abs(base)).evalf(5)) * 2)
    _check_size(abs(constant_part) * max(bits, default=1))
    if base.is_number and exponent.is_Rational and exponent.q > 10**20:
        raise ValueError("the exponent of a number may have at most 20 decimal places")
    return base**exponent


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "log": sympy.log,
    "ln": sympy.log,
    "log2": symbols.log2,
    "sqrt": lambda x: sympy.sqrt(x),
    "exp": lambda x: _power(sympy.E, x),
    "floor": sympy.floor,
    "ceil": sympy.ceiling,
    "Min": sympy.Min,
    "min": sympy.Min,
    "Max": sympy.Max,
    "max": sympy.Max,
    "Piecewise": sympy.Piecewise,
    "Eq": sympy.Eq,
    "Ne": sympy.Ne,
}
_CONSTANTS = {"e": sympy.E, "pi": sympy.pi}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: _power,
    ast.FloorDiv: lambda a, b: sympy.floor(a / b),
    ast.Mod: lambda a, b: a - b * sympy.floor(a / b),
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_CONDITIONS: dict[type, Callable[..., Any]] = {
    ast.BitAnd: sympy.And,
    ast.BitOr: sympy.Or,
    ast.Lt: sympy.Lt,
    ast.LtE: sympy.Le,
    ast.Gt: sympy.Gt,
    ast.GtE: sympy.Ge,
    ast.Eq: sympy.Eq,
    ast.NotEq: sympy.Ne,
}


def read(text: str, constructors: Mapping[str, Callable[..., Any]]) -> Any:
    """The value that `text` spells, with every number exact and every unknown name a symbol."""
    tree = tree_of(text)
    return _Reader(text.strip(), constructors).value(tree, 0)


def tree_of(text: str) -> ast.expr:
    """The syntax tree of the stripped text."""
    if len(text) > LONGEST_TEXT:
        raise ValueError(f"the text has {len(text)} characters; the limit is {LONGEST_TEXT}")
    text = text.strip()
    shown = repr(text if len(text) <= 80 else text[:77] + "...")
    try:
        return ast.parse(text, mode="eval").body
    except SyntaxError as error:
        raise ValueError(f"cannot read {shown}: {error.msg}; use Python's spelling, as in 1/(2*n**2)") from None
    except (RecursionError, MemoryError):
        raise ValueError(f"cannot read {shown}: it is nested too deeply") from None


class _Reader:
    def __init__(self, text: str, constructors: Mapping[str, Callable[..., Any]]) -> None:
        self._lines = text.encode().splitlines()
        self._constructors = constructors

    def value(self, node: ast.expr, depth: int) -> Any:
        if depth > DEEPEST_NESTING:
            raise ValueError(f"the text is nested more than {DEEPEST_NESTING} deep")
        depth += 1
        match node:
            case ast.Constant(value=bool() | str() | None):
                return node.value
            case ast.Constant(value=int(whole)):
                return sympy.Integer(whole)
            case ast.Constant(value=float()):
                decimal = Decimal(self._source(node))
                _check_size(abs(decimal.adjusted()) * 10 / 3)
                return sympy.Rational(*Fraction(decimal).as_integer_ratio())
            # The bare name of a distribution, such as beta, is a symbol.
            case ast.Name(id=name) if (name in self._constructors and name[0].isupper()) or name in FUNCTIONS:
                raise ValueError(f"{name} needs parentheses: write {name}(...)")
            case ast.Name(id=name):
                return _CONSTANTS.get(name, sympy.Symbol(name))
            case ast.List(elts=items):
                return [self.value(item, depth) for item in items]
            case ast.Tuple(elts=items):
                return tuple(self.value(item, depth) for item in items)
            case ast.Dict(keys=keys, values=values) if all(keys):
                table = {self.value(k, depth): self.value(v, depth) for k, v in zip(keys, values, strict=True) if k}
                if len(table) < len(keys):
                    raise ValueError(f"a key stands twice in {self._source(node)}")
                return table
            case ast.BinOp(op=ast.BitXor()):
                raise ValueError(f"write powers with **, not ^, in {self._source(node)}")
            case ast.BinOp(op=op) | ast.Compare(ops=[op]) if type(op) in _CONDITIONS:
                right = node.right if isinstance(node, ast.BinOp) else node.comparators[0]
                return self._apply(node, _CONDITIONS[type(op)], [self.value(x, depth) for x in (node.left, right)])
            case ast.BinOp(op=op) | ast.UnaryOp(op=op) if type(op) in _OPERATORS:
                parts = (node.left, node.right) if isinstance(node, ast.BinOp) else (node.operand,)
                operands = [self.value(part, depth) for part in parts]
                if isinstance(op, ast.Mult | ast.Div) and any(hasattr(operand, "scaled") for operand in operands):
                    return _OPERATORS[type(op)](*operands)  # a multiple of a sequence
                if not all(isinstance(operand, sympy.Expr) for operand in operands):
                    raise ValueError(f"arithmetic needs numbers or formulas in {self._source(node)}")
                return self._apply(node, _OPERATORS[type(op)], operands)
            case ast.Call(func=ast.Name(id=name)) if all(keyword.arg for keyword in node.keywords):
                return self._call(node, name, depth)
        raise ValueError(f"{self._source(node)} is not part of the description language")

    def _call(self, node: ast.Call, name: str, depth: int) -> Any:
        if name not in self._constructors and name not in FUNCTIONS:
            known = {known.lower(): known for known in (*FUNCTIONS, *self._constructors)}
            close = difflib.get_close_matches(name.lower(), known, n=1)
            hint = f"did you mean {known[close[0]]}?" if close else f"known are {', '.join(sorted(known.values()))}"
            raise ValueError(f"unknown name {name!r}; {hint}")
        arguments = [self.value(argument, depth) for argument in node.args]
        options = {str(keyword.arg): self.value(keyword.value, depth) for keyword in node.keywords}
        if name in self._constructors:
            return self._constructors[name](*arguments, **options)
        if options:
            raise ValueError(f"{name} takes no named arguments")
        return self._apply(node, FUNCTIONS[name], arguments)

    def _apply(self, node: ast.expr, function: Callable[..., Any], arguments: list[Any]) -> Any:
        # sympy would run a string argument as code.
        parts = [part for argument in arguments for part in (argument if isinstance(argument, tuple) else (argument,))]
        if function in (sympy.Piecewise, sympy.And, sympy.Or):
            is_valid = all(isinstance(part, sympy.Basic | bool) for part in parts)
        else:
            is_valid = all(isinstance(argument, sympy.Expr) for argument in arguments)
        if not is_valid:
            raise ValueError(f"{self._source(node)} needs numbers or formulas")
        try:
            result = function(*arguments)
        except (TypeError, AttributeError):
            raise ValueError(f"{self._source(node)} has the wrong number or kind of arguments") from None
        except sympy.PrecisionExhausted:
            raise ValueError(f"{self._source(node)} is too long to round") from None
        if result.is_Rational:
            _check_size(max(abs(result.p), result.q).bit_length())
        elif result.has(sympy.zoo, sympy.nan, sympy.I):
            raise ValueError(f"{self._source(node)} is undefined")
        return result

    def _source(self, node: ast.expr) -> str:
        # ast.get_source_segment splits the whole text at each call, which is quadratic on a long list.
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        return self._lines[node.lineno - 1][node.col_offset : end].decode()
