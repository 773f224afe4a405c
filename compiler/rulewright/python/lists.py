"""Lists and loops. A list is a tuple, but one that is only read may be any sequence."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulewright.checking import expressions as e
from rulewright.checking import types as t
from rulewright.checking.coercion import list_depth
from rulewright.checking.walk import children
from rulewright.python import printer as p
from rulewright.python.facts import is_harmless, whole_constant
from rulewright.python.printer import Code, Level
from rulewright.python.work import MOST_CHARGED

if TYPE_CHECKING:
    from rulewright.python.expressions import ExpressionWriter

Looping = e.Times | e.Comprehension | e.ConvertInside
_SHORT_RANGE = 100
# Newer Pythons inline comprehensions: each counts among the 20 blocks that a function may nest, and
# `tuple(...)` or `any(...)` of one is compiled twice over. So a deeper nest hands generators to the runtime.
_MOST_INLINED_LOOPS = 4


def _holds_lists(node: e.Expression) -> bool:
    return isinstance(node.type, t.ListType) and list_depth(node.type) > 1


def _is_written_out(node: e.Expression) -> bool:
    return isinstance(node, e.List) and (not _holds_lists(node) or all(map(_is_written_out, node.items)))


def _loop_depth(node: e.Expression) -> int:
    return isinstance(node, Looping) + max(map(_loop_depth, children(node)), default=0)


def _is_shallow(node: e.Expression) -> bool:
    return _loop_depth(node) <= _MOST_INLINED_LOOPS


class ListWriter:
    def __init__(self, writer: ExpressionWriter) -> None:
        self.w = writer

    def code(self, node: e.List | e.Range | e.ListOperation | Looping) -> Code:
        if not _holds_lists(node) or (isinstance(node, e.List) and all(map(_is_written_out, node.items))):
            return self._made(node)
        if isinstance(node, e.Times | e.Comprehension):
            return p.call("rt.nested", p.group("(", self._loop(node), ")"), self.w.place)
        return p.call("rt.nested", self._made(node), self.w.place)

    def _made(self, node: e.List | e.Range | e.ListOperation | Looping) -> Code:
        w = self.w
        match node:
            case e.List(items):
                return p.tuple_of([w.code(item) for item in items])
            case e.Range():
                return p.call("tuple", self.sequence(node))
            case e.ListOperation("+", left, right):
                return p.call("rt.joined", w.code(left), w.code(right), w.place)
            case e.ListOperation(_, left, right):
                function = "rt.without_specials" if node.type == t.SPECIALS else "rt.without"
                return p.call(function, w.code(left), w.code(right))
            case e.ConvertInside(value, variable, item) if isinstance(value.type, t.OptionalType):
                convert = p.affix(f"lambda {w.local(variable)}: ", w.code(item), level=Level.LAMBDA)
                return p.call("rt.unless_none", w.code(value), convert)
            case _ if (isinstance(node, e.Comprehension) and len(node.loops) > 1) or not _is_shallow(node):
                return p.call("rt.listed", p.group("(", self._loop(node), ")"), w.place)
            case _:
                return p.group("tuple(", self._loop(node), ")")

    def sequence(self, node: e.Expression) -> Code:
        w = self.w
        if id(node) in w.known:
            return w.code(node)
        match node:
            case e.Range(low, high):
                first, last = whole_constant(low), whole_constant(high)
                if first is not None and last is not None and last - first < _SHORT_RANGE:
                    return p.call("range", p.number(first), p.number(last + 1))
                return p.call("rt.span", w.code(low), w.code(high), w.place)
            case e.Convert("dice", pool):
                return p.call("sorted", w.pools.faces(pool), p.atom("reverse=True"))
            case e.Times() | e.Comprehension((_,)) if not _holds_lists(node) and _is_shallow(node):
                return p.group("[", self._loop(node), "]")
            case _:
                return w.code(node)

    def any_or_all(self, function: str, flags: e.Expression) -> Code:
        """Python stops at the first flag that settles it, which is safe only if the rest do nothing."""
        w = self.w
        idle = id(flags) not in w.known and all(is_harmless(part, w.context) for part in children(flags)[1:])
        if isinstance(flags, e.Comprehension) and idle and _is_shallow(flags):
            return p.group(f"{function}(", self._loop(flags), ")")
        return p.call(function, w.code(flags))

    def paid(self, function: str, over: Code, operations: int) -> Code:
        """The passes of a loop, each of which counts towards the limit on work."""
        return p.call(function, over, self.w.place, p.number(min(operations, MOST_CHARGED)))

    def _loop(self, node: Looping) -> Code:
        """The inside of a comprehension."""
        w, work = self.w, self.w.context.work
        operations = work.operations(*children(node)[1:])
        free = work.free_passes(node, operations) is not None
        if isinstance(node, e.Times):
            with w.iterable():
                count = w.code(node.count)
            passes = p.call("range", count) if free else self.paid("rt.times", count, operations)
            return p.chain(Level.LAMBDA, (w.code(node.body), p.affix("for _ in ", passes)))
        loops = (
            node.loops if isinstance(node, e.Comprehension) else (e.Loop(node.variable, node.value, None),)
        )
        clauses = []
        for loop in loops:
            with w.iterable():
                items = self.sequence(loop.items)
            if free and isinstance(loop.items, e.AllMembers | e.AllRows) and items.items:
                items = items.items[0]  # no need to make a tuple of it first
            items = p.at_least(Level.OR, items) if free else self.paid("rt.each", items, operations)
            w.forms.pop(loop.variable.key, None)
            w.bounds.pop(loop.variable.key, None)
            clauses.append(p.affix(f"for {w.local(loop.variable)} in ", items))
            if loop.condition is not None:
                clauses.append(p.affix("if ", p.at_least(Level.OR, w.code(loop.condition))))
        return p.chain(Level.LAMBDA, (w.code(node.item), *clauses))
