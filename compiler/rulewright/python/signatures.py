"""The `def` lines of generated functions, their defaults, and the checks of what callers hand in."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from rulewright.checking import types as t
from rulewright.lowering import nodes as n
from rulewright.python import printer as p
from rulewright.python.context import Context
from rulewright.python.expressions import ExpressionWriter, check_call
from rulewright.python.operations import is_member
from rulewright.python.printer import Assign, Block, Code, Statement
from rulewright.python.scope import Scope

Callee = n.Function | n.Shape


def _is_literal(default: n.Expression) -> bool:
    """Whether it is simple enough to stand in a `def` line."""
    if isinstance(default, n.Constant):
        return not isinstance(default.value, Fraction)
    return is_member(default) or (isinstance(default, n.Apply) and not default.operands)


def default_definitions(context: Context, callee: Callee) -> list[Statement]:
    """Constants for the defaults that must be worked out."""
    lines: list[Statement] = []
    for each in callee.parameters:
        if each.default is not None and not _is_literal(each.default):
            name, where = context.names.helper(callee.name, each.name), f"{callee.name}.{each.name}"
            lines += constant(context, name, each.default, each.type, where if each.needs_budget else None)
    return lines


def constant(
    context: Context, name: str, node: n.Expression, type: t.Type, budget: str | None
) -> list[Statement]:
    w = ExpressionWriter(context)
    w.at_module_level = True
    line = Assign(name, w.code(node), context.names.annotation(type))
    return [*w.take_prelude(), *budgeted(budget, [line])]


def budgeted(where: str | None, body: list[Statement]) -> list[Statement]:
    return body if where is None else [Block(p.affix("with ", p.call("rt.Budget", p.string(where))), body)]


def budget_of(definition: n.Definition) -> str | None:
    return definition.name if definition.needs_budget else None


def _parameters(context: Context, callee: Callee, public: bool) -> list[Code]:
    names = context.names
    found = []
    after_default = False
    for each in callee.parameters:
        name = (names.part if public else names.parameter)(callee.name, each.name)
        head = f"{name}: {names.annotation(each.type, given=public)}"
        after_default = after_default or each.default is not None
        if each.default is None:
            found.append(p.atom(f"{head} = rt.check.REQUIRED" if after_default else head))
        else:
            found.append(p.affix(f"{head} = ", default_of(context, callee, each)))
    return found


def default_of(context: Context, callee: Callee, input: n.Parameter) -> Code:
    assert input.default is not None
    if _is_literal(input.default):
        return ExpressionWriter(context).code(input.default)
    return p.atom(context.names.helper(callee.name, input.name))


def parameters(w: Scope, function: n.Function) -> list[Code]:
    """Those of a private function, which become the writer's locals."""
    for each in function.parameters:
        w.admit(each.variable, w.names.parameter(function.name, each.name))
    return _parameters(w.context, function, public=False)


def public_parameters(context: Context, callee: Callee) -> list[Code]:
    return _parameters(context, callee, public=True)


def checked_arguments(context: Context, callee: Callee) -> list[Code]:
    names = context.names
    spelt = [(names.part(callee.name, each.name), each.type) for each in callee.parameters]
    return [check_call(names, p.atom(name), type, callee.name, name) for name, type in spelt]


def definition(name: str, parameters: Sequence[Code], returns: str, body: Sequence[Statement]) -> Block:
    return Block(p.listing(f"def {name}(", parameters, f") -> {returns}"), body)


def payment(function: n.Function) -> list[Statement]:
    return [p.call("rt.spend", p.number(function.cost), p.string(function.name))] if function.cost else []
