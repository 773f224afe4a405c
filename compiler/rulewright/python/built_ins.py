"""Arithmetic, comparisons and the built-in functions."""

from __future__ import annotations

from math import inf
from typing import TYPE_CHECKING, assert_never

from rulewright.checking import expressions as e
from rulewright.checking import types as t
from rulewright.checking.walk import descendants
from rulewright.python import printer as p
from rulewright.python.facts import bounds, free_variables, unconverted
from rulewright.python.printer import Code, Level

if TYPE_CHECKING:
    from rulewright.python.expressions import ExpressionWriter


def arithmetic(w: ExpressionWriter, node: e.Arithmetic) -> Code:
    left, right = _bare(w, node.left), _bare(w, node.right)
    both_whole = isinstance(left.type, t.Whole) and isinstance(right.type, t.Whole)
    if node.operator == "/":
        if both_whole:
            return p.call("Fraction", w.code(left), _divisor(w, right))
        found = p.binary(w.code(left), "/", _divisor(w, right), Level.PRODUCT)
    else:
        level = Level.PRODUCT if node.operator == "*" else Level.SUM
        found = p.binary(w.code(node.left if both_whole else left), node.operator, w.code(right), level)
    # A product of two unknowns can double its digits at every step, and so can a sum of fractions.
    can_grow = node.operator == "*" or isinstance(node.type, t.Fractional)
    fixed = _is_small(w, left) or _is_small(w, right)
    if can_grow and (w.in_repeat or not fixed) and (w.limits_numbers or not _asks_for_odds(node)):
        return p.call("rt.limited", found, w.place)
    return found


def _asks_for_odds(root: e.Expression) -> bool:
    """Exact odds have very many digits."""
    return any(isinstance(node, e.BuiltIn) and node.name in ("chance", "mean") for node in descendants(root))


def _is_small(w: ExpressionWriter, node: e.Expression) -> bool:
    low, high = bounds(node, w.context, w.bounds)
    counted = isinstance(node, e.BuiltIn) and node.name == "count"
    return (
        isinstance(node, e.Constant)
        or counted
        or (isinstance(node.type, t.Whole) and -inf < low and high < inf)
    )


def _bare(w: ExpressionWriter, node: e.Expression) -> e.Expression:
    """Python mixes whole numbers with fractions by itself."""
    return node if id(node) in w.known else unconverted(node)


def _divisor(w: ExpressionWriter, node: e.Expression) -> Code:
    low, high = bounds(node, w.context, w.bounds)
    if low > 0 or high < 0 or (isinstance(node, e.Constant) and node.value):
        return w.code(node)
    return p.call("rt.divisor", w.code(node), w.place)


def comparison(w: ExpressionWriter, node: e.Compare) -> Code:
    left, right, operator = _bare(w, node.left), _bare(w, node.right), str(node.operator)
    literals = [
        side for side in (left, right) if isinstance(side, e.Constant | e.Member) and id(side) not in w.known
    ]
    if operator in ("==", "!=") and len(literals) == 2:  # a type checker would take it for a slip
        first, second = (side.value if isinstance(side, e.Constant) else side.name for side in literals)
        return p.atom(str((first == second) == (operator == "==")))
    if operator in ("==", "!=") and (_is_singleton(left) or _is_singleton(right)):
        if _is_singleton(left):
            left, right = right, left
        # Python warns of `is` beside a literal.
        named = isinstance(left, e.Local | e.Field | e.Call | e.Lookup | e.ValueRef | e.SpecialInput)
        if named or left.type is t.FLAG or isinstance(left.type, t.OptionalType):
            operator = "is" if operator == "==" else "is not"
    return p.binary(w.code(left), operator, w.code(right), Level.COMPARE)


def _is_singleton(node: e.Expression) -> bool:
    return isinstance(node, e.Never) or (isinstance(node, e.Constant) and isinstance(node.value, bool | None))


def built_in(w: ExpressionWriter, node: e.BuiltIn) -> Code:
    first = node.arguments[0]
    match node.name:
        case "sum":
            items = w.lists.sequence(first)
            if isinstance(node.type, t.Fractional):
                if w.limits_numbers or not _asks_for_odds(first):
                    return p.call("rt.sum_of_fractions", items, w.place)
                return p.call("sum", items, p.atom("Fraction()"))
            return p.call("rt.total" if first.type == t.ListType(t.TARGET) else "sum", items)
        case "count":
            if first.type is t.POOL:
                return w.pools.count(first)
            are_flags = first.type == t.ListType(t.FLAG)
            if isinstance(first, e.List) and len(first.items) == 1 and are_flags and id(first) not in w.known:
                return p.call("int", w.code(first.items[0]))
            return p.call("sum" if are_flags else "len", w.lists.sequence(first))
        case "any" | "all":
            return w.lists.any_or_all(node.name, first)
        case "min" | "max":
            if len(node.arguments) > 1:
                return p.call(node.name, *map(w.code, node.arguments))
            if isinstance(first.type, t.Whole | t.Fractional):
                return w.code(first)
            items = w.pools.faces(first) if first.type is t.POOL else w.lists.sequence(first)
            if first.type is t.POOL and bounds(first, w.context, w.bounds)[0] > 0:
                return p.call(node.name, items)
            return p.call("rt.lowest" if node.name == "min" else "rt.highest", items, w.place)
        case "clamp" | "plural":
            return p.call(f"rt.{node.name}", *map(w.code, node.arguments))
        case "abs":
            return p.call("abs", w.code(first))
        case "round_up" | "round_down":
            return _rounded(w, first, up=node.name == "round_up")
        case "distinct":
            return p.call("rt.distinct", w.lists.sequence(first))
        case "chance" | "mean":
            assert w.context.odds_hook is not None, "only questions ask for odds"
            variables = free_variables(first)
            odds = p.call(w.context.odds_hook(first, variables), *(p.atom(w.local(v)) for v in variables))
            return p.suffixed(odds, ".chance(bool)" if node.name == "chance" else ".mean()")
        case _:
            assert_never(node.name)


def _rounded(w: ExpressionWriter, node: e.Expression, up: bool) -> Code:
    if isinstance(node, e.Arithmetic) and node.operator == "/" and id(node) not in w.known:
        left, right = _bare(w, node.left), _bare(w, node.right)
        if isinstance(left.type, t.Whole) and isinstance(right.type, t.Whole):
            if not up:
                return p.binary(w.code(left), "//", _divisor(w, right), Level.PRODUCT)
            return p.call("rt.divide_up", w.code(left), _divisor(w, right))
    return p.call("math.ceil" if up else "math.floor", w.code(node))
