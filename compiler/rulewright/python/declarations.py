"""One declaration -> its definitions in a module."""

from __future__ import annotations

from pathlib import PureWindowsPath
from typing import assert_never

from rulewright.checking import book as b
from rulewright.checking.types import POOL
from rulewright.checking.walk import layers
from rulewright.python import printer as p
from rulewright.python import tracing
from rulewright.python.classes import catalogue_class, fields_class, kind_class
from rulewright.python.context import Context
from rulewright.python.expressions import ExpressionWriter
from rulewright.python.printer import Code, Statement
from rulewright.python.rules import RuleWriter
from rulewright.python.scope import Scope
from rulewright.python.signatures import (
    budgeted,
    constant,
    default_definitions,
    definition,
    parameters,
    public_function,
)
from rulewright.python.tables import TableWriter
from rulewright.python.work import MOST_CHARGED

Function = b.Rule | b.Table


def is_function(declaration: b.Declaration) -> bool:
    return isinstance(declaration, b.Table) or (isinstance(declaration, b.Rule) and bool(declaration.result))


def documentation(declaration: b.Declaration, prose: str) -> str:
    """Its title, its text, and the file that it comes from, which is named without its folders."""
    file = PureWindowsPath(declaration.span.source.path).name
    book = declaration.origin.book
    source = f"From {file}." if file.rpartition(".")[0] == book else f"From {book}/{file}."
    patches = ", ".join(str(patch) for patch in declaration.patches)
    source += f" Patched by {patches}." if patches else ""
    title = declaration.title if declaration.title.endswith((".", "!", "?")) else f"{declaration.title}."
    return f"{title}\n\n{prose.strip()}\n\n{source}" if prose.strip() else f"{title} {source}"


def definitions(
    context: Context, declaration: b.Declaration, doc: str | None = None
) -> list[list[Statement]]:
    """Each is set apart from the next. Without `doc` there is only what other generated code needs."""
    text = p.docstring(doc) if doc else []
    defaults = default_definitions(context, declaration)
    match declaration:
        case b.Value(name=name, value=value):
            patches = tracing.by_patches(Scope(context), [layer.patch for layer in layers(value)[1]])
            lines = constant(context, context.names.public(name), name, value, value.type)
            return [[*(patches if doc else []), *lines, *(p.docstring(doc, 0) if doc else [])]]
        case b.Kind():
            return [kind_class(context, declaration, text)]
        case b.Record() | b.Effect() | b.Special():
            return [defaults, fields_class(context, declaration, text)]
        case b.Catalogue():
            return [catalogue_class(context, declaration, text)]
        case b.Rule() | b.Table():
            if not is_function(declaration):
                return []
            public = [_resolver(context, declaration, doc)] if doc else []
            return [defaults, public, *logic(context, declaration)]
        case _:
            assert_never(declaration)


def logic(context: Context, declaration: Function, traced: bool = False) -> list[list[Statement]]:
    """The private function, whose arguments are known to be allowed."""
    w = ExpressionWriter(context, declaration.name, traced=traced)
    given = parameters(w, declaration)
    if traced or declaration.rolls:
        given.insert(0, p.atom("trace: traces.Tracer" if traced else "rng: rt.Roller"))
    body: list[Statement] = []
    if context.work.of(declaration.name).pays:
        body.append(p.call("rt.spend", p.number(MOST_CHARGED), w.place))
    data: list[Statement] = []
    if isinstance(declaration, b.Rule):
        body += RuleWriter(w, declaration).body()
    else:
        table = TableWriter(w, declaration)
        data = [] if traced else table.grid_definition()
        body += table.body()
    returns = context.names.annotation(declaration.result_type)
    while body[0] == "":
        del body[0]
    return [data, [definition(context.names.private(declaration.name), given, returns, body)]]


def _resolver(context: Context, declaration: Function, doc: str) -> Statement:
    name = declaration.name
    roller = p.call("rt.roller", p.atom("rng"), p.string(name))

    def body(arguments: list[Code]) -> list[Statement]:
        call = p.call(context.names.private(name), *([roller] if declaration.rolls else []), *arguments)
        call = _for_callers(declaration, call)
        lines = budgeted(context.work.of(name).needs_budget, name, [p.affix("return ", call)])
        unused = p.call("rt.check.rng", p.atom("rng"), p.string(name))
        return lines if declaration.rolls else [unused, *lines]

    returns = context.names.annotation(declaration.result_type)
    return public_function(context, declaration, returns, body, rng=True, doc=doc)


def _for_callers(declaration: Function, result: Code) -> Code:
    return p.call("rt.as_total", result) if declaration.result_type is POOL else result


def explainer(context: Context, declaration: Function) -> Statement:
    name = declaration.name

    def body(arguments: list[Code]) -> list[Statement]:
        call = p.call(context.names.private(name), p.atom("trace"), *arguments)
        start = p.affix("trace = ", p.call("traces.Tracer", p.atom("rng"), p.string(name)))
        finish = p.affix("return ", p.call("trace.finish", _for_callers(declaration, call)))
        return [start, *budgeted(context.work.of(name).needs_budget, name, [finish])]

    returns = f"traces.Trace[{context.names.annotation(declaration.result_type)}]"
    doc = f"{declaration.title}, step by step."
    return public_function(context, declaration, returns, body, rng=True, doc=doc)
