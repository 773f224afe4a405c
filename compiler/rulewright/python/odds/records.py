"""Records that are only read by field: they are taken apart, or never made."""

from __future__ import annotations

from rulewright.checking.types import RecordType, without_bands
from rulewright.lowering import nodes as n
from rulewright.lowering import walk
from rulewright.python import printer as p
from rulewright.python.odds.lines import Flow, Let, Line, Read
from rulewright.python.odds.readings import Mentions
from rulewright.python.printer import Code
from rulewright.python.scope import Scope
from rulewright.python.signatures import default_of

_DEEPEST_CALL = 8


def split_records(step: Let, below: list[Line], flow: Flow) -> list[Line]:
    """Scalar replacement: a record that is only read by field is taken apart, so each field can die alone.

    Before:  cast = attempt(); ...; result cast.total
    After:   cast = attempt(); cast_total = cast.total; ...; result cast_total
    """
    if "split_records" in flow.without:
        return below
    mentions = Mentions(step.target, below, flow)
    fields: dict[str, Let] = {}

    def replace(node: n.Expression) -> n.Expression | None:
        if not (isinstance(node, n.Field) and mentions.is_mention(node.subject)):
            return None
        if node.name not in fields:
            fields[node.name] = Let(
                flow.fresh(f"{step.target.name}_{node.name}", node.type), node, step.where
            )
        return flow.local(fields[node.name].target)

    lines = mentions.replaced(replace)
    if lines is None:
        return below
    if len(fields) == len(shape_of(step.value, flow).parameters):
        flow.taken_apart.add(step.target)
    return [*fields.values(), *lines]


def draw_fields(step: Let, below: list[Line], flow: Flow) -> list[Line] | None:
    """A record that dice decide is drawn as its fields. Only a case that needs it whole makes it.

    Before:  cast = attempt(); result if cast.is_miscast then miscast(cast) else cast.total
    After:   total, is_miscast = one draw from attempt(); result if is_miscast then miscast(Cast(...)) ...
    """
    if not comes_in_rows(step.value, flow):
        return None
    shape, mentions = shape_of(step.value, flow), Mentions(step.target, below, flow)
    fields = {
        each.name: flow.local(flow.fresh(f"{step.target.name}_{each.name}", without_bands(each.type)))
        for each in shape.parameters
    }
    arguments = tuple(n.Argument(name, field) for name, field in fields.items())
    whole = n.Make(shape.name, None, arguments, type=step.value.type)
    # One that was handed in may be of a program's own subclass, which would be lost.
    can_remake = all(is_row(each, flow) for each in _results(step.value, flow))

    def replace(node: n.Expression, in_a_case: bool = False) -> n.Expression | None:
        if isinstance(node, n.Field) and mentions.is_mention(node.subject):
            return fields[node.name]
        if in_a_case and mentions.is_mention(node):
            return whole
        if in_a_case or (can_remake and isinstance(node, n.Cases)):
            return walk.with_children(node, lambda child: replace(child, True) or child)
        return None

    lines = mentions.replaced(replace)
    if lines is None or flow.read_from_above(lines).isdisjoint(each.variable for each in fields.values()):
        return None
    for field in fields.values():
        if isinstance(field.type, RecordType):
            lines = split_records(Let(field.variable, field, step.where), lines, flow)
    targets = tuple(each.variable for each in fields.values())
    return [Read(targets, step.value, step.target, (), (), step.where, "fields"), *lines]


def shape_of(node: n.Expression, flow: Flow) -> n.Shape:
    assert isinstance(node.type, RecordType)
    shape = flow.context.lowered.definition(node.type.name)
    assert isinstance(shape, n.Shape)
    return shape


def is_row(node: n.Expression, flow: Flow) -> bool:
    """Whether it makes a record from nothing but its fields, which can then stand for it."""
    if "split_records" in flow.without or not isinstance(node, n.Make) or node.base is not None:
        return False
    if not isinstance(node.type, RecordType):
        return False
    given = [each.name for each in node.arguments]
    return given == [each.name for each in shape_of(node, flow).parameters if each.name in given]


def comes_in_rows(node: n.Expression, flow: Flow) -> bool:
    """Whether some of its odds are likely to be kept as rows. See `runtime/record_odds.py`."""
    return isinstance(node.type, RecordType) and any(is_row(each, flow) for each in _results(node, flow))


def _results(root: n.Expression, flow: Flow) -> list[n.Expression]:
    """What can give its value, as far as cases and calls are followed."""
    found: list[n.Expression] = []
    pending, seen = [(root, 0)], set[str]()
    while pending:
        node, depth = pending.pop()
        if isinstance(node, n.Cases):
            pending += [(value, depth) for value in (*(each.value for each in node.branches), node.otherwise)]
        elif isinstance(node, n.Call) and node.rolls and depth < _DEEPEST_CALL:
            if node.name not in seen:
                seen.add(node.name)
                pending.append(
                    (walk.without_notes(flow.context.lowered.function(node.name).result), depth + 1)
                )
        else:
            found.append(node)
    return found


def row(w: Scope, node: n.Expression, flow: Flow) -> Code:
    """Of what `is_row`."""
    return p.tuple_of(_fields(w, node, flow))


def fields_around(outcome: n.Variable, w: Scope, node: n.Expression, flow: Flow) -> tuple[Code, Code] | None:
    """Those before and after the field that is the `outcome` itself, if no other field reads it."""
    assert isinstance(node, n.Make)
    readers = [each for each in node.arguments if outcome in flow.facts.free(each.value)]
    if len(readers) != 1 or not isinstance(readers[0].value, n.Local):
        return None
    at = [each.name for each in shape_of(node, flow).parameters].index(readers[0].name)
    fields = _fields(w, node, flow)
    return p.tuple_of(fields[:at]), p.tuple_of(fields[at + 1 :])


def _fields(w: Scope, node: n.Expression, flow: Flow) -> list[Code]:
    assert isinstance(node, n.Make)
    shape, given = shape_of(node, flow), {each.name: each.value for each in node.arguments}
    return [
        w.code(given[each.name]) if each.name in given else default_of(w.context, shape, each)
        for each in shape.parameters
    ]


def class_of(node: n.Expression, flow: Flow) -> Code:
    return p.atom(flow.context.names.public(shape_of(node, flow).name))
