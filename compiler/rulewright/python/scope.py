"""What is known while one function is being written: its locals, and what `usual` stands for."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from rulewright.checking import types as t
from rulewright.lowering import nodes as n
from rulewright.python import printer as p
from rulewright.python.context import Context
from rulewright.python.printer import Code, Level, Statement

# How a pool is held: as an `rt.Pool` (None), as its total alone, or as a list of dice with this many sides.
Form = Literal["total"] | int | None


class Usual(NamedTuple):
    usual: Code
    again: Code
    form: Form = None


class Scope(ABC):
    """As it stands it is a resolver's. `tracing.TraceWriter` overrides what differs in a trace."""

    roller = "rng"
    unboxes_pools = True  # a pool may be held as a plain list, or as its total

    def __init__(self, context: Context) -> None:
        self.context = context
        self.names = context.names
        self.at_module_level = False
        self.in_iterable = False  # where Python forbids `:=`
        self.locals: dict[n.Variable, str] = {}
        self.forms: dict[n.Variable, Form] = {}
        self.usual: Usual | None = None
        self.own_catalogue: str | None = None  # while its rows are being made
        self.prelude: list[Statement] = []
        self._taken: set[str] = set()
        self._counts: dict[str, int] = {}

    @abstractmethod
    def code(self, node: n.Expression) -> Code: ...

    @abstractmethod
    def until(self, node: n.Until, *more: Code) -> Code: ...

    def notes(self, notes: Iterable[n.Note]) -> list[Statement]:
        return [p.comment(f"Patch {note.line}") for note in notes if note.application is None]

    def is_trivial(self, node: n.Expression) -> bool:
        """Whether it may be worked out needlessly, or out of turn."""
        return self.context.facts.is_trivial(node)

    def is_plain(self, node: n.Expression) -> bool:
        """Whether it is as good as a name: free to mention twice, out of turn, or not at all."""
        if isinstance(node, n.Field):
            return self.is_plain(node.subject)
        if isinstance(node, n.Noted):
            return self.is_trivial(node) and self.is_plain(node.value)
        return isinstance(node, n.Constant | n.Local | n.Global)

    # Names

    def local(self, variable: n.Variable) -> str:
        if variable not in self.locals:
            self.locals[variable] = self.fresh(variable.name)
        return self.locals[variable]

    def admit(self, variable: n.Variable, name: str) -> None:
        self.locals[variable] = name
        self._taken.add(name)

    def release(self, variable: n.Variable) -> None:
        """Frees the name of a comprehension's item."""
        self._taken.discard(self.locals.pop(variable))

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

    # Pieces that several writers need

    def take_prelude(self) -> list[Statement]:
        """The functions that the expressions written so far need defined before them."""
        found, self.prelude = self.prelude, []
        return found

    @contextmanager
    def iterable(self) -> Iterator[None]:
        before, self.in_iterable = self.in_iterable, True
        yield
        self.in_iterable = before

    def held_value(self, node: n.Local | n.Usual) -> Code:
        """In whatever form it is held."""
        if isinstance(node, n.Local):
            return p.atom(self.local(node.variable))
        assert self.usual is not None
        return self.usual.again if node.again else self.usual.usual

    def specials_of(self, bearer: n.Expression) -> Code:
        if isinstance(bearer.type, t.RecordType):
            return p.suffixed(self.code(bearer), "._specials")
        is_list = isinstance(bearer.type, t.ListType)
        return p.call("rt.specials_in" if is_list else "rt.specials_of", self.code(bearer))

    def error(self, node: n.Fail) -> Code:
        return p.call("rt.RuleError", self.code(node.message), p.string(node.where))

    def choice(self, node: n.Cases, write: Callable[[n.Expression], Code]) -> Code:
        branches = [(self.code(branch.test), write(branch.value)) for branch in node.branches]
        found = (self.code if isinstance(node.otherwise, n.Fail) else write)(node.otherwise)
        for test, value in reversed(branches):
            found = p.ternary(test, value, found)
        return found


def between(low: Code, value: Code, high: Code) -> Code:
    low, value, high = (p.at_least(Level.SUM, part) for part in (low, value, high))
    return p.chain(Level.COMPARE, (low, p.affix("<= ", value), p.affix("<= ", high)))
