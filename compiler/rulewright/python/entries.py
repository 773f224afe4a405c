"""A lowered function -> the public one, which checks what a caller hands in and calls the private one.

In a small rule, calls would take longer than the roll. So there the usual case is tested in line, and a check
is called only for the rest, which it converts or refuses. The very smallest repeat their logic too:

    if _type(needed) is not int or needed < 2 or needed > 6:
        needed = rt.check.whole(needed, "to_hit", "needed", 2, 6)
    try:
        rng = _this_thread.dice if rng is None else rt.roller(rng, "to_hit")
    except _AttributeError:
        rng = rt.roller(rng, "to_hit")
    return rng.d6() >= needed
"""

from __future__ import annotations

from rulewright.checking import types as t
from rulewright.lowering import nodes as n
from rulewright.python import printer as p
from rulewright.python.context import Context
from rulewright.python.expressions import ExpressionWriter
from rulewright.python.functions import FunctionWriter
from rulewright.python.printer import Assign, Block, Code, Level, Statement
from rulewright.python.signatures import budget_of, budgeted, checked_arguments, definition, public_parameters

_SMALL_RULE = 100  # operations
_TINY_RULE = 25
_IN_TESTS = frozenset(["int", "bool", "isinstance"])  # an input may hide any of these
_IMPORTED = ("builtins", "type"), ("builtins", "AttributeError"), (".._runtime", "this_thread")


def entry(context: Context, function: n.Function, doc: list[Statement]) -> Statement:
    names = context.names
    inputs = {each.name: names.part(function.name, each.name) for each in function.parameters}
    is_small = function.operations <= _SMALL_RULE and not function.cost
    is_small = is_small and _IN_TESTS.isdisjoint(inputs.values())
    is_tiny = is_small and function.operations <= _TINY_RULE and not function.needs_budget
    lines: list[Statement] = []
    arguments = []
    rng = p.atom("rng"), p.string(function.name)
    if not function.rolls:
        unused = p.call("rt.check.rng", *rng)
        lines.append(p.when(p.atom("rng is not None"), unused) if is_small else unused)
    else:
        arguments.append(p.atom("rng") if is_small else p.call("rt.roller", *rng))
    for each, check in zip(function.parameters, checked_arguments(context, function), strict=True):
        name = inputs[each.name]
        doubt = _is_unusual(context, name, each.type) if is_small else None
        lines += [p.when(doubt, Assign(name, check))] if doubt else []
        arguments.append(p.atom(name) if doubt else check)
        is_tiny = is_tiny and doubt is not None and name == names.parameter(function.name, each.name)
    if is_small and function.rolls:
        lines += _finding_dice(context, p.call("rt.roller", *rng))
    if is_tiny and function.result_type is not t.POOL:
        lines += FunctionWriter(ExpressionWriter(context), function).written().body
    else:
        call = p.call(names.private(function.name), *arguments)
        call = p.call("rt.as_total", call) if function.result_type is t.POOL else call
        lines += budgeted(budget_of(function), [p.returning(call)])
    given = [*public_parameters(context, function), p.atom("*"), p.atom("rng: rt.Rng = None")]
    return definition(
        names.public(function.name), given, names.annotation(function.result_type), [*doc, *lines]
    )


def entry_imports(context: Context) -> list[str]:
    """Under names that no rule or input can hide."""
    return [f"from {module} import {name} as {context.names.reserved(name)}" for module, name in _IMPORTED]


def _finding_dice(context: Context, given: Code) -> list[Statement]:
    """A thread has no dice until `roller` has made it some."""
    reserved = context.names.reserved
    found = p.ternary(p.atom("rng is None"), p.atom(f"{reserved('this_thread')}.dice"), given)
    return [
        Block("try", [Assign("rng", found)]),
        Block(f"except {reserved('AttributeError')}", [Assign("rng", given)]),
    ]


def _is_unusual(context: Context, name: str, type: t.Type) -> Code | None:
    """A test that fails only for a value which its check would give back unchanged."""
    match type:
        case t.Whole(_, low, high) if not type.digits:
            lowest = "-10**9" if low is None else p.number(low).flat  # far from the limit on digits
            highest = "10**9" if high is None else p.number(high).flat
            tests = (
                f"{context.names.reserved('type')}({name}) is not int",
                f"or {name} < {lowest}",
                f"or {name} > {highest}",
            )
            return p.chain(Level.OR, map(p.atom, tests))
        case t.Plain.FLAG:
            return p.atom(f"{context.names.reserved('type')}({name}) is not bool")
        case t.KindType(declared) | t.RecordType(declared):
            return p.atom(f"not isinstance({name}, {context.names.public(declared)})")
    return None
