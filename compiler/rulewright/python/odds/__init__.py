"""A lowered book -> Python that finds exact odds.

lines.py          a function in single-assignment form
rewrites.py       the list of rewrites; dead-code elimination, and the like
readings.py       pools and lists cut down to what is read from them
records.py        records taken apart, or never made
orders.py         lists whose order is never read
keys.py           what a roll's odds are memoised by
stages.py         liveness: which variables the states carry, line by line
functions.py      that plan as Python functions
loops.py          one stage of it as loops
writer.py         one line of it, and the names in its function
distributions.py  one expression's distribution
amendments.py     that of an amended step
values.py         what rolls nothing
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from rulewright.checking import book as b
from rulewright.checking import types as t
from rulewright.lowering import nodes as n
from rulewright.lowering import walk
from rulewright.python import functions as resolvers
from rulewright.python import printer as p
from rulewright.python.context import Context
from rulewright.python.modules import flat, part_module, twin
from rulewright.python.odds.distributions import exact, function_of, method
from rulewright.python.odds.functions import function_odds
from rulewright.python.odds.lines import Flow
from rulewright.python.odds.rewrites import NAMES
from rulewright.python.odds.values import Constants, QuickWriter, is_remembered, takes_some_work
from rulewright.python.odds.writer import REMEMBERED, FunctionWriter, Unit
from rulewright.python.printer import Code, Statement
from rulewright.runtime import exact as exact_runtime
from rulewright.runtime.odds import Odds

__all__ = ["OddsCompiler", "odds_module"]

Parts = list[list[Statement]]
Run = Callable[[Sequence[str], Collection[str], dict[str, Any]], None]


def odds_module(context: Context) -> str:
    """The text of a book's `odds.py`."""
    names, writer = context.lowered.function_names, _Writer(context, frozenset())

    def public(name: str) -> str:
        return flat(_public(context, context.lowered.function(name)))

    declarations = context.lowered.book.declarations
    rolling = [name for name in names if isinstance(it := declarations[name], b.Rule | b.Table) and it.rolls]
    private = writer.reached(rolling)
    parts = [part for name in names for part in private.get(name, ())]
    parts.append("".join(context.piece("asker", name, partial(public, name)) for name in names))
    docstring = f"{context.lowered.book.title}: the exact odds of each rule and table."
    imports = ["from .._runtime import NEVER, exact", "from .._runtime.odds import Odds"]
    return part_module(context, docstring, imports, writer.own(private), parts)


def _public(context: Context, function: n.Function) -> list[Statement]:
    private = context.names.private(function.name)
    call = p.call(private, p.atom("*given"))
    odds = _for_callers(context, call if function.rolls else exact("certain", call), function.result_type)
    logic = p.atom(private) if odds is call else function_of(["*given"], odds)
    returns = f"Odds[{context.names.annotation(_with_totals(function.result_type))}]"
    return twin(context, function, "asker", logic, p.atom(returns))


def _for_callers(context: Context, odds: Code, type: t.Type) -> Code:
    """Callers are given each pool as its total."""
    if type is t.POOL:
        return exact("total", odds)
    return method(odds, "map", p.atom("exact.with_totals")) if _holds_pools(context, type) else odds


def _with_totals(type: t.Type) -> t.Type:
    match type:
        case t.ListType(item):
            return t.ListType(_with_totals(item))
        case t.OptionalType(inner):
            return t.OptionalType(_with_totals(inner))
        case _:
            return t.NUMBER if type is t.POOL else type


def _holds_pools(context: Context, type: t.Type) -> bool:
    pending, seen = [type], set()
    while pending:
        match pending.pop():
            case t.ListType(inner) | t.OptionalType(inner):
                pending.append(inner)
            case t.RecordType(name) if name not in seen:
                seen.add(name)
                record = context.lowered.definition(name)
                assert isinstance(record, n.Shape)
                pending += [field.type for field in record.parameters]
            case t.Plain.POOL:
                return True
    return False


class _Writer:
    """Writes the private functions, each once."""

    def __init__(self, context: Context, without: frozenset[str]) -> None:
        if unknown := without.difference(NAMES):
            raise ValueError(f"No rewrite is called {min(unknown)}. They are: {', '.join(NAMES)}.")
        self.context, self.without = context, without
        self.written: set[str] = set()

    def unit(self, name: str) -> Unit:
        self.context.facts.forget_nodes()
        return Unit(
            self.context, name, Flow(self.context, self.without), [], {}, Constants(self.context, name)
        )

    def reached(self, names: Iterable[str]) -> dict[str, list[str]]:
        """The texts of these functions and of all that they call, but for those that are written."""
        found: dict[str, list[str]] = {}
        pending, key = list(names)[::-1], ("odds", sorted(self.without))
        while pending:
            name = pending.pop()
            if name not in self.written and name not in found:
                found[name], calls = self.context.piece(key, name, partial(self._texts, name))
                pending += calls
        return found

    def _texts(self, name: str) -> tuple[list[str], list[str]]:
        """Those of one function, and the functions that they call."""
        unit = self.unit(name)
        parts = [*self._functions(unit, self.context.lowered.function(name)), *unit.parts()]
        return list(map(flat, parts)), list(unit.calls)

    def own(self, reached: Mapping[str, object]) -> set[str]:
        """The private functions that stand in the place of the resolvers' own."""
        return {self.context.names.private(name) for name, parts in reached.items() if parts}

    def _functions(self, unit: Unit, function: n.Function) -> Parts:
        if function.rolls:
            return [function_odds(unit, function)]
        if not takes_some_work(function):
            return []
        # The resolver itself, but that it and the rules which it calls are memoised.
        parts = walk.descendants(*walk.logic_of(function))
        unit.calls.update({node.name: None for node in parts if isinstance(node, n.Call)})
        written = resolvers.FunctionWriter(QuickWriter(self.context, unit.constants), function).written()
        return [[REMEMBERED, written] if is_remembered(function) else [written]]


class OddsCompiler:
    """Compiles questions, and only what they reach. `run` executes code in a namespace of this one's own."""

    def __init__(self, context: Context, run: Run, without: frozenset[str]) -> None:
        self._writer = _Writer(context, without)
        self._run = run
        self._namespace: dict[str, Any] = {"exact": exact_runtime}

    def function(self, question: n.Expression, variables: Sequence[n.Variable]) -> Callable[..., Odds[Any]]:
        """It takes the values of the variables, in order."""
        context, unit = self._writer.context, self._writer.unit("question")
        writer, name = FunctionWriter(unit, ""), context.names.fresh("question")
        head = f"def {name}({', '.join(map(writer.w.local, variables))})"
        odds = _for_callers(context, writer.d.odds(walk.without_notes(question)), question.type)
        answer = p.returning(exact("ask", p.string(""), function_of([], odds)))
        reached = self._writer.reached(unit.calls)
        texts = ["\n".join(parts) for parts in reached.values()]
        texts += [*map(flat, unit.parts()), flat([p.Block(head, [answer])])]
        self._run(texts, self._writer.own(reached), self._namespace)
        self._writer.written.update(reached)
        function: Callable[..., Odds[Any]] = self._namespace.pop(name)
        return function
