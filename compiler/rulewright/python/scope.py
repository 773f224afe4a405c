"""What is known while one function is being written: its locals, its place, and what `usual` stands for."""

from __future__ import annotations

from typing import Literal, NamedTuple

from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import types as t
from rulewright.python.context import Context
from rulewright.python.facts import Bounds, band_of
from rulewright.python.printer import Code, Statement, string
from rulewright.python.words import RuleWords

# How a pool is held: as an `rt.Pool` (None), as its total alone, or as a list of dice with this many sides.
Form = Literal["total"] | int | None


class Usual(NamedTuple):
    usual: Code
    again: Code
    form: Form = None


class Scope:
    def __init__(self, context: Context, where: str = "", *, traced: bool = False) -> None:
        self.context = context
        self.names = context.names
        self.where = where
        self.traced = traced
        self.roller = "trace" if traced else "rng"
        self.at_module_level = False
        self.limits_numbers = True
        self.in_repeat = False
        self.in_iterable = False  # where Python forbids `:=`
        self.locals: dict[str, str] = {}
        self.forms: dict[str, Form] = {}
        self.bounds: dict[str, Bounds] = {}
        self.declared: dict[str, t.Type] = {}
        self.known: dict[int, str] = {}  # by `id`: expressions that have been worked out already
        self.special_code: dict[str, str] = {}
        self.unshortened: dict[int, e.Amended] = {}  # by the `id` of a rewritten value: the line as written
        self.usual: Usual | None = None
        self.words = RuleWords()
        self.own_catalogue: str | None = None  # while its rows are being made
        self.prelude: list[Statement] = []
        self._taken: set[str] = set()
        self._counts: dict[str, int] = {}

    @property
    def place(self) -> Code:
        return string(self.where)

    def local(self, variable: e.Variable) -> str:
        if variable.key not in self.locals:
            self.locals[variable.key] = self.fresh(variable.name)
        return self.locals[variable.key]

    def fresh(self, stem: str) -> str:
        name = first = self.names.local(stem)
        while name in self._taken or self.names.is_needed_in_bodies(name):
            self._counts[first] = self._counts.get(first, 1) + 1
            name = f"{first.rstrip('_')}_{self._counts[first]}"
        self._taken.add(name)
        return name

    def unused(self, stem: str) -> str:
        """A name for a step that nothing reads."""
        name = f"_{self.fresh(stem)}"
        return f"_{self.fresh(stem + '_unused')}" if self.names.is_private(name) else name

    def admit(self, input: b.Input, code: str) -> None:
        """An input or field, whose bands have been checked."""
        key = input.variable.key
        self.locals[key] = code
        self._taken.add(code)
        self.bounds[key] = band_of(input.type)
        self.declared[key] = input.type

    def take_prelude(self) -> list[Statement]:
        """The functions that the expressions written so far need defined before them."""
        found, self.prelude = self.prelude, []
        return found
