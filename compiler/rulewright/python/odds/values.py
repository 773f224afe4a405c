"""What rolls nothing, as the odds need it. It is run in every state, so speed counts for more than looks."""

from __future__ import annotations

from collections.abc import Iterator
from collections.abc import Set as AbstractSet
from contextlib import contextmanager
from itertools import takewhile

from rulewright.checking import types as t
from rulewright.lowering import nodes as n
from rulewright.lowering import walk
from rulewright.python import printer as p
from rulewright.python.context import Context
from rulewright.python.expressions import ExpressionWriter, check_call
from rulewright.python.lists import holds_lists
from rulewright.python.odds.lines import is_finite
from rulewright.python.operations import is_member
from rulewright.python.printer import Code, Level, Statement
from rulewright.python.scope import between
from rulewright.runtime.limits import SMALL

_WORTH_REMEMBERING = 30  # operations, with those of the rules that it calls
_MANY_INPUTS = 3
_THIN = 40  # nodes of its own


def takes_some_work(function: n.Function) -> bool:
    return function.role == "rule" and function.operations >= _WORTH_REMEMBERING


def only_passes_on(function: n.Function) -> bool:
    """Whether it does little but hand many inputs to other rules. Its memo would seldom be hit.

    A rule that pays for its work keeps its memo, so calls that fan out level upon level are still shared.
    """
    nodes = list(walk.descendants(*walk.logic_of(function)))
    return (
        len(function.parameters) >= _MANY_INPUTS
        and not function.cost
        and len(nodes) <= _THIN
        and not any(isinstance(line, n.Repeat) for line in function.body)
        and not any(isinstance(node, n.Times | n.For | n.Until | n.Make) for node in nodes)
    )


def is_remembered(function: n.Function) -> bool:
    """Whether it rolls nothing, and the odds have a memo for it."""
    return not function.rolls and takes_some_work(function) and not only_passes_on(function)


class Constants:
    """What a function would otherwise look up, or make, in every state. They stand in the module."""

    def __init__(self, context: Context, owner: str) -> None:
        self._fresh, self._owner = context.names.fresh, owner
        self._names: dict[str, str] = {}  # by their code
        self._functions: list[Statement] = []

    def named(self, code: Code, stem: str) -> Code:
        if code.flat not in self._names:
            self._names[code.flat] = self._fresh(f"{self._owner}_{stem}")
        return p.atom(self._names[code.flat])

    def function(self, stem: str, signature: str, result: Code) -> Code:
        name = self._fresh(f"{self._owner}_{stem}")
        self._functions.append(p.Block(f"def {name}{signature}", [p.returning(result)]))
        return p.atom(name)

    def parts(self) -> list[list[Statement]]:
        values: list[Statement] = [f"{name} = {code}" for code, name in self._names.items()]
        return [*([each] for each in self._functions), *filter(None, [values])]


class QuickWriter(ExpressionWriter):
    """Spares the calls that cost most beside their work: a check that holds, `min`, `max` and `clamp`."""

    def __init__(self, context: Context, constants: Constants) -> None:
        super().__init__(context)
        self.constants = constants
        self._fixed: AbstractSet[n.Variable] = frozenset()
        self._answers: dict[str, str] = {}  # the name of each, by the code that finds it

    @contextmanager
    def in_loop(self, fixed: AbstractSet[n.Variable]) -> Iterator[list[Statement]]:
        """For a loop that never changes some variables. The list gets the lines that must stand above it.

        Before:  for lost in ...: survivors(unit, lost)
        After:   survivors_by = the answers of survivors for unit; for lost in ...: survivors_by[lost]
        """
        hoisted: list[Statement] = []
        self._fixed, self._answers = fixed, {}
        yield hoisted
        self._fixed = frozenset()
        hoisted += [f"{name} = {answers}" for answers, name in self._answers.items()]

    def call(self, node: n.Call) -> Code:
        values, names = [each.value for each in node.arguments], [each.name for each in node.arguments]
        fixed = list(takewhile(self._is_fixed_record, values))
        others = values[len(fixed) :]
        if not (fixed and others and is_remembered(self.context.lowered.function(node.name))):
            return super().call(node)
        if names != self.names.inputs(node.name)[: len(names)]:
            return super().call(node)
        function = p.atom(self.names.private(node.name))
        answers = p.call("exact.answers", function, p.number(len(others)), *map(self.code, fixed)).flat
        if answers not in self._answers:
            self._answers[answers] = self.fresh(f"{node.name}_by")
        return p.listing(f"{self._answers[answers]}[", map(self.code, others), "]")

    def _is_fixed_record(self, node: n.Expression) -> bool:
        if not isinstance(node.type, t.RecordType):
            return False
        if isinstance(node, n.Field):
            return self._is_fixed_record(node.subject)
        return isinstance(node, n.Local) and node.variable in self._fixed

    def names_fields(self, node: n.Make) -> bool:
        return False  # a maker finds its record sooner by position

    def code(self, node: n.Expression) -> Code:
        match node:
            case n.Global(_, str(member)) if is_member(node):
                return self.constants.named(super().code(node), member)
            case n.Apply("every"):
                return self.constants.named(super().code(node), "members")
            case n.Apply("joined", (n.Apply("list", items) as start, rest)) if self._is_flat(node, rest):
                name, where = self.code(rest), p.string(node.where)
                checked = p.binary(
                    name, "and", p.call("exact.after", p.number(len(items)), name, where), Level.AND
                )
                return p.binary(self.code(start), "+", checked, Level.SUM)
            case n.Check(value, t.Whole(_, int(low), high, digits=False) as band) if is_finite(band):
                if self._can_name(value):
                    first, number = self._named(value)
                    holds = between(p.number(low), first, p.number(SMALL - 1 if high is None else high))
                    return p.ternary(
                        holds, number, check_call(self.names, number, band, node.where, node.what)
                    )
            case n.Apply("limited", (value,)) if self._can_name(value):
                (first, number), most = self._named(value), p.number(SMALL - 1)
                checked = p.call("rt.limited", number, p.string(node.where))
                return p.ternary(between(p.number(1 - SMALL), first, most), number, checked)
            case n.Apply("==", (items, n.Apply("list", ()))) if isinstance(items.type, t.ListType):
                return p.negated(self.code(items))
            case n.Apply("min" | "max" as end, (left, right)):
                value, limit = (right, left) if self.is_plain(left) else (left, right)
                if self._can_name(value) and self.is_plain(limit) and is_finite(limit.type):
                    (first, number), other = self._named(value), self.code(limit)
                    return p.ternary(_compared(first, "<" if end == "min" else ">", other), number, other)
            case n.Apply("clamp", (value, n.Constant(int(low)), n.Constant(int(high)))) if low <= high:
                if self._can_name(value):
                    (first, number), least, most = self._named(value), p.number(low), p.number(high)
                    capped = p.ternary(_compared(number, ">", most), most, number)
                    return p.ternary(_compared(first, "<", least), least, capped)
        return super().code(node)

    def _is_flat(self, joined: n.Expression, rest: n.Expression) -> bool:
        """Whether it adds a list that has a name, and is often empty, to items that are no lists."""
        return isinstance(rest, n.Local | n.Field) and self.is_plain(rest) and not holds_lists(joined)

    def _can_name(self, node: n.Expression) -> bool:
        return is_finite(node.type) and (self.is_plain(node) or not self.in_iterable)

    def _named(self, node: n.Expression) -> tuple[Code, Code]:
        """Its first mention, which works it out, and any later one."""
        code = self.code(node)
        if self.is_plain(node):
            return code, code
        name = self.fresh("number")
        return p.atom(f"({name} := {code.flat})"), p.atom(name)


def _compared(left: Code, operator: str, right: Code) -> Code:
    return p.binary(left, operator, right, Level.COMPARE)
