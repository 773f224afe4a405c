"""What rolls nothing, as the odds need it. It is run in every state, so speed counts for more than looks."""

from __future__ import annotations

from rulewright.checking import types as t
from rulewright.lowering import nodes as n
from rulewright.lowering import walk
from rulewright.python import printer as p
from rulewright.python.expressions import ExpressionWriter, check_call
from rulewright.python.odds.lines import is_finite
from rulewright.python.printer import Code, Level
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


class QuickWriter(ExpressionWriter):
    """Spares the calls that cost most beside their work: a check that holds, `min`, `max` and `clamp`."""

    def names_fields(self, node: n.Make) -> bool:
        return False  # a maker finds its record sooner by position

    def code(self, node: n.Expression) -> Code:
        match node:
            case n.Check(value, t.Whole(_, int(low), high, digits=False) as band) if is_finite(band):
                if self._can_name(value):
                    first, number = self._named(value)
                    holds = between(p.number(low), first, p.number(SMALL - 1 if high is None else high))
                    return p.ternary(
                        holds, number, check_call(self.names, number, band, node.where, node.what)
                    )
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
