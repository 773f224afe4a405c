"""What each thing in a book is called in Python.

A name that Python or the module needs gains a trailing underscore. No public name starts with one, so
those that do are free for the module's own use.
"""

from __future__ import annotations

import keyword
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import assert_never
from zlib import crc32

from rulewright.analysis.dependencies import classes_in
from rulewright.checking import book as b
from rulewright.checking import types as t
from rulewright.checking.walk import inputs_of

_KEYWORDS = frozenset(keyword.kwlist)
_IN_ANNOTATIONS = frozenset(
    ["int", "str", "bool", "tuple", "object", "rt", "Fraction", "Sequence", "Callable"]
)
_BUILT_INS = frozenset(
    "abs all any dict enumerate frozenset isinstance len list map max min next range reversed set sorted "  # noqa: SIM905
    "sum super zip".split()
)
_IN_SIGNATURES = _KEYWORDS | {"rng", "rt", "self", "NEVER", "trace", "traces", "exact"}
_IN_BODIES = _IN_SIGNATURES | _IN_ANNOTATIONS | _BUILT_INS | {"math", "Odds"}
# These sets are part of the generated interface: adding to one renames what somebody calls.
_IN_MODULES = _IN_BODIES | {"Dice", "Rolls", "RuleError", "explain", "odds", "annotations", "TYPE_CHECKING"}
_IN_KINDS = _KEYWORDS | {"name", "value", "mro"}
_EASILY_MISREAD = frozenset("lIO")


def identifier(name: str) -> str:
    """The name itself, if Python would read it as written; else one like it that no other name gives."""
    if name.isidentifier() and name[0] != "_" and (name.isascii() or unicodedata.is_normalized("NFKC", name)):
        return name
    folded = unicodedata.normalize("NFKC", name)
    kept = "".join(letter if f"a{letter}".isidentifier() else "_" for letter in folded).strip("_")
    stem = unicodedata.normalize("NFKC", kept if kept.isidentifier() else f"n{kept}")
    return f"{stem}_{crc32(name.encode(errors='backslashreplace')):08x}"


def package_name(book: str) -> str:
    """A book's folder in `generated/`. Books whose names differ only by case get different ones."""
    plain = book.replace("-", "_")
    if plain.isidentifier() and plain.isascii() and plain[0] != "_" and book == plain.lower():
        return f"{plain}_" if plain.rstrip("_") in _KEYWORDS | _WINDOWS_DEVICES else plain
    stem = identifier(f"_{book.lower()}")[:-9][:40]
    return f"{stem}_{crc32(book.encode(errors='backslashreplace')):08x}"


_WINDOWS_DEVICES = {"con", "prn", "aux", "nul"} | {f"{port}{n}" for port in ("com", "lpt") for n in range(10)}


def _spell_all(names: Iterable[str], is_reserved: Callable[[str], bool]) -> dict[str, str]:
    """Names that need no respelling keep theirs, whatever the others must become."""
    wanted = {name: identifier(f"n{name}" if name[:1].isdecimal() else name) for name in names}
    spelt = {name: name for name, python in wanted.items() if python == name and not is_reserved(name)}
    taken = set(spelt)
    for name, python in wanted.items():
        if name not in spelt:
            while python in taken or is_reserved(python):
                python += "_"
            taken.add(python)
            spelt[name] = python
    return spelt


class Names:
    """Nothing here looks at the whole book, so a question costs only what it reaches."""

    def __init__(self, book: b.Book) -> None:
        self._book = book
        self._parts: dict[str, dict[str, str]] = {}
        self._parameters: dict[str, dict[str, str]] = {}
        self._fresh: dict[str, str] = {}  # each with its stem
        self._counts: dict[str, int] = {}
        self._helpers: dict[str, dict[str, str]] = defaultdict(dict)  # by owner and purpose
        self._purposes: dict[str, tuple[str, str]] = {}  # the reverse
        self._used: dict[str, str] = {}

    def take_used(self) -> dict[str, str]:
        """The main module's names that code has asked for since the last call, each with its declaration."""
        found, self._used = self._used, {}
        return found

    def spelt(self, name: str) -> str:
        python = identifier(name)
        return f"{python}_" if python.rstrip("_") in _IN_MODULES else python

    def public(self, name: str) -> str:
        python = self.spelt(name)
        self._used[python] = name
        return python

    def private(self, name: str) -> str:
        """The twin that checks nothing: a rule's or table's logic, or a record's maker."""
        python = f"_{self.spelt(name)}"
        self._used[python] = name
        return python

    def is_private(self, python: str) -> bool:
        return python in self._fresh or self._declares(python[1:])

    def _declares(self, python: str) -> bool:
        declarations = self._book.declarations
        return python in declarations or (python.endswith("_") and python[:-1] in declarations)

    def fresh(self, stem: str) -> str:
        """An unused module-level name."""
        name = stem = f"_{identifier(stem.lstrip('_') or 'part')}"
        while self.is_private(name):
            self._counts[stem] = self._counts.get(stem, 1) + 1
            name = f"{stem}_{self._counts[stem]}"
        self._fresh[name] = stem
        return name

    def reserved(self, purpose: str) -> str:
        """A name that a module takes for its own use, the same each time it is asked for."""
        return self._helpers[""].get(purpose) or self._new_helper("", purpose, purpose)

    def inputs(self, owner: str) -> list[str]:
        return [input.name for input in inputs_of(self._book.declarations[owner])]

    def helper(self, owner: str, purpose: str) -> str:
        """A module-level name that belongs to a declaration, the same each time it is asked for."""
        helpers = self._helpers[owner]
        if purpose not in helpers:
            self._new_helper(owner, purpose, f"{identifier(owner)}_{identifier(purpose)}")
        self._used[helpers[purpose]] = owner
        return helpers[purpose]

    def _new_helper(self, owner: str, purpose: str, stem: str) -> str:
        name = self._helpers[owner][purpose] = self.fresh(stem)
        self._purposes[name] = owner, purpose
        return name

    def _give_up(self, kept: int) -> None:
        """Frees the names that `fresh` has given, all but the first `kept`."""
        while len(self._fresh) > kept:
            name, stem = self._fresh.popitem()
            self._counts.pop(stem, None)
            if name in self._purposes:
                owner, purpose = self._purposes.pop(name)
                del self._helpers[owner][purpose]

    def matched(self, owner: str, other: Names) -> dict[str, str]:
        """What this book calls each module-level name that a declaration has in another, by that name."""
        helpers = {python: self.helper(owner, purpose) for purpose, python in other._helpers[owner].items()}
        return {python: python for python in (self.public(owner), self.private(owner))} | helpers

    def is_called_alike(self, owner: str, other: Names) -> bool:
        """A parameter gives way to any value or class of its name, which the other book may lack."""
        return all(self.parameter(owner, each) == other.parameter(owner, each) for each in self.inputs(owner))

    def part(self, owner: b.Declaration | str, name: str) -> str:
        """An input, key, field, member or row, as callers know it."""
        owner = owner if isinstance(owner, str) else owner.name
        if owner not in self._parts:
            self._parts[owner] = self._spell_parts(self._book.declarations[owner])
        return self._parts[owner][name]

    def _spell_parts(self, declaration: b.Declaration) -> dict[str, str]:
        if isinstance(declaration, b.Kind):
            names = [name for member in declaration.members for name in (member.name, *member.former_names)]
            return _spell_all(names, _IN_KINDS.__contains__)
        if isinstance(declaration, b.Catalogue):
            names = [name for row in declaration.rows for name in (row.name, *row.former_names)]
            return _spell_all(names, _KEYWORDS.__contains__)
        reserved = _IN_SIGNATURES
        if not isinstance(declaration, b.Rule | b.Table):
            reserved |= _IN_ANNOTATIONS
        inputs = inputs_of(declaration)
        classes = {self.spelt(name) for input in inputs for name in classes_in(input.type)}
        return _spell_all([input.name for input in inputs], lambda name: name in reserved or name in classes)

    def local(self, name: str) -> str:
        """The best name for a step or loop item, if no other local has it."""
        python = identifier(name) if identifier(name) == name else f"{identifier(name)}_"
        while self.is_needed_in_bodies(python):
            python += "_"
        return python

    def parameter(self, owner: str, name: str) -> str:
        """An input as the private twin knows it."""
        declaration = self._book.declarations[owner]
        if not isinstance(declaration, b.Rule | b.Table):
            return self.part(declaration, name)
        if declaration.name not in self._parameters:
            names = [input.name for input in inputs_of(declaration)]
            taken: dict[str, str] = {}
            for input in names:
                python = self.local(input)
                while python in taken or self.is_needed_in_bodies(python):
                    python += "_"
                taken[python] = input
            self._parameters[declaration.name] = {input: python for python, input in taken.items()}
        return self._parameters[declaration.name][name]

    def is_needed_in_bodies(self, python: str) -> bool:
        """Whether a local of this name could hide something that a function's body mentions."""
        if python in _IN_BODIES or python in _EASILY_MISREAD:
            return True
        for name in (python, python[:-1]) if python.endswith("_") else (python,):
            declaration = self._book.declarations.get(name)
            if declaration and not isinstance(declaration, b.Rule | b.Table) and self.spelt(name) == python:
                return True
        return False

    def annotation(self, type: t.Type, given: bool = False) -> str:
        """With `given`, all that a caller may hand in, rather than what it is turned into."""
        match type:
            case t.Whole(unit):
                return "rt.Target" if unit == "target" else "int"
            case t.Fractional():
                return "Fraction | int" if given else "Fraction"
            case t.Plain():
                return (given and _GIVEN.get(type)) or _ANNOTATIONS[type]
            case t.KindType(name) | t.RecordType(name):
                return self.public(name)
            case t.ListType(item):
                inner = self.annotation(item, given)
                return f"Sequence[{inner}]" if given else f"tuple[{inner}, ...]"
            case t.OptionalType(present):
                return f"{self.annotation(present, given)} | None"
            case _:
                assert_never(type)


_ANNOTATIONS = {
    t.FLAG: "bool",
    t.TEXT: "str",
    t.POOL: "rt.Pool",
    t.AMOUNT: "rt.Amount",
    t.EFFECT: "rt.Effect",
    t.SPECIAL: "rt.Special",
    t.NONE: "None",
    t.NOTHING: "rt.Nothing",
    t.INVALID: "object",
}
_GIVEN = {t.AMOUNT: "rt.Amount | int", t.SPECIAL: "rt.SpecialLike"}
