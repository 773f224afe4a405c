"""Kinds, records, effects, special rules and catalogues -> classes."""

from __future__ import annotations

from rulewright.lowering import nodes as n
from rulewright.lowering import walk
from rulewright.lowering.units import unit_of
from rulewright.python import printer as p
from rulewright.python.context import Context
from rulewright.python.expressions import ExpressionWriter
from rulewright.python.printer import Assign, Block, Code, Statement
from rulewright.python.signatures import budget_of, budgeted, checked_arguments, definition, public_parameters

_SELF = p.atom("self")


def kind_class(context: Context, kind: n.Kind, doc: list[Statement]) -> list[Statement]:
    def spelt(name: str) -> str:
        return context.names.part(kind.name, name)

    body = [*doc, ""] if doc else []
    body += [
        Assign(spelt(each.name), p.tuple_of([p.string(each.name), p.string(each.title)]))
        for each in kind.members
    ]
    body += [f"{spelt(alias)} = {spelt(each.name)}" for each in kind.members for alias in each.aliases]
    return [Block(f"class {context.names.public(kind.name)}(rt.Kind)", body)]


def fields_class(context: Context, shape: n.Shape, doc: list[Statement]) -> list[Statement]:
    names, inputs = context.names, shape.parameters
    name = names.public(shape.name)
    spelt = {input.name: names.part(shape.name, input.name) for input in inputs}
    sections: list[list[Statement]] = [doc]
    sections += [[f"{spelt[input.name]}: {names.annotation(input.type)}" for input in inputs]]
    if shape.stacks != "highest":
        sections.append([Assign("_stacks", p.string(shape.stacks))])
    if shape.wording:
        parts = [p.string(part) if isinstance(part, str) else p.number(part) for part in shape.wording]
        sections.append([Assign("_wording", p.tuple_of(parts))])
    checks = checked_arguments(context, shape)
    filling = [p.affix(f"{field}=", check) for field, check in zip(spelt.values(), checks, strict=True)]
    if inputs:
        lines: list[Statement] = [p.call("self._fill", *filling)]
        if shape.can_hold_itself:
            lines.append(p.call("rt.measure", _SELF, p.string(shape.name)))
        sections.append([definition("__init__", [_SELF, *public_parameters(context, shape)], "None", lines)])
    sections += [[method] for method in _methods(context, shape)]
    options = [p.atom(f"rt.{shape.role.title()}")]
    if name != shape.name:
        options.append(p.affix("name=", p.string(shape.name)))
    if shape.title != shape.name:
        options.append(p.affix("title=", p.string(shape.title)))
    options += _mapping("units", {spelt[i.name]: unit_of(i.type) for i in inputs if unit_of(i.type)})
    options += _mapping("spelt", {python: own for own, python in spelt.items() if python != own})
    if bearing := _bearing(shape):
        options.append(p.affix("bearing=", p.tuple_of([p.string(spelt[field]) for field in bearing])))
    body = [line for section in sections if section for line in ("", *section)][1:]
    return [Block(p.listing(f"class {name}(", options, ")"), body)]


def _bearing(shape: n.Shape) -> list[str]:
    """The fields that a record's special rules come from. Its bearers can mention it only by field."""
    read = {
        node.name
        for node in walk.descendants(*shape.bearers)
        if isinstance(node, n.Field) and node.owner == shape.name
    }
    return [field.name for field in shape.parameters if field.name in read]


def _mapping(option: str, pairs: dict[str, str]) -> list[Code]:
    entries = [p.affix(f"{p.string(key).flat}: ", p.string(value)) for key, value in pairs.items()]
    return [p.listing(f"{option}={{", entries, "}")] if pairs else []


def _methods(context: Context, shape: n.Shape) -> list[Statement]:
    w = ExpressionWriter(context)
    w.admit(n.SELF, "self")

    def method(name: str, returns: str, value: Code) -> Statement:
        return definition(
            name, [_SELF], returns, [*w.take_prelude(), *budgeted(budget_of(shape), [p.returning(value)])]
        )

    if shape.sentence is not None:
        return [method("__str__", "str", w.code(shape.sentence))]
    return [
        method(name, f"tuple[{type}, ...]", p.tuple_of([w.code(part) for part in parts]))
        for name, type, parts in (
            ("_bearers", "rt.Bearer", shape.bearers),
            ("_grants", "rt.Special", shape.grants),
            ("_stacks_into", "rt.Special", shape.stacks_into),
        )
        if parts
    ]


def catalogue_class(context: Context, catalogue: n.Catalogue, doc: list[Statement]) -> list[Statement]:
    names = context.names
    w = ExpressionWriter(context)
    w.at_module_level, w.own_catalogue = True, catalogue.name

    def field(row: str) -> str:
        return f"self.{names.part(catalogue.name, row)}"

    body: list[Statement] = []
    for name, value in catalogue.values:
        line = Assign(field(name), w.code(value))
        body += [*w.take_prelude(), line]
    body += [f"{field(alias)} = {field(row.name)}" for row in catalogue.rows for alias in row.aliases]
    listed = [
        p.tuple_of([p.string(r.name), p.string(r.title), p.atom(field(r.name))]) for r in catalogue.rows
    ]
    body.append(p.call("self._fill", p.string(catalogue.name), *listed))
    head = f"class {names.private(catalogue.name)}(rt.Catalogue[{names.public(catalogue.record)}])"
    init = definition("__init__", [_SELF], "None", budgeted(budget_of(catalogue), body))
    made = f"{names.public(catalogue.name)} = {names.private(catalogue.name)}()"
    return [Block(head, [*doc, *([""] if doc else []), init]), "", "", made]
