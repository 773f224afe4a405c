"""Typed expressions -> Python expressions that give their distributions.

The parts of one expression roll dice of their own, so each part's distribution is found alone and they are
then put together. Whatever rolls nothing is written by the resolvers' own writer.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol

from attrs import evolve

from rulewright.checking import expressions as e
from rulewright.checking import types as t
from rulewright.checking import walk
from rulewright.checking.rewriting import with_children
from rulewright.python import printer as p
from rulewright.python.expressions import ExpressionWriter
from rulewright.python.facts import whole_constant
from rulewright.python.odds.lines import Flow, Read, Reading
from rulewright.python.odds.shortcuts import extreme_or_failure
from rulewright.python.odds.trees import is_finite, surely_has_dice
from rulewright.python.printer import Block, Code, Level, Statement

_FOLDS = ("sum", "count", "any", "all", "min", "max")
_LONGEST_SUBJECT = 60
_MOST_NESTED = 3  # operands that are rolled, each inside the last
_AS_FUNCTIONS = {"map": "mapped", "then": "followed", "pair": "paired"}


class Outliner(Protocol):
    def need(self, name: str) -> None:
        """Notes that the code calls this rule or table."""

    def outlined(self, node: e.Expression) -> Code:
        """A call of a new function that gives the expression's value or, if it is random, its odds."""


def exact(function: str, *arguments: Code) -> Code:
    return p.call(f"exact.{function}", *arguments)


def method(odds: Code, name: str, *arguments: Code) -> Code:
    if len(odds.flat) > _LONGEST_SUBJECT:
        return exact(_AS_FUNCTIONS[name], odds, *arguments)
    return p.call(f"{odds.tight}.{name}", *arguments)


def function_of(parameters: Sequence[str], body: Code) -> Code:
    if not parameters and body.shape == "list" and not body.items and body.before[:-1].isidentifier():
        return p.atom(body.before[:-1])
    return p.affix(
        f"lambda {', '.join(parameters)}: " if parameters else "lambda: ", body, level=Level.LAMBDA
    )


class DistributionWriter:
    def __init__(self, w: ExpressionWriter, flow: Flow, outliner: Outliner) -> None:
        self.w = w
        self.flow = flow
        self.outliner = outliner
        self.rollers: dict[e.Variable, str] = {}  # functions that give a distribution: `usual` and `again`
        self._outlined: list[e.Expression] = []  # kept, as the writer knows them by their addresses

    def name(self, variable: e.Variable) -> str:
        if variable in self.flow.held and variable.key not in self.w.locals:
            self.w.locals[variable.key] = self.w.fresh(f"{variable.name}_odds")
        return self.w.local(variable)

    def prepare(self, *roots: e.Expression, amended_here: bool = False) -> None:
        """Makes expressions that roll nothing fit to stand anywhere, even inside a `lambda`."""
        pending = list(reversed(roots))
        while pending:
            node = pending.pop()
            if isinstance(node, e.Amended) and not amended_here:
                if id(node) not in self.w.known:
                    self._outlined.append(node)
                    self.w.known[id(node)] = self.outliner.outlined(node).flat
            elif not (isinstance(node, e.BuiltIn) and node.name in ("chance", "mean")):
                if isinstance(node, e.Call):
                    self.outliner.need(node.rule)
                pending += reversed(walk.children(node))

    def value(self, node: e.Expression) -> Code:
        self.prepare(node)
        return self.w.code(node)

    def returned(
        self, node: e.Expression, write: Callable[[e.Expression], Code] | None = None
    ) -> list[Statement]:
        """Statements that return the distribution, with an `if` for each case that no dice decide."""
        lines: list[Statement] = []
        while isinstance(node, e.Choice) and self.flow.is_random(node):
            first = node.branches[0]
            if self.flow.is_random(first.condition):
                break
            lines.append(
                Block(p.affix("if ", self.value(first.condition)), self.returned(first.value, write))
            )
            if (rest := _other_cases(node)) is None:
                return [*lines, p.affix("raise ", self.w.no_case())]
            node = rest
        return [*lines, p.affix("return ", (write or self.odds)(node))]

    def odds(self, node: e.Expression) -> Code:
        if not self.flow.is_random(node):
            if isinstance(node, e.Constant) and isinstance(node.value, bool):
                return p.atom("exact.YES" if node.value else "exact.NO")
            if isinstance(node, e.List) and not node.items:
                return p.atom("exact.EMPTY")
            return exact("certain", self.value(node))
        return self._combined(node) if self._rolls_only_operands(node) else self._source(node)

    # Expressions that do no more than work out a value from their operands

    def _rolls_only_operands(self, node: e.Expression) -> bool:
        """Whether all its dice are in operands that it always evaluates, and it has no shortcut."""
        random = self.flow.is_random
        match node:
            case e.Choice() if self._picks(node):
                return False
            case e.Logical() | e.Choice() | e.Times():
                return not any(map(random, walk.children(node)[1:]))
            case e.ConvertInside(value, _, item):
                return isinstance(value.type, t.OptionalType) and not random(item)
            case e.Local() | e.Keep() | e.Sift() | e.Comprehension() | e.List() | e.Amended():
                return False
            case e.Convert("total" | "dice") | e.ListOperation("+"):
                return False
            case e.Compare(_, left, right):
                return random(right) or self._rolls_only_operands(left) or not isinstance(left.type, t.Whole)
            case e.BuiltIn(name, (_,)):
                return name not in _FOLDS
            case e.Arithmetic("+", left, right):
                return not (random(left) and random(right) and is_finite(left.type) and is_finite(right.type))
            case _:
                return not self.flow.facts.rolls_itself(node)

    def _picks(self, node: e.Choice) -> bool:
        """Whether it only picks one of two fixed values, by a test that has odds of its own."""
        test, *values = walk.children(node)
        fixed = len(values) == 2 and all(isinstance(value, e.Constant | e.Member) for value in values)
        return fixed and self.flow.is_random(test) and not self._rolls_only_operands(test)

    def _combined(self, node: e.Expression) -> Code:
        drawn: list[tuple[str, Code]] = []

        def take_out(part: e.Expression, alone: bool) -> e.Expression:
            """`D6 + 1 >= needed` is one function of the die, rather than two."""
            if not self.flow.is_random(part):
                return part
            if part is node or (alone and self._rolls_only_operands(part)):
                count = sum(map(self.flow.is_random, walk.children(part)))
                if part is node or count == 1:
                    return with_children(part, lambda child: take_out(child, count == 1))
            odds, outcome = self.odds(part), self._outcome_of(part)
            drawn.append((self.name(outcome.variable), odds))
            return outcome

        body = self.value(take_out(node, True))
        names, parts = zip(*drawn, strict=True)
        function = function_of(names, body)
        if len(parts) > 2:
            return exact("joint", function, *parts)
        return (
            method(parts[0], "pair", parts[1], function) if parts[1:] else method(parts[0], "map", function)
        )

    def _outcome_of(self, node: e.Expression) -> e.Local:
        match node:
            case e.Local(variable):
                stem = variable.name
            case e.Call(stem) | e.Lookup(stem):
                pass
            case e.Convert("total", e.Local(variable)):
                stem = variable.name
            case e.Convert("total" | "roll"):
                stem = "roll"
            case _:
                stem = "outcome"
        return self.flow.local(self.flow.standing_for(stem, node))

    def _given(self, operands: Sequence[e.Expression], write: Callable[..., Code]) -> Code:
        """Rolls those of some operands that are random, and then `write`s with operands that are not."""
        random = [operand for operand in operands if self.flow.is_random(operand)]
        if len(random) > _MOST_NESTED:
            parts = [self.odds(operand) for operand in random]
            outcomes = [self._outcome_of(operand) for operand in random]
            names, rolled = [self.name(outcome.variable) for outcome in outcomes], iter(outcomes)
            rest = self._given(
                [next(rolled) if self.flow.is_random(each) else each for each in operands], write
            )
            chosen = self.w.fresh("chosen")
            each_way = exact("joint", function_of(names, rest), *parts)
            return method(each_way, "then", function_of([chosen], p.atom(chosen)))
        for index, operand in enumerate(operands):
            if self.flow.is_random(operand):
                odds, outcome = self.odds(operand), self._outcome_of(operand)
                rest = self._given([*operands[:index], outcome, *operands[index + 1 :]], write)
                return method(odds, "then", function_of([self.name(outcome.variable)], rest))
        self.prepare(*operands)
        return write(*operands)

    # Expressions that roll dice themselves, skip some, or have a shortcut

    def _source(self, node: e.Expression) -> Code:
        w, odds = self.w, self.odds
        match node:
            case e.Local(variable):
                return (
                    p.call(self.rollers[variable])
                    if variable in self.rollers
                    else p.atom(self.name(variable))
                )
            case e.Dice(count):
                return self._given([count], lambda count: self._dice("dice", count, node.sides))
            case e.Convert("total", e.Dice(count, sides)):
                return self._given([count], lambda count: self._dice("roll", count, sides))
            case e.Convert("total", e.Keep(e.Dice(count, sides), action, end, kept)):
                how = p.string(action), p.string(end)
                return self._given(
                    [count, kept],
                    lambda count, kept: self._dice("roll_some", count, sides, *how, w.code(kept)),
                )
            case e.Convert("total", pool):
                return exact("total", odds(pool))
            case e.Convert("dice", pool):
                return exact("dice_in", odds(pool))
            case e.Convert("roll", amount):
                return self._given([amount], lambda amount: exact("roll_amount", w.code(amount), w.place))
            case e.Keep(pool, action, end, count):
                how = p.string(action), p.string(end)
                return self._given([count], lambda count: exact("keep", odds(pool), *how, w.code(count)))
            case e.Sift(pool, action, form):
                bounds, faces = walk.children(node)[1:], form.replace(" ", "_")
                return self._given(
                    bounds, lambda *ends: exact(action, odds(pool), exact(faces, *map(w.code, ends)))
                )
            case e.Arithmetic(_, left, right):
                return exact("plus", odds(left), odds(right))
            case e.Compare(operator, left, right):
                return exact("compare", odds(left), p.string(operator), self.value(right))
            case e.Logical():
                return self._logical(node)
            case e.Choice():
                return self._choice(node)
            case e.Call() | e.Lookup():
                return self._given(walk.children(node), lambda *values: self._call(node, values))
            case e.Amended():
                return self.outliner.outlined(node)
            case e.BuiltIn():
                return self._fold(node)
            case e.ConvertInside(value, variable, item) if isinstance(value.type, t.OptionalType):
                name = w.local(variable)
                self.flow.bounds.pop(variable.key, None)
                converted = p.ternary(p.atom(f"{name} is None"), exact("certain", p.atom("None")), odds(item))
                return method(odds(value), "then", function_of([name], converted))
            case _:
                return self._list(node)

    def _dice(self, function: str, count: e.Expression, sides: int, *details: Code) -> Code:
        few = (whole_constant(count) or 100) < 100
        return exact(
            function, self.w.code(count), p.number(sides), *details, *([] if few else [self.w.place])
        )

    def _call(self, node: e.Call | e.Lookup, values: Sequence[e.Expression]) -> Code:
        name = walk.named_by(node) or ""
        called = self.flow.facts.declarations[name]
        if isinstance(node, e.Lookup):
            arguments = self.w.keys(called, values)
        else:
            given = [
                evolve(argument, value=value) for argument, value in zip(node.arguments, values, strict=True)
            ]
            arguments = self.w.arguments(called, given)
        self.outliner.need(name)
        return p.call(self.w.names.private(name), *arguments)

    def _logical(self, node: e.Logical) -> Code:
        if self.flow.is_random(node.left):
            function = "both" if node.operator == "and" else "either"
            return exact(function, self.odds(node.left), function_of([], self.odds(node.right)))
        if node.operator == "and":
            return p.ternary(self.value(node.left), self.odds(node.right), p.atom("exact.NO"))
        return p.ternary(self.value(node.left), p.atom("exact.YES"), self.odds(node.right))

    def _choice(self, node: e.Choice) -> Code:
        test, rest = node.branches[0].condition, _other_cases(node)
        if self._picks(node):
            return exact("pick", self.odds(test), *map(self.value, walk.children(node)[1:]))
        random = self.flow.is_random(test)
        holds, then = self.odds(test) if random else self.value(test), self.odds(node.branches[0].value)
        otherwise = p.call("rt.fail", self.w.no_case()) if rest is None else self.odds(rest)
        if random:
            return exact("choose", holds, function_of([], then), function_of([], otherwise))
        return p.ternary(holds, then, otherwise)

    def _fold(self, node: e.BuiltIn) -> Code:
        (items,) = node.arguments
        odds, item = self.odds(items), items.type.item if isinstance(items.type, t.ListType) else None
        if item is None and node.name == "count":
            return exact("count_dice", odds)
        if item is None:
            odds = exact("extreme_die", odds, p.string("highest" if node.name == "max" else "lowest"))
            if surely_has_dice(items):
                return odds
            outcome = self.flow.local(self.flow.fresh("die", t.NUMBER))
            answer = extreme_or_failure(node, outcome)
        elif node.name == "count":
            return exact("sum_of" if item is t.FLAG else "length_of", odds)
        elif node.name == "sum" and is_finite(item):
            return exact("sum_of", odds)
        elif node.name == "sum" and isinstance(item, t.Fractional):
            return exact("sum_of_fractions", odds)
        else:
            odds = exact("boiled_down", odds, p.atom(node.name))
            outcome = self.flow.local(self.flow.fresh("items", items.type))
            answer = evolve(node, arguments=(outcome,))
        return method(odds, "map", function_of([self.name(outcome.variable)], self.value(answer)))

    def _list(self, node: e.Expression) -> Code:
        def listing(*items: e.Expression) -> e.List:
            return e.List(items, type=node.type, span=node.span)

        match node:
            case e.Times(count, body):
                return self._given(
                    [count],
                    lambda count: exact(
                        "times", self.w.code(count), function_of([], self.odds(body)), self.w.place
                    ),
                )
            case e.List((only,)):
                return exact("single", self.odds(only))
            case e.List(items):
                return exact("joined", p.listing("[", [self.odds(listing(item)) for item in items], "]"))
            case e.ListOperation(_, left, right):
                return exact("joined", p.listing("[", [self.odds(left), self.odds(right)], "]"))
            case e.ConvertInside(value, variable, item):
                return self._list(
                    e.Comprehension((e.Loop(variable, value, None),), item, type=node.type, span=node.span)
                )
            case e.Comprehension((loop, *loops), item):
                part: e.Expression = evolve(node, loops=tuple(loops)) if loops else listing(item)
                if loop.condition is not None:
                    part = e.Choice(
                        (e.Branch(loop.condition, part),), listing(), type=node.type, span=node.span
                    )
                assert isinstance(loop.items.type, t.ListType)
                self.flow.types[loop.variable] = loop.items.type.item
                self.flow.bounds.pop(loop.variable.key, None)
                random = self.flow.is_random(loop.items)
                over = self.odds(loop.items) if random else self.value(loop.items)
                function = function_of([self.w.local(loop.variable)], self.odds(part))
                return exact("each" if random else "for_each", over, function)
            case _:
                raise ValueError(f"{type(node).__name__} rolls no dice of its own.")

    def read(self, line: Read) -> Code:
        odds, item = self.odds(line.value), self.w.local(line.item)
        if line.scores:
            return exact("tallies", odds, *(function_of([item], self.value(score)) for score in line.scores))
        self.flow.held.add(line.item)
        return exact("read", odds, *(self._reading(reading, item) for reading in line.readings))

    def _reading(self, reading: Reading, pool: str) -> Code:
        details = [p.string(reading.statistic)]
        if not isinstance(reading.part, e.Local):
            details.append(function_of([pool], self.odds(reading.part)))
        if reading.cap is not None:
            details.append(p.affix("cap=", p.number(reading.cap)))
        return exact("Reading", *details)


def _other_cases(node: e.Choice) -> e.Expression | None:
    return evolve(node, branches=node.branches[1:]) if node.branches[1:] else node.otherwise
