"""The `text-drift` check: every figure typed into prose must be found in the logic beside it."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import prod
from typing import NamedTuple

from rulewright.analysis.dependence import overrides
from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import types as t
from rulewright.checking.coercion import innermost
from rulewright.checking.identity import once_each
from rulewright.checking.ranges import Ranges
from rulewright.checking.walk import (
    amendments_of,
    children,
    descendants,
    inputs_of,
    is_executable,
    logic_of,
    named_by,
)
from rulewright.diagnostics import Diagnostic, Label, error, warning
from rulewright.diagnostics.source import NOWHERE, Source, Span
from rulewright.linking.model import LinkedBook, LinkedPatch, PatchRef
from rulewright.syntax import nodes

_FIGURE = re.compile(
    r"""
      \]\([^)]*\) | \b\w+://\S+ | ^[ ]*[0-9]+[.)][ ]                # addresses and list numbers
    | (?<![\w.]) (?P<dice> (?P<count>[0-9]{1,15})? [dD] (?P<sides>[0-9]{1,15}) ) s? (?!\w)
    | (?<![\w.]) (?: [A-Z]{1,2} | Ld )?                              # a characteristic: S4, WS1
      (?P<figure>
        (?P<number> [0-9]{1,3} (?:,[0-9]{3}){1,4} | [0-9]{1,15} (?:\.[0-9]{1,15})? )
        (?: / (?P<under>[0-9]{1,15}) )?
        (?: (?P<unit> [%"”″] | \+(?![0-9]) ) | (?= (?:s|pts|mm|cm)? (?!\w) ) )
      )
    """,
    re.VERBOSE | re.MULTILINE,
)
_MOST_FORMULA_CELLS = 400
_TRIED_IN_TURN = 4


class _Figure(NamedTuple):
    span: Span
    text: str
    # Each is one way to find it in the logic: all of its numbers, or dice as (count, sides), must be there.
    readings: tuple[frozenset[Fraction | tuple[int | None, int]], ...]
    is_bare: bool


def _figures(text: str, span: Span) -> Iterator[_Figure]:
    for match in _FIGURE.finditer(text):
        group = "dice" if match["dice"] else "figure"
        readings: list[set[Fraction | tuple[int | None, int]]]
        if match["dice"]:
            count, sides = int(match["count"] or 1), int(match["sides"])
            readings = [{(count, sides)}, {(None, sides)}] if count == 1 else [{(count, sides)}]
        elif match["figure"]:
            number = Fraction(match["number"].replace(",", ""))
            readings = [{number}, {number / 100}] if match["unit"] == "%" else [{number}]
            if under := int(match["under"] or 0):
                readings = [{number / under}, {number, Fraction(under)}]
        else:
            continue
        place = Span(span.source, span.start + match.start(group), span.start + match.end(group))
        is_bare = not (match["dice"] or match["unit"] or match["under"])
        yield _Figure(place, match[group], tuple(map(frozenset, readings)), is_bare)


def figures_in(text: str) -> list[Span]:
    return [figure.span for figure in _figures(text, Span(Source("", text), 0, len(text)))]


class _Held:
    """The figures that some logic holds."""

    def __init__(self, ranges: Ranges) -> None:
        self.ranges = ranges
        self.found: set[Fraction | tuple[int | None, int]] = set()
        self.keys: list[b.Band] = []
        self.named: set[str] = set()

    def has(self, figure: _Figure) -> bool:
        if any(reading <= self.found for reading in figure.readings):
            return True
        numbers = [
            n for n in figure.readings[0] if isinstance(n, Fraction) and n.denominator == 1 and figure.is_bare
        ]
        return any(
            key.low <= number <= key.high for key in self.keys if key.high is not None for number in numbers
        )

    def add_text(self, text: str) -> None:
        for figure in _figures(text, NOWHERE):
            self.found.update(*figure.readings)

    def _add_numbers(self, *numbers: int | Fraction | None) -> None:
        self.found.update(abs(Fraction(number)) for number in numbers if number is not None)

    def add_declaration(self, declaration: b.Declaration) -> None:
        for input in inputs_of(declaration):
            self._add_band(input.type)
            self._add_result(input.default)
        match declaration:
            case b.Value():
                self._add_result(declaration.value)
                if not isinstance(declaration.value, e.Amended):
                    self._add(declaration.value)
            case b.Table():
                self._add_table(declaration)
            case b.Catalogue():
                for row in declaration.rows:
                    self.add_text(row.title)
                    self._add_result(row.value)
            case b.Special():
                self._add_numbers(2 if declaration.stacks_into else None)
                for granted in (*declaration.grants, *declaration.stacks_into):
                    self._add(granted)
                for _, _, layer in amendments_of(declaration, self.ranges.declarations):
                    self._add(layer.condition)
                    self._add(layer.value)
            case b.Rule():
                self._add_band(declaration.result_type)
                defaults = sum(input.default is not None for input in declaration.inputs)
                for value in logic_of(declaration)[defaults:]:
                    self._add(value)

    def _add_band(self, type: t.Type) -> None:
        if isinstance(band := innermost(type), t.Whole):
            self._add_numbers(band.low, band.high)

    def _add_table(self, table: b.Table) -> None:
        for cell in table.cells:
            self._add_result(cell.value)
            for band in (key for keys in cell.keys for key in keys if isinstance(key, b.Band)):
                self._add_numbers(band.low, band.high)
                self.keys.append(band)
        if table.formula is None:
            return
        self._add(table.formula)
        axes = {
            key.variable.key: range(key.type.low, key.type.high + 1)
            for key in table.keys
            if isinstance(key.type, t.Whole) and key.type.low is not None and key.type.high is not None
        }
        self.keys += [b.Band(axis.start, axis.stop - 1) for axis in axes.values()]
        if prod(axis.stop - axis.start for axis in axes.values()) <= _MOST_FORMULA_CELLS:
            for keys in product(*axes.values()):
                self._add_numbers(self.ranges.constant(table.formula, dict(zip(axes, keys, strict=True))))

    def _add_result(self, value: e.Expression | None) -> None:
        """A value, cell or field counts as what it comes to: 35 amended to `usual - 20` is 15, not 35."""
        if isinstance(value, e.Make):
            for argument in value.arguments:
                self._add_result(argument.value)
        elif value and (number := self.ranges.constant(value)) is not None:
            self._add_numbers(number)
            self.named.update(name for node in descendants(value) if (name := named_by(node)))
        else:
            self._add(value)

    def _add(self, root: e.Expression | None) -> None:
        pending = [root] if root else []
        while pending:
            node = pending.pop()
            match node:
                case e.Constant(value=int() | Fraction() as number) if node.type is not t.FLAG:
                    self._add_numbers(number)
                case e.Text():
                    self.add_text(" ".join(part for part in node.parts if isinstance(part, str)))
                case e.Dice():
                    count = self.ranges.constant(node.count)
                    sides = node.sides if isinstance(node.sides, int) else self.ranges.constant(node.sides)
                    if isinstance(sides, int):
                        self.found.add((count if isinstance(count, int) else None, int(sides)))
                    if count == 1 and isinstance(node.count, e.Constant):
                        pending += children(node)[1:]
                        continue
                case e.Amended(special=str(), usual=usual) if usual:
                    # A special's figures are its own, not those of the rule that it amends.
                    pending.append(usual)
                    continue
                case e.Amended(final=True) if overrides(node):
                    pending.append(node.value)
                    continue
                case e.ValueRef() | e.Lookup() | e.Field(subject=e.RowRef() | e.Lookup()):
                    self._add_named(node)
                case e.Arithmetic(operator="/"):
                    self._add_numbers(self.ranges.constant(node))
            pending += children(node)

    def _add_named(self, node: e.ValueRef | e.Lookup | e.Field) -> None:
        self._add_numbers(self.ranges.constant(node))
        subject = node.subject if isinstance(node, e.Field) else node
        name = named_by(subject) or ""
        declaration = self.ranges.declarations.get(name)
        if isinstance(declaration, b.Value) and name not in self.named:
            self.named.add(name)
            self._add_result(declaration.value)
        elif (
            isinstance(declaration, b.Catalogue)
            and isinstance(subject, e.RowRef)
            and isinstance(node, e.Field)
        ):
            for row in declaration.rows:
                for argument in row.value.arguments if row.name == subject.name else ():
                    if argument.name == node.name:
                        self._add_result(argument.value)
        self.named.add(name)


@once_each
def _typed_figures(prose: nodes.Prose) -> list[_Figure]:
    return [
        figure
        for part in prose.parts
        if isinstance(part, nodes.Words)
        for figure in _figures(part.text, part.span)
    ]


def _told(declaration: b.Declaration, about: nodes.About) -> nodes.Prose:
    """The `tells` lines that a rule has kept, as prose."""
    parts: list[nodes.Words | nodes.Insert] = []
    for line in about.tells if isinstance(declaration, b.Rule) and declaration.tells else ():
        source, start, end = line.text.span
        inserts = [part for part in line.text.parts if not isinstance(part, str)]
        edges = [start + 1, *(edge for part in inserts for edge in (part.span.start, part.span.end)), end - 1]
        words = [Span(source, *edge) for edge in zip(edges[::2], edges[1::2], strict=True)]
        parts += [nodes.Words(span.text, span=span) for span in words]
        parts += [nodes.Insert(part, span=part.span) for part in (*inserts, line.condition) if part]
    return nodes.Prose(tuple(parts))


def _missing(prose: nodes.Prose, figures: Iterable[_Figure], held: _Held) -> list[_Figure]:
    for part in prose.parts:
        if isinstance(part, nodes.Insert):
            held.add_text(part.span.text)
    return [figure for figure in figures if not held.has(figure)]


def _has_logic(declaration: b.Declaration) -> bool:
    if isinstance(declaration, b.Kind | b.Effect):
        return False
    return bool(logic_of(declaration)) if isinstance(declaration, b.Record) else is_executable(declaration)


def _warning(figure: _Figure, name: str, what: str = "prose") -> Diagnostic:
    return warning(
        "text-drift",
        figure.span,
        f"The {what} says {figure.text}, but the logic of `{name}` does not.",
        'Print it from the logic, with a step or a value in `{...}`. If it is only words, write `{"..."}`.',
    )


class Drift:
    def __init__(
        self,
        linked: LinkedBook,
        ranges: Ranges,
        book_before: Callable[[int], tuple[LinkedBook, b.Book] | None],
        untrue: Mapping[Span, PatchRef],
    ) -> None:
        self.untrue = dict(untrue)  # figures in a growing book's prose that a patch has left behind
        self.linked, self.ranges = linked, ranges
        self.book_before = book_before

    def check(self, name: str) -> Iterator[Diagnostic]:
        declaration, about = self.ranges.declarations[name], self.linked.entries[name].declaration.about
        yield from self._check(declaration, about.prose, is_told=False)
        yield from self._check(declaration, _told(declaration, about), is_told=True)

    def _check(self, declaration: b.Declaration, prose: nodes.Prose, is_told: bool) -> Iterator[Diagnostic]:
        name, figures = declaration.name, _typed_figures(prose)
        what = "`tells` line" if is_told else "prose"
        if not figures or not _has_logic(declaration):
            return
        held = _Held(self.ranges)
        held.add_declaration(declaration)
        missing = _missing(prose, figures, held)
        for figure in figures:
            if figure not in missing:
                self.untrue.pop(figure.span, None)
            elif figure.span in self.untrue:
                continue
            elif (patch := self._culprit(declaration, figure, held.named)) is None:
                yield _warning(figure, name, what)
            else:
                # The patch may be older than these words.
                is_newer = bool(self.linked.gained) and self._author(name, figure) != patch.ref.book
                if is_newer:
                    self.untrue[figure.span] = patch.ref
                yield (warning if is_newer else error)(
                    "text-drift",
                    patch.patch.name.span,
                    f"The patch `{patch.ref.name}` makes the {what} of `{name}` untrue: "
                    f"it still says {figure.text}.",
                    f"Add `extend {name}` to the patch, with new `tells` lines."
                    if is_told
                    else f"Add `reword {name}` to the patch, with new prose.",
                    Label(figure.span, "the logic no longer holds this"),
                )

    def _author(self, name: str, figure: _Figure) -> str:
        entry = self.linked.entries[name]
        about = entry.declaration.about
        words = next(part for part in (*about.prose.parts, *about.tells) if part.span.holds(figure.span))
        if isinstance(words, nodes.Tells) and words.is_inherited:
            return ""
        return entry.origin_of(words).book

    def _culprit(self, declaration: b.Declaration, figure: _Figure, named: set[str]) -> LinkedPatch | None:
        """The last patch before which the same prose was true."""
        names = [declaration.name, *declaration.former_names]
        relevant = {*names, *named}

        def held_before(count: int) -> bool | None:
            """None if the prose was not there yet."""
            before = self.book_before(count)
            if before is None:
                return None
            linked, book = before
            name = next((name for name in names if name in book.declarations), None)
            if name is None:
                return None
            about = linked.entries[name].declaration.about
            if figure not in _typed_figures(about.prose) + _typed_figures(
                _told(book.declarations[name], about)
            ):
                return None
            held = _Held(Ranges(book.declarations))
            held.add_declaration(book.declarations[name])
            relevant.update(held.named)
            return held.has(figure)

        applied, tried = self.linked.applied, 0
        for count in reversed(range(len(applied))):
            if relevant.isdisjoint(applied[count].touches):
                continue
            tried += 1
            if tried > _TRIED_IN_TURN:
                # Each try links a book, so among many patches the search goes by halves.
                last = bisect_left(range(count + 1), True, key=lambda at: held_before(at) is False) - 1
                return applied[last] if last >= 0 and held_before(last) else None
            if (was_held := held_before(count)) is not False:
                return applied[count] if was_held else None
        return None


def patch_drift(patch: LinkedPatch, books: Sequence[b.Book]) -> Iterator[Diagnostic]:
    """A patch's prose may quote its changes, and what it touches as that was before or is after."""
    node = patch.patch
    for prose in (node.about.prose, node.solution):
        figures = _typed_figures(prose)
        if not figures or not node.changes:
            continue
        for book in books:
            held = _Held(Ranges(book.declarations))
            for change in node.changes:
                held.add_text(change.span.text)
            for name in patch.touches:
                if name in book.declarations:
                    held.add_declaration(book.declarations[name])
            figures = _missing(prose, figures, held)
        yield from (_warning(figure, patch.ref.name) for figure in figures)
