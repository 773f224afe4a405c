"""Rewrites that cut a pool or list down to what is read from it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal

from attrs import evolve

from rulewright.checking.types import FLAG, NUMBER, POOL, ListType
from rulewright.lowering import nodes as n
from rulewright.lowering import walk
from rulewright.lowering.expressions import number
from rulewright.lowering.operations import COMPARISONS, KEEPING, Operation
from rulewright.python.odds.lines import (
    Flow,
    Fold,
    Guard,
    Hold,
    Let,
    Line,
    Read,
    Reading,
    Return,
    is_finite,
    rewritten,
)

_STATISTICS: dict[Operation, Literal["total", "count", "max", "min"]] = {
    "total": "total",
    "count_dice": "count",
    "highest_die": "max",
    "lowest_die": "min",
}
_TALLIES: dict[Operation, str] = {
    "sum": "sum",
    "length": "count",
    "count_true": "count",
    "any": "any",
    "all": "all",
    "highest": "highest",
    "lowest": "lowest",
}


def part_of_pool(node: n.Expression) -> tuple[n.Expression, list[n.Expression]]:
    """The pool that some dice are kept, dropped or sifted from, and the numbers that say which."""
    operands: list[n.Expression] = []
    while isinstance(node, n.Apply) and (node.operation in KEEPING or node.operation == "showing"):
        operands += node.operands[1:]
        node = node.operands[0]
    return node, operands


class Mentions:
    """Replaces what is read from one variable, if all of its mentions are of a kind that `replace` knows."""

    def __init__(self, variable: n.Variable, below: Sequence[Line], flow: Flow) -> None:
        self.variable, self.below, self.flow = variable, below, flow
        self.first = next((at for at, line in enumerate(below) if variable in flow.reads(line)), 0)
        self._known = flow.read_from_above(below[self.first :]) - {variable}

    def is_ready(self, node: n.Expression, *bound: n.Variable) -> bool:
        """Whether it can be worked out ahead of the first mention."""
        facts = self.flow.facts
        if any(isinstance(part, n.Usual) for part in walk.descendants(node)):
            return False
        known = facts.free(node).difference(bound) <= self._known
        return known and not self.flow.is_random(node) and not facts.can_fail(node)

    def is_mention(self, node: n.Expression) -> bool:
        return isinstance(node, n.Local) and node.variable == self.variable

    def replaced(self, replace: Callable[[n.Expression], n.Expression | None]) -> list[Line] | None:
        def change(node: n.Expression) -> n.Expression:
            if self.variable not in self.flow.facts.free(node):
                return node
            return replace(node) or walk.with_children(node, change)

        lines = [
            rewritten(line, change) if self.variable in self.flow.reads(line) else line for line in self.below
        ]
        return None if self.variable in self.flow.read_from_above(lines) else lines


def read_statistics(step: Let, below: list[Line], flow: Flow) -> list[Line] | None:
    """A pool or list of which only totals, counts and extremes are read is drawn as those numbers.

    Before:  thrown = 12D6; result thrown + count(thrown showing 6)
    After:   total, sixes = one draw from 12D6; result total + sixes
    """
    if "read_statistics" in flow.without:
        return None
    mentions = Mentions(step.target, below, flow)
    reader = _PoolReader(step, mentions) if flow.types[step.target] is POOL else _ListReader(step, mentions)
    lines = mentions.replaced(reader.replace)
    if lines is None or not reader.found:
        return None
    before, after = lines[: mentions.first], lines[mentions.first :]
    if before:  # what is read may rest on these lines, so the roll waits for them
        flow.held.add(step.target)
        held = Hold(step.target, step.value, step.where)
        return [held, *before, reader.line(flow.local(step.target), after), *after]
    return [reader.line(step.value, after), *after]


class _PoolReader:
    def __init__(self, step: Let, mentions: Mentions) -> None:
        self.step, self.mentions, self.flow = step, mentions, mentions.flow
        self.item = self.flow.fresh("pool", POOL)
        self.found: dict[tuple[str, n.Expression], tuple[n.Variable, Reading, n.Expression]] = {}

    def replace(self, node: n.Expression) -> n.Expression | None:
        if not isinstance(node, n.Apply) or node.operation not in _STATISTICS:
            return None
        (part,) = node.operands
        reading = Reading(_STATISTICS[node.operation], part)
        pool, operands = part_of_pool(part)
        if not self.mentions.is_mention(pool) or not all(map(self.mentions.is_ready, operands)):
            return None
        key = reading.statistic, part
        if key not in self.found:
            self.found[key] = (
                self.flow.fresh(self._name(reading), node.type),
                reading,
                node,
            )
        value = self.flow.local(self.found[key][0])
        return extreme_or_failure(node, value) if node.fails else value

    def _name(self, reading: Reading) -> str:
        whole = reading.statistic == "total" and isinstance(reading.part, n.Local)
        return self.step.target.name if whole else f"{self.step.target.name}_{reading.statistic}"

    def _of(self, node: n.Expression, pool: n.Expression) -> n.Expression:
        return self.flow.facts.substitute(node, {self.step.target: pool})

    def line(self, pool: n.Expression, below: Sequence[Line]) -> Line:
        targets, readings, nodes = zip(*self.found.values(), strict=True)
        if len(targets) == 1 and readings[0].statistic in ("total", "count"):
            return Let(targets[0], self._of(nodes[0], pool), self.step.where)
        capped = tuple(
            Reading(
                reading.statistic,
                self._of(reading.part, self.flow.local(self.item)),
                cap_counts(target, below, self.flow) if reading.statistic == "count" else None,
            )
            for target, reading in zip(targets, readings, strict=True)
        )
        return Read(targets, pool, self.item, capped, (), self.step.where)


def extreme_or_failure(node: n.Apply, die: n.Expression) -> n.Expression:
    """The highest or lowest of a pool, given that die; 0 stands for an empty pool, and fails as it would."""
    numbers = ListType(NUMBER)
    there = n.Branch(_compared(die, ">", 0), n.Apply("list", (die,), type=numbers))
    dice = n.Cases((there,), n.Apply("list", (), type=numbers), type=numbers)
    return evolve(
        node, operation="highest" if node.operation == "highest_die" else "lowest", operands=(dice,)
    )


def _compared(node: n.Expression, operator: Literal[">", "=="], limit: int) -> n.Expression:
    return n.Apply(operator, (node, number(limit)), type=FLAG)


def cap_counts(counter: n.Variable, below: Sequence[Line], flow: Flow) -> int | None:
    """A count that is only compared with constants saturates. Gives the cap, if there is one.

    Before:  sixes = count(thrown showing 6); result sixes >= 2
    After:   sixes = min(count(thrown showing 6), 2); result sixes >= 2
    """
    if "cap_counts" in flow.without:
        return None
    highest = 0
    for index, line in enumerate(below):
        if counter not in flow.reads(line):
            continue
        if isinstance(line, Let) and isinstance(line.value, n.Local):
            found = cap_counts(line.target, below[index + 1 :], flow)
        elif isinstance(line, Let | Return):
            found = _threshold_in(line.value, counter, flow)
        elif isinstance(line, Guard) and counter not in flow.facts.free(line.failure):
            found = _threshold_in(line.condition, counter, flow)
        else:
            found = None
        if found is None:
            return None
        highest = max(highest, found)
    return highest


def _threshold_in(node: n.Expression, counter: n.Variable, flow: Flow) -> int | None:
    if counter not in flow.facts.free(node):
        return 0
    if isinstance(node, n.Local):
        return None
    parts = walk.children(node)
    if isinstance(node, n.Apply) and len(parts) == 2 and any(isinstance(part, n.Local) for part in parts):
        counter_first = isinstance(parts[0], n.Local)
        bound = _constant(parts[1] if counter_first else parts[0], flow)
        if bound is not None and node.operation == "min":
            return bound
        if bound is not None and node.operation in COMPARISONS:
            return bound if node.operation in ((">=", "<") if counter_first else ("<=", ">")) else bound + 1
    found = [_threshold_in(part, counter, flow) for part in parts]
    return None if None in found else max(bound for bound in found if bound is not None)


def _constant(node: n.Expression, flow: Flow) -> int | None:
    definition = flow.context.lowered.definition
    while isinstance(node, n.Global) and isinstance(value := definition(node.name), n.Value):
        node = value.value
    return walk.whole_constant(node)


class _ListReader:
    def __init__(self, step: Let, mentions: Mentions) -> None:
        self.step, self.mentions, self.flow = step, mentions, mentions.flow
        type = self.flow.types[step.target]
        assert isinstance(type, ListType)
        self.item = self.flow.fresh("item", type.item)
        self.found: dict[tuple[Fold, n.Expression], n.Variable] = {}

    def replace(self, node: n.Expression) -> n.Expression | None:
        if isinstance(node, n.Apply) and node.operation == "in":
            return self.replace(any_equal(node, self.flow))
        if not isinstance(node, n.Apply) or node.operation not in _TALLIES:
            return None
        (items,), name = node.operands, _TALLIES[node.operation]
        value: n.Expression = self.flow.local(self.item)
        condition: n.Expression | None = None
        match items:
            case n.For((loop,), item) if self.mentions.is_mention(loop.items):
                parts = [item] if loop.condition is None else [item, loop.condition]
                if not all(self.mentions.is_ready(part, loop.variable) for part in parts):
                    return None
                value, *tests = (self.flow.facts.substitute(part, {loop.variable: value}) for part in parts)
                condition = tests[0] if tests else None
            case _ if not self.mentions.is_mention(items):
                return None
        assert isinstance(items.type, ListType)
        if node.operation == "highest" or node.operation == "lowest":
            score: n.Expression = n.Apply("list", (value,), type=items.type)
            if condition is not None:
                score = n.Cases(
                    (n.Branch(condition, score),), n.Apply("list", (), type=items.type), type=items.type
                )
            return evolve(node, operands=(self._folded(node.operation, score, name),))
        if name == "sum":
            if not is_finite(items.type.item):
                return None
        elif items.type.item is not FLAG:
            value = number(1)
        else:
            value = _only_if(n.Apply("not", (value,), type=FLAG) if name == "all" else value, number(1))
        tally = self._folded("sum", value if condition is None else _only_if(condition, value), name)
        return tally if name in ("sum", "count") else _compared(tally, ">" if name == "any" else "==", 0)

    def _folded(self, fold: Fold, score: n.Expression, name: str) -> n.Expression:
        if (fold, score) not in self.found:
            type = NUMBER if fold == "sum" else score.type
            self.found[fold, score] = self.flow.fresh(f"{self.step.target.name}_{name}", type)
        return self.flow.local(self.found[fold, score])

    def line(self, items: n.Expression, below: Sequence[Line]) -> Line:
        folds, scores = tuple(fold for fold, _ in self.found), tuple(score for _, score in self.found)
        return Read(tuple(self.found.values()), items, self.item, (), scores, self.step.where, folds)


def any_equal(node: n.Apply, flow: Flow) -> n.Apply:
    """`x in xs` as `any(each == x for each in xs)`, for an `x` that may be worked out any number of times."""
    wanted, items = node.operands
    each = flow.fresh("each", items.type.item if isinstance(items.type, ListType) else wanted.type)
    is_it = n.Apply("==", (flow.local(each), wanted), type=FLAG)
    flags = n.For((n.Loop(each, items),), is_it, 0, node.where, type=ListType(FLAG))
    return evolve(node, operation="any", operands=(flags,))


def _only_if(condition: n.Expression, score: n.Expression) -> n.Expression:
    return n.Cases((n.Branch(condition, score),), number(0), type=NUMBER)
