"""One lowered definition -> what it takes in a book's main module."""

from __future__ import annotations

from typing import assert_never

from rulewright.checking import types as t
from rulewright.lowering import nodes as n
from rulewright.python import printer as p
from rulewright.python.classes import catalogue_class, fields_class, kind_class
from rulewright.python.context import Context
from rulewright.python.entries import entry
from rulewright.python.expressions import ExpressionWriter
from rulewright.python.functions import FunctionWriter
from rulewright.python.printer import Assign, Code, Statement
from rulewright.python.signatures import (
    budget_of,
    constant,
    default_definitions,
)


def definitions(context: Context, defined: n.Definition, doc: str | None = None) -> list[list[Statement]]:
    """Each is set apart from the next. Without `doc` there is only what other generated code needs."""
    text = p.docstring(doc) if doc else []
    match defined:
        case n.Value(name=name, value=value):
            lines = constant(context, context.names.public(name), value, value.type, budget_of(defined))
            return [
                [
                    *ExpressionWriter(context).notes(defined.notes),
                    *lines,
                    *(p.docstring(doc, 0) if doc else []),
                ]
            ]
        case n.Kind():
            return [kind_class(context, defined, text)]
        case n.Shape():
            return [default_definitions(context, defined), fields_class(context, defined, text)]
        case n.Catalogue():
            return [catalogue_class(context, defined, text)]
        case n.Function():
            data = [*default_definitions(context, defined), *_grid(context, defined)]
            return [
                data,
                [entry(context, defined, text)] if doc else [],
                [*_memo(context, defined), FunctionWriter(ExpressionWriter(context), defined).written()],
            ]
        case _:
            assert_never(defined)


def maker(context: Context, shape: n.Shape) -> str:
    """Makes a record, effect or special rule without checking its fields, unless it must be measured."""
    checks = ", checks=True" if shape.can_hold_itself else ""
    return f"{context.names.private(shape.name)} = rt.maker({context.names.public(shape.name)}{checks})"


def _memo(context: Context, function: n.Function) -> list[Statement]:
    if not context.lowered.work.is_worth_memoising(function.name):
        return []
    takes_lists = any(isinstance(t.present(each.type), t.ListType) for each in function.parameters)
    return ["@rt.memoised_if_short" if takes_lists else "@rt.memoised"]


def _grid(context: Context, function: n.Function) -> list[Statement]:
    """A table's dictionary, if it has one: of rows, where there are two keys."""
    grid = function.result.otherwise if isinstance(function.result, n.Cases) else function.result
    if not isinstance(grid, n.Grid):
        return []
    w = ExpressionWriter(context)
    w.at_module_level = True
    rows: dict[tuple[n.Expression, ...], list[Code]] = {}
    for (*row, last), value in grid.entries:
        rows.setdefault(tuple(row), []).append(p.affix(f"{w.code(last).flat}: ", w.code(value)))
    annotation = w.names.annotation(grid.type)
    for key in reversed(grid.keys):
        annotation = f"dict[{w.names.annotation(key.type)}, {annotation}]"
    entries = rows.get(()) or [
        p.listing(f"{w.code(row[0]).flat}: {{", cells, "}") for row, cells in rows.items()
    ]
    return [Assign(w.names.helper(grid.table, "cells"), p.listing("{", entries, "}"), annotation)]
