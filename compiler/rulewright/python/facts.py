"""What can be told of an expression without running it."""

from __future__ import annotations

from collections.abc import Mapping
from math import inf
from typing import TYPE_CHECKING, Literal

from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import types as t
from rulewright.checking.walk import children, descendants, rolls_dice

if TYPE_CHECKING:
    from rulewright.python.context import Context

Bounds = tuple[float, float]  # whole numbers, or infinite
UNBOUNDED: Bounds = (-inf, inf)
_HUGE = 10**15


def whole_constant(node: e.Expression) -> int | None:
    if isinstance(node, e.Negate) and (inner := whole_constant(node.value)) is not None:
        return -inner
    return node.value if isinstance(node, e.Constant) and type(node.value) is int else None


def band_of(type: t.Type) -> Bounds:
    if isinstance(type, t.Whole) and type.low is not None:
        return type.low, inf if type.high is None else type.high
    return UNBOUNDED


def has_band(type: t.Type) -> bool:
    return t.without_bands(type) != type


def declared_type(node: e.Expression, context: Context) -> t.Type | None:
    """The type, with its bands, that the value has been checked against already."""
    match node:
        case e.Field(subject) if isinstance(subject.type, t.RecordType):
            return context.input(subject.type.name, node.name).type
        case e.SpecialInput(special, name):
            found = context.declarations[special]
            summed = isinstance(found, b.Special) and found.stacks == "sum"
            return None if summed else context.input(special, name).type
        case e.Call(name) | e.Lookup(name):
            called = context.declarations[name]
            return called.result_type if isinstance(called, b.Rule | b.Table) else None
        case _:
            return None


def bounds(node: e.Expression, context: Context, known: Mapping[str, Bounds]) -> Bounds:
    """The least and the most that a whole number, or a pool's total, can be."""
    low, high = _bounds(node, context, known)
    return -inf if low < -_HUGE else min(low, _HUGE), inf if high > _HUGE else max(high, -_HUGE)


def _bounds(node: e.Expression, context: Context, known: Mapping[str, Bounds]) -> Bounds:
    def of(part: e.Expression) -> Bounds:
        return bounds(part, context, known)

    match node:
        case e.Constant(int(value)):
            return value, value
        case e.Local(variable):
            return known.get(variable.key, UNBOUNDED)
        case e.Convert("total" | "finite", inner):
            return of(inner)
        case e.Dice(count, sides):
            fewest, most = of(count)
            return max(fewest, 0), max(most, 0) * sides
        case e.Negate(inner):
            low, high = of(inner)
            return -high, -low
        case e.Arithmetic("+" | "-" as operator, left, right):
            (low, high), (least, most) = of(left), of(right)
            return (low + least, high + most) if operator == "+" else (low - most, high - least)
        case e.BuiltIn("count" | "abs") | e.Sources() | e.Keep() | e.Sift():
            return 0, inf
        case e.BuiltIn("min" | "max" as name, arguments) if len(arguments) > 1:
            lows, highs = zip(*map(of, arguments), strict=True)
            return (min(lows), min(highs)) if name == "min" else (max(lows), max(highs))
        case e.BuiltIn("clamp", (number, floor, ceiling)):
            value_range, floors, ceilings = of(number), of(floor), of(ceiling)
            return (
                max(floors[0], min(value_range[0], ceilings[0])),
                max(floors[1], min(value_range[1], ceilings[1])),
            )
        case e.Choice(branches, otherwise):
            values = [branch.value for branch in branches] + ([otherwise] if otherwise else [])
            lows, highs = zip(*map(of, values), strict=True)
            return min(lows), max(highs)
        case _:
            return band_of(declared_type(node, context) or t.NUMBER)


def is_harmless(root: e.Expression, context: Context) -> bool:
    """Whether it takes no dice, cannot fail and costs little, so that it may be worked out needlessly."""
    for node in descendants(root):
        match node:
            case e.Dice() | e.Convert("roll" | "finite" | "present") | e.Sift() | e.Choice(otherwise=None):
                return False
            case e.Call() | e.Lookup() | e.Times() | e.Range() | e.Comprehension() | e.ConvertInside():
                return False
            case e.Arithmetic("/", _, divisor) if not whole_constant(unconverted(divisor)):
                return False
            case e.BuiltIn("min" | "max" | "chance" | "mean", (_,)):
                return False
            case e.Make(name, given) | e.With(e.Typed(type=t.RecordType(name)), given):
                if any(has_band(context.input(name, argument.name).type) for argument in given):
                    return False
    return True


def unconverted(node: e.Expression) -> e.Expression:
    """A whole number that was made a fraction, as it was."""
    return node.value if isinstance(node, e.Convert) and node.how == "fraction" else node


def shown_present(test: e.Expression, holds: bool) -> tuple[e.Expression, ...]:
    """The names and fields that cannot be `none` if the test comes out this way."""
    match test:
        case e.Not(inner):
            return shown_present(inner, not holds)
        case e.Logical(operator, left, right) if holds == (operator == "and"):
            return shown_present(left, holds) + shown_present(right, holds)
        case e.Compare("==" | "!=" as sign, subject, e.Constant(None)) if holds == (sign == "!="):
            owner = subject
            while isinstance(owner, e.Field):
                owner = owner.subject
            return (subject,) if isinstance(owner, e.Local) else ()
        case _:
            return ()


def first_event(node: e.Expression, context: Context) -> Literal["usual", "other", "nothing"]:
    """Whether `usual` is sure to be reached before any dice are rolled."""
    if isinstance(node, e.Usual):
        return "other" if node.again else "usual"
    parts = children(node)
    skips = isinstance(node, e.Logical | e.Choice | e.Times | e.Comprehension | e.ConvertInside | e.Amended)
    for part in parts[:1] if skips else parts:
        event = first_event(part, context)
        if event != "nothing":
            return event
    if rolls_dice(node, context.declarations) or (skips and mentions_of_usual(node) != (0, 0)):
        return "other"
    return "nothing"


def mentions_of_usual(*roots: e.Expression | None) -> tuple[int, int]:
    """How often `usual` and `again` may be reached. Within a loop, one mention counts as several."""
    counts = [0, 0]
    pending = [(root, 1) for root in roots if root is not None]
    while pending:
        node, weight = pending.pop()
        if isinstance(node, e.Usual):
            counts[node.again] += weight
        loops = isinstance(node, e.Times | e.Comprehension)
        pending += [(part, 2 if loops else weight) for part in children(node)]
    return counts[0], counts[1]


def pools_read_by_the_die(*roots: e.Expression) -> set[str]:
    """The keys of the pools whose single dice matter; "usual" stands for that of an amendment."""
    found = set()
    pending: list[tuple[e.Expression, Literal["total", "dice", "step"]]] = [(root, "step") for root in roots]
    while pending:
        node, wanted = pending.pop()
        match node:
            case e.Local(variable) if wanted != "total":
                found.add(variable.key)
            case e.Usual() if wanted == "dice" and node.type is t.POOL:
                found.add("usual")
            case e.Convert("total", pool):
                pending.append((pool, "total"))
            case e.Choice(branches):
                tests = {id(branch.condition) for branch in branches}
                pending += [(part, "dice" if id(part) in tests else wanted) for part in children(node)]
            case e.Amended():
                pending += [(part, wanted) for part in children(node)]
            case _:
                pending += [(part, "dice") for part in children(node)]
    return found


def free_variables(*roots: e.Expression) -> list[e.Variable]:
    """Those that they mention and do not bind, in order of first mention."""
    found: dict[str, e.Variable] = {}
    pending: list[tuple[e.Expression, frozenset[str]]] = [(root, frozenset()) for root in reversed(roots)]
    while pending:
        node, bound = pending.pop()
        if isinstance(node, e.Local) and node.variable.key not in bound:
            found.setdefault(node.variable.key, node.variable)
        elif isinstance(node, e.Comprehension):
            bound |= {loop.variable.key for loop in node.loops}
        elif isinstance(node, e.ConvertInside):
            pending += [(node.item, bound | {node.variable.key}), (node.value, bound)]
            continue
        pending += [(part, bound) for part in reversed(children(node))]
    return list(found.values())
