"""The `def` lines of generated functions, and the public functions that check what callers hand in."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import types as t
from rulewright.checking.walk import inputs_of
from rulewright.python import printer as p
from rulewright.python.checks import check_call
from rulewright.python.context import Context
from rulewright.python.expressions import ExpressionWriter
from rulewright.python.printer import Block, Code, Statement


def _literal(context: Context, input: b.Input) -> e.Expression | None:
    """The default, if it is simple enough to stand in a `def` line."""
    node = input.default
    while isinstance(node, e.Amended) and node.usual is None:
        node = node.value
    match node:
        case e.Constant() if isinstance(node.type, t.Fractional):
            return None
        case e.Text(parts) if not all(isinstance(part, str) for part in parts):
            return None
        case e.Constant() | e.Never() | e.Member() | e.Text() | e.List(()) | e.Negate(e.Constant(int())):
            return node if ExpressionWriter(context).fits(node, input.type) else None
        case _:
            return None


def default_definitions(context: Context, declaration: b.Declaration) -> list[Statement]:
    """Constants for the defaults that must be worked out."""
    lines: list[Statement] = []
    for input in inputs_of(declaration):
        if input.default is not None and _literal(context, input) is None:
            name = context.names.helper(declaration.name, input.name)
            lines += constant(context, name, f"{declaration.name}.{input.name}", input.default, input.type)
    return lines


def constant(context: Context, name: str, where: str, node: e.Expression, type: t.Type) -> list[Statement]:
    w = ExpressionWriter(context, where)
    w.at_module_level = True
    line = p.affix(f"{name}: {context.names.annotation(type)} = ", w.checked(node, type, "The default"))
    return [*w.take_prelude(), *budgeted(context.work.reach(node)[1], where, [line])]


def budgeted(needed: bool, where: str, body: list[Statement]) -> list[Statement]:
    return [Block(p.affix("with ", p.call("rt.Budget", p.string(where))), body)] if needed else body


def _parameters(context: Context, declaration: b.Declaration, public: bool) -> list[Code]:
    names = context.names
    found = []
    after_default = False
    for input in inputs_of(declaration):
        name = (names.part if public else names.parameter)(declaration, input.name)
        head = f"{name}: {names.annotation(input.type, given=public)}"
        after_default = after_default or input.default is not None
        if input.default is None:
            found.append(p.atom(f"{head} = rt.check.REQUIRED" if after_default else head))
        elif (literal := _literal(context, input)) is not None:
            found.append(p.affix(f"{head} = ", ExpressionWriter(context).code(literal)))
        else:
            found.append(p.atom(f"{head} = {names.helper(declaration.name, input.name)}"))
    return found


def parameters(w: ExpressionWriter, declaration: b.Declaration) -> list[Code]:
    """Those of a private function, which become the writer's locals."""
    for input in inputs_of(declaration):
        w.admit(input, w.names.parameter(declaration, input.name))
    return _parameters(w.context, declaration, public=False)


def public_parameters(context: Context, declaration: b.Declaration) -> list[Code]:
    return _parameters(context, declaration, public=True)


def checked_arguments(context: Context, declaration: b.Declaration) -> list[Code]:
    names = context.names
    spelt = [(names.part(declaration, input.name), input.type) for input in inputs_of(declaration)]
    return [check_call(names, p.atom(name), type, declaration.name, name) for name, type in spelt]


def definition(name: str, parameters: Sequence[Code], returns: str, body: Sequence[Statement]) -> Block:
    return Block(p.listing(f"def {name}(", parameters, f") -> {returns}"), body)


def public_function(
    context: Context,
    declaration: b.Declaration,
    returns: str,
    body: Callable[[list[Code]], Sequence[Statement]],
    rng: bool = False,
    doc: str = "",
) -> Block:
    """`body` is given the arguments, each inside its check."""
    given = public_parameters(context, declaration)
    if rng:
        given += [p.atom("*"), p.atom("rng: rt.Rng = None")]
    lines = [*(p.docstring(doc) if doc else []), *body(checked_arguments(context, declaration))]
    return definition(context.names.public(declaration.name), given, returns, lines)
