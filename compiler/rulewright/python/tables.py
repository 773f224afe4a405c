"""A table -> the body of a function: `if`s for bands, and a dictionary for a grid of plain answers."""

from __future__ import annotations

from functools import reduce
from itertools import product
from math import inf, prod

from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import types as t
from rulewright.checking.walk import descendants, logic_of
from rulewright.python import facts, tracing
from rulewright.python import printer as p
from rulewright.python.expressions import ExpressionWriter
from rulewright.python.printer import Block, Code, Level, Statement
from rulewright.python.rules import returning

_FEW_CELLS = 6
_MOST_KEYS_A_CELL = 30

Key = int | str | bool


def cell_test(w: ExpressionWriter, table: b.Table, cell: b.Cell, floor: float = -inf) -> Code:
    """`floor` is what a sole key is known to reach."""
    tests = [_key_test(w, key, keys, floor) for key, keys in zip(table.keys, cell.keys, strict=True)]
    return reduce(lambda left, right: p.binary(left, "and", right, Level.AND), tests)


def _key_test(w: ExpressionWriter, input: b.Input, keys: b.Keys, floor: float) -> Code:
    name = p.atom(w.local(input.variable))
    tests = []
    singles = []
    for key in keys:
        if not isinstance(key, b.Band) or key.low == key.high:
            singles.append(_key_code(w, input, key.low if isinstance(key, b.Band) else key))
        elif key.high is None:
            tests.append(p.binary(name, ">=", p.number(key.low), Level.COMPARE))
        elif key.low <= floor:
            tests.append(p.binary(name, "<=", p.number(key.high), Level.COMPARE))
        else:
            tests.append(w.between(p.number(key.low), name, p.number(key.high)))
    if len(singles) > 1:
        tests.insert(0, p.binary(name, "in", p.tuple_of(singles), Level.COMPARE))
    elif singles and isinstance(keys[0], bool):
        tests.insert(0, name if keys[0] else p.negated(name))
    elif singles:
        tests.insert(0, p.binary(name, "==", singles[0], Level.COMPARE))
    return reduce(lambda left, right: p.binary(left, "or", right, Level.OR), tests)


def _key_code(w: ExpressionWriter, input: b.Input, key: Key) -> Code:
    if isinstance(key, str):
        assert isinstance(input.type, t.KindType)
        kind = w.context.declarations[input.type.name]
        return p.atom(f"{w.names.public(kind.name)}.{w.names.part(kind, key)}")
    return p.atom(str(key)) if isinstance(key, bool) else p.number(key)


def _each_key(keys: b.Keys) -> list[Key] | None:
    found: list[Key] = []
    for key in keys:
        if not isinstance(key, b.Band):
            found.append(key)
        elif key.high is None or key.high - key.low > _MOST_KEYS_A_CELL:
            return None
        else:
            found += range(key.low, key.high + 1)
    return found


class TableWriter:
    def __init__(self, w: ExpressionWriter, table: b.Table) -> None:
        self.w = w
        self.table = table
        # Keys that have been checked against their bands always find a cell.
        self.covered = all(
            not isinstance(key.type, t.Whole) or key.type.low is not None for key in table.keys
        )
        plain = [cell for cell in table.cells if self._is_plain(cell)]
        in_grid = self.covered and table.formula is None and len(plain) > _FEW_CELLS
        self.grid = plain if in_grid else []

    def _is_plain(self, cell: b.Cell) -> bool:
        keys = [_each_key(keys) for keys in cell.keys]
        if cell.patches or None in keys or prod(len(each or ()) for each in keys) > _MOST_KEYS_A_CELL:
            return False
        return all(map(self._is_fixed, descendants(cell.value))) and self.w.fits(
            cell.value, self.table.result_type
        )

    def _is_fixed(self, node: e.Expression) -> bool:
        """Whether it can be worked out when the module is imported, with no risk of failing."""
        if isinstance(node, e.Make):
            declared = [self.w.context.input(node.name, argument.name).type for argument in node.arguments]
            return all(map(self.w.fits, [argument.value for argument in node.arguments], declared))
        if isinstance(node, e.Dice | e.Convert | e.AmountSum):
            return node.type is t.AMOUNT
        return isinstance(node, e.Constant | e.Never | e.Member | e.Text | e.Negate | e.List)

    def grid_definition(self) -> list[Statement]:
        """The dictionary, if there is one: of rows, where there are two keys."""
        if not self.grid:
            return []
        w, keys = ExpressionWriter(self.w.context, self.table.name), self.table.keys
        w.at_module_level = True
        rows: dict[tuple[Key, ...], list[Code]] = {}
        for cell in self.grid:
            value = w.code(cell.value)
            for *row, last in product(*(_each_key(each) or () for each in cell.keys)):
                entry = p.affix(f"{_key_code(w, keys[-1], last).flat}: ", value)
                rows.setdefault(tuple(row), []).append(entry)
        annotation = w.names.annotation(self.table.result_type)
        for key in reversed(keys):
            annotation = f"dict[{w.names.annotation(key.type)}, {annotation}]"
        entries = rows.get(()) or [
            p.listing(f"{_key_code(w, keys[0], row[0]).flat}: {{", cells, "}") for row, cells in rows.items()
        ]
        return [p.listing(f"{w.names.helper(self.table.name, 'cells')}: {annotation} = {{", entries, "}")]

    def body(self) -> list[Statement]:
        w, table = self.w, self.table
        lines: list[Statement] = ["trace.enter()"] if w.traced else []
        lines += [*tracing.at(w, *logic_of(table)), *tracing.by_patches(w, [table.origin.patch])]
        keys = [p.atom(w.local(key.variable)) for key in table.keys]
        in_grid = set(map(id, self.grid))
        cells = [cell for cell in table.cells if id(cell) not in in_grid]
        last = cells.pop() if self.covered and cells and not self.grid and table.formula is None else None
        floor = facts.band_of(table.keys[0].type)[0] if len(keys) == 1 else -inf
        for cell in cells:
            lines.append(Block(p.affix("if ", cell_test(w, table, cell, floor)), self._cell(cell)))
            for key in cell.keys[0]:
                if isinstance(key, b.Band) and key.high is not None and key.low <= floor <= key.high:
                    floor = key.high + 1
        if last is not None:
            return [*lines, *self._cell(last)]
        if table.formula is not None:
            return [*lines, *self._answer(table.formula)]
        if self.grid:
            found = w.names.helper(table.name, "cells") + "".join(f"[{key.flat}]" for key in keys)
            return [*lines, self._give(p.atom(found))]
        return [*lines, p.affix("raise ", p.call("rt.no_row", w.place, *keys))]

    def _cell(self, cell: b.Cell) -> list[Statement]:
        noted = () if tracing.is_patched(cell.value) and self.w.traced else cell.patches
        return [*tracing.by_patches(self.w, noted), *self._answer(cell.value)]

    def _answer(self, node: e.Expression) -> list[Statement]:
        w = self.w
        if w.traced or isinstance(node, e.Amended):
            lines: list[Statement] = [self._give(w.checked(node, self.table.result_type, "The result"))]
        else:
            lines = returning(w, node, self.table.result_type)
        return [*w.take_prelude(), *lines]

    def _give(self, code: Code) -> Code:
        w, table = self.w, self.table
        if w.traced:
            parts: list[str | Code] = []
            for key in table.keys:
                parts.append(f"{', ' if parts else ''}{w.context.english.label(key.name)} ")
                parts.append(w.shown(p.atom(w.local(key.variable)), t.without_bands(key.type)))
            details = p.template(parts), code, *tracing.unit(table.result_type)
            code = p.call("trace.leave_table", tracing.entry(w, table), *details)
        return p.affix("return ", code)
