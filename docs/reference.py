"""Write api.md from the docstrings: `python -m docs.reference`."""

import inspect
import re
from pathlib import Path

import sim
import theory

PAGE = Path(__file__).with_name("api.md")
# The methods that solvers call are public to them, not to users.
_WITHOUT_METHODS = theory.descriptions.Description
_INTERNAL = re.compile(r"_.*|.*_in|values|complements|formula_bounds|breaks|quick_tail|variables|free_symbols")


def _prose(thing):
    paragraphs = (inspect.getdoc(thing) or "").split("\n\n")
    return "\n\n".join(paragraph for paragraph in paragraphs if not paragraph.startswith(">>>"))


def _call(name, thing):
    parameters = [
        p.replace(annotation=p.empty) for p in inspect.signature(thing).parameters.values() if p.name != "self"
    ]
    return f"{name}{inspect.Signature(parameters)}"


def _members(cls):
    if issubclass(cls, _WITHOUT_METHODS) and cls is not theory.Sequence:
        return
    for name, member in inspect.getmembers(cls):
        function = getattr(member, "fget", getattr(member, "func", member))
        is_ours = inspect.isfunction(function) and function.__module__.startswith(("theory", "sim"))
        if (
            is_ours
            and function.__doc__
            and not (_INTERNAL.fullmatch(name) and (name[0] == "_" or cls is theory.Sequence))
        ):
            summary = " ".join(_prose(function).split("\n\n")[0].split())
            yield f"- `{_call(name, member) if member is function else name}`: {summary}"


def _entries(module):
    for name in sorted(module.__all__, key=str.lower):
        thing = getattr(module, name)
        if inspect.ismodule(thing):
            yield from _entries(thing)
            continue
        is_built_by_users = inspect.isfunction(thing) or (
            issubclass(thing, _WITHOUT_METHODS) and not inspect.isabstract(thing)
        )
        yield f"### `{module.__name__}.{_call(name, thing) if is_built_by_users else name}`"
        yield _prose(thing)
        if inspect.isclass(thing) and (members := "\n".join(_members(thing))):
            yield members


def page():
    parts = ["# API reference", "Generated from the docstrings, where `help(name)` also shows an example of each."]
    for module in (theory, sim):
        parts += [f"## `{module.__name__}`", *_entries(module)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
