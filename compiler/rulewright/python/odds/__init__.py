"""A typed book -> Python that finds exact odds.

lines.py          a rule as lines in which every variable is bound once
shortcuts.py      dead steps dropped; pools, lists and records cut down to what is read from them
keys.py           what a roll's odds are remembered by
stages.py         which steps the states carry, line by line
functions.py      that plan as Python functions
distributions.py  one expression's distribution
amendments.py     that of an amended step
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import types as t
from rulewright.checking import walk
from rulewright.python import printer as p
from rulewright.python.context import Context
from rulewright.python.declarations import is_function, logic
from rulewright.python.modules import alias_lines, joined, part_module
from rulewright.python.odds.distributions import exact, function_of, method
from rulewright.python.odds.functions import REMEMBERED, FunctionWriter, Unit, rule_odds, table_odds
from rulewright.python.odds.lines import Flow
from rulewright.python.odds.trees import Facts
from rulewright.python.printer import Code, Statement
from rulewright.python.signatures import public_function
from rulewright.runtime import exact as exact_runtime
from rulewright.runtime.odds import Odds

__all__ = ["OddsCompiler", "odds_module"]

_WORTH_REMEMBERING = 30  # operations, of a rule that rolls nothing
_LONG_LINE = re.compile(rf"^.{{{p.WIDTH},}}[(\[,:]$", re.MULTILINE)


def odds_module(context: Context, prose: Mapping[str, str]) -> str:
    """The text of a book's `odds.py`."""
    functions = [
        each
        for each in context.declarations.values()
        if isinstance(each, b.Rule | b.Table) and is_function(each)
    ]
    private = _Writer(context).reached(each.name for each in functions if each.rolls)
    parts: list[list[Statement]] = []
    for each in functions:
        parts += [[_public(context, each, prose.get(each.name, ""))], *private.get(each.name, ())]
        parts.append(alias_lines(context, each))
    docstring = f"{context.book.title}: the exact odds of each rule and table."
    return part_module(
        context,
        docstring,
        _with_long_lines_marked(joined(parts)),
        ["from .._runtime.odds import Odds"] if functions else [],
    )


def _with_long_lines_marked(text: str) -> str:
    """Long names can leave a line with nowhere to break."""
    return _LONG_LINE.sub(r"\g<0>  # noqa: E501", text)


def _public(context: Context, declaration: b.Rule | b.Table, prose: str) -> Statement:
    name, type = declaration.name, declaration.result_type

    def body(arguments: list[Code]) -> list[Statement]:
        call = p.call(context.names.private(name), *arguments)
        return [_asked(context, name, call if declaration.rolls else exact("certain", call), type)]

    returns = f"Odds[{context.names.annotation(_with_totals(type))}]"
    doc = f"{declaration.title}: exact odds.\n\n{prose.strip()}"
    return public_function(context, declaration, returns, body, doc=doc)


def _asked(context: Context, where: str, odds: Code, type: t.Type) -> Statement:
    if type is t.POOL:
        odds = exact("total", odds)
    elif _holds_pools(context, type):
        odds = method(odds, "map", p.atom("exact.with_totals"))
    return p.affix("return ", exact("ask", p.string(where), function_of([], odds)))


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
                pending += [field.type for field in walk.inputs_of(context.declarations[name])]
            case t.Plain.POOL:
                return True
    return False


class _Writer:
    """Writes the private functions, each once."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.facts = Facts(context.declarations)
        self.written: set[str] = set()

    def unit(self, name: str) -> Unit:
        self.facts.forget_nodes()
        return Unit(self.context, name, Flow(self.context, self.facts), [], {})

    def reached(self, names: Iterable[str]) -> dict[str, list[list[Statement]]]:
        found = {}
        pending = list(names)[::-1]
        while pending:
            name = pending.pop()
            if name not in self.written and name not in found:
                unit = self.unit(name)
                found[name] = [*self._functions(unit, self.context.declarations[name]), *unit.helpers]
                pending += unit.calls
        return found

    def _functions(self, unit: Unit, declaration: b.Declaration) -> list[list[Statement]]:
        assert isinstance(declaration, b.Rule | b.Table)
        if declaration.rolls:
            return [
                rule_odds(unit, declaration)
                if isinstance(declaration, b.Rule)
                else table_odds(unit, declaration)
            ]
        if self.context.work.of(declaration.name).operations < _WORTH_REMEMBERING:
            return []
        # The resolver itself, but that it and the rules which it calls remember their answers.
        calls = walk.descendants(*walk.logic_of(declaration))
        unit.calls.update({node.rule: None for node in calls if isinstance(node, e.Call)})
        return [[REMEMBERED, *logic(self.context, declaration)[-1]]]


class OddsCompiler:
    """Compiles questions, and only what they reach. `run` executes text in a namespace of this one's own."""

    def __init__(self, context: Context, run: Callable[[str, dict[str, Any]], None]) -> None:
        self._writer = _Writer(context)
        self._run = run
        self._namespace: dict[str, Any] = {"exact": exact_runtime}

    def function(self, question: e.Expression, variables: Sequence[e.Variable]) -> Callable[..., Odds[Any]]:
        """It takes the values of the variables, in order."""
        context, unit = self._writer.context, self._writer.unit("question")
        writer = FunctionWriter(unit, "")
        # A chance has very many digits, and is the one number that may.
        writer.w.limits_numbers = not any(
            isinstance(node, e.BuiltIn) and node.name in ("chance", "mean")
            for node in walk.descendants(question)
        )
        name = context.names.fresh("question")
        head = f"def {name}({', '.join(map(writer.w.local, variables))})"
        answer = _asked(context, "", writer.d.odds(question), question.type)
        reached = self._writer.reached(unit.calls)
        parts = [part for functions in reached.values() for part in functions]
        self._run(joined([*parts, *unit.helpers, [p.Block(head, [answer])]]), self._namespace)
        self._writer.written.update(reached)
        function: Callable[..., Odds[Any]] = self._namespace.pop(name)
        return function
