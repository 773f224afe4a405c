"""Writes the parts of one Python function of odds: its names, its single lines, and its helpers."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from attrs import Factory, define

from rulewright.analysis.facts import rolls_itself
from rulewright.checking import types as t
from rulewright.lowering import nodes as n
from rulewright.lowering import walk
from rulewright.python import printer as p
from rulewright.python.amendments import assignment
from rulewright.python.context import Context
from rulewright.python.odds import stages as s
from rulewright.python.odds.amendments import amended_odds
from rulewright.python.odds.distributions import DistributionWriter, exact, function_of, method, odds_type
from rulewright.python.odds.keys import coarsen_keys
from rulewright.python.odds.lines import (
    Flow,
    Guard,
    Hold,
    Let,
    Read,
    Return,
)
from rulewright.python.odds.values import Constants, QuickWriter
from rulewright.python.printer import Assign, Code, Statement
from rulewright.python.signatures import definition

REMEMBERED = "@exact.remembered"

_INFERRED = ("int", "bool", "str")
PLACES = n.Variable("places", "places #0")


@define
class Unit:
    """What is written for one rule, table or question."""

    context: Context
    name: str
    flow: Flow
    helpers: list[list[Statement]]
    calls: dict[str, None]
    constants: Constants
    # The inputs of stages that are functions of their own, each with the type of its outcomes.
    sources: dict[n.Variable, str] = Factory(dict)

    def parts(self) -> list[list[Statement]]:
        """All but its own function, once that is written."""
        return [*self.helpers, *self.constants.parts()]


class _Values(QuickWriter):
    """Writes what rolls nothing so that it can stand anywhere, even inside a `lambda`."""

    def __init__(self, unit: Unit, outlined: Callable[[n.Expression], Code]) -> None:
        super().__init__(unit.context, unit.constants)
        self._calls, self._outlined = unit.calls, outlined

    def amended(self, node: n.Amend) -> Code:
        return self._outlined(node)

    def call(self, node: n.Call) -> Code:
        self._calls[node.name] = None
        return super().call(node)


class FunctionWriter:
    def __init__(self, unit: Unit, where: str) -> None:
        self.unit, self.flow, self.where = unit, unit.flow, where
        self.w = _Values(unit, self.outlined)
        self.d = DistributionWriter(self.w, unit.flow)
        self.states: dict[s.States, str] = {}
        self.read: frozenset[n.Variable] = frozenset()
        # Those that other passes of a loop are likely to meet too, each with the type of its outcomes.
        self.recurring: dict[s.States, str] = {}
        self._names: dict[str, str] = {}

    # Functions of their own

    def helper(
        self,
        purpose: str,
        variables: Iterable[n.Variable],
        returns: str,
        write: Callable[[FunctionWriter], list[Statement]],
        memo: str = REMEMBERED,
    ) -> str:
        """Defines a function of some variables, and gives its name."""
        given = list(variables)
        name = self.w.names.fresh(f"{self.unit.name}_{purpose}")
        inner = FunctionWriter(self.unit, self.where)
        heads = [p.atom(f"{inner.d.name(variable)}: {self.annotation(variable)}") for variable in given]
        lines: list[Statement] = [memo] if memo and self.flow.held.isdisjoint(given) else []
        self.unit.helpers.append(lines)
        lines.append(definition(name, heads, returns, write(inner)))
        return name

    def outlined(self, node: n.Expression) -> Code:
        """A call of a new function, memoised by what it reads, for its value or, if random, its odds."""
        random, annotation = self.flow.is_random(node), self.w.names.annotation(node.type)
        for inner in walk.descendants(node):
            if isinstance(inner, n.Local):
                self.flow.types.setdefault(inner.variable, inner.type)
        node, standing_for = coarsen_keys(node, self.flow) if random else (node, {})

        def write(inner: FunctionWriter) -> list[Statement]:
            if not random:
                name = inner.w.fresh("value")
                return [*inner.assigned(name, node, node.type), f"return {name}"]
            return amended_odds(inner.d, node) if isinstance(node, n.Amend) else inner.d.returned(node)

        variables = self.flow.in_order(self.flow.facts.free(node))
        name = self.helper(self._purpose(), variables, odds_type(annotation) if random else annotation, write)
        return p.call(
            name,
            *(
                self.w.code(standing_for[each]) if each in standing_for else p.atom(self.d.name(each))
                for each in variables
            ),
        )

    def shared(self, node: n.Expression) -> Code:
        """Its odds; by a function of their own, if they take some finding and many calls will share them."""
        sources = sum(map(rolls_itself, walk.descendants(node)))
        plain = self.flow.held.isdisjoint(self.flow.facts.free(node))
        if sources > 1 and plain and coarsen_keys(node, self.flow)[1]:
            return self.outlined(node)
        return self.d.odds(node)

    def arguments(self, variables: Iterable[n.Variable]) -> list[Code]:
        return [p.atom(self.d.name(variable)) for variable in variables]

    def _purpose(self) -> str:
        return self.where.partition(".")[2] or "part"

    def assigned(self, name: str, node: n.Expression, type: t.Type) -> list[Statement]:
        lines = assignment(self.w, name, node, type)
        lines = [*self.w.take_prelude(), *lines]
        return lines[1:] if lines[0] == "" else lines

    # Names and types

    def annotation(self, variable: n.Variable) -> str:
        if variable == PLACES:
            return "exact.Places"
        if variable in self.unit.sources:
            return odds_type(self.unit.sources[variable])
        annotation = self.w.names.annotation(self.flow.types[variable])
        return odds_type(annotation) if variable in self.flow.held else annotation

    def outcome_type(self, states: s.States) -> str:
        annotations = ", ".join(map(self.annotation, states.variables))
        return f"tuple[{annotations or '()'}]" if states.tupled else annotations

    def outcome(self, states: s.States, wanted: Iterable[n.Variable] | None = None) -> Code:
        """As a value; or, with `wanted`, as the target of a `for`."""
        named = states.variables if wanted is None else set(wanted)
        names = [p.atom(self.d.name(variable) if variable in named else "_") for variable in states.variables]
        return p.tuple_of(names) if states.tupled else names[0]

    def name(self, stem: str) -> str:
        """One name for the whole function, for what always has the same type."""
        if stem not in self._names:
            self._names[stem] = self.w.fresh(stem)
        return self._names[stem]

    def define(self, states: s.States, stem: str, code: Code, outcome: str = "") -> Assign:
        name = self.states[states] = self.w.fresh(stem)
        return Assign(name, code, odds_type(outcome or self.outcome_type(states)))

    # Lines

    def answered(self, body: list[Statement], states: s.States) -> list[Statement]:
        odds, last = self.states[states], body[-1]
        if isinstance(last, Assign) and last.target == odds:
            return [*body[:-1], p.returning(last.value)]
        return [*body, f"return {odds}"]

    def line(self, line: Let | Hold | Guard, in_loop: bool = True) -> Statement:
        self.where = line.where
        if isinstance(line, Guard):
            assert isinstance(line.failure, n.Fail)
            return p.when(
                p.negated(self.w.code(line.condition)), p.affix("raise ", self.w.error(line.failure))
            )
        code = self.draw(line, in_loop) if isinstance(line, Hold) else self.w.code(line.value)
        if line.target not in self.read:
            return Assign("_", code)
        annotation, name = self.annotation(line.target), self.d.name(line.target)
        return Assign(name, code, "" if annotation in _INFERRED else annotation)

    def draw(self, line: Let | Hold | Read, in_loop: bool = False) -> Code:
        """In a loop, all but the simplest are memoised, as many states tend to roll alike."""
        self.where = line.where
        if isinstance(line, Read):
            if line.folds == "fields":
                return exact("fields_of", self.draw(Let(line.item, line.value, line.where), in_loop))
            if not in_loop:
                return self.d.read(line)
            variables, returns = self.flow.in_order(self.flow.reads(line)), odds_type(self.drawn_type(line))
            name = self.helper(
                self._purpose(), variables, returns, lambda inner: [p.returning(inner.d.read(line))]
            )
            return p.call(name, *self.arguments(variables))
        node = line.value
        if self.is_looked_up(node) or (in_loop and self._chooses_a_call(node)):
            return self.d.odds(node)
        return self.outlined(node) if in_loop else self.shared(node)

    def is_looked_up(self, node: n.Expression) -> bool:
        """Whether a memo of its odds would add nothing to those of what it calls."""
        dice = node.operands[0] if isinstance(node, n.Apply) and node.operation == "total" else node
        is_dice = isinstance(dice, n.Apply) and dice.operation == "dice"
        direct = is_dice or isinstance(node, n.Call | n.Local)
        return direct and not any(map(self.flow.is_random, walk.children(dice)))

    def _chooses_a_call(self, node: n.Expression) -> bool:
        if not isinstance(node, n.Cases) or any(self.flow.is_random(each.test) for each in node.branches):
            return False
        values = [*(each.value for each in node.branches), node.otherwise]
        return all(self.flow.is_random(value) and self.is_looked_up(value) for value in values)

    def odds_stem(self, line: Let | Read) -> str:
        named = (
            line.target if isinstance(line, Let) else line.item if line.folds == "fields" else line.targets[0]
        )
        return f"{named.name}_odds"

    def drawn_type(self, line: Let | Read) -> str:
        if isinstance(line, Let):
            return self.annotation(line.target)
        if line.folds == "fields":
            return "exact.Row"
        are_whole = line.folds != "unordered" and set(line.folds) <= {"sum"}
        return "tuple[int, ...]" if are_whole else self.outcome_type(s.States(line.targets, True))

    def of_one(self, states: s.States, line: Return) -> Code:
        """The odds of an expression, where the states are those of a single step."""
        self.where = line.where
        (outcome,), odds = states.variables, p.atom(self.states[states])
        if not self.flow.is_random(line.value):
            return self.d.mapped(odds, outcome, line.value)
        return method(odds, "then", function_of([self.d.name(outcome)], self.d.odds(line.value)))
