"""The army sheet: a roster's units, and just the equipment and special rules that they use."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from markupsafe import Markup

from rulewright.checking import book as b
from rulewright.checking import expressions as e
from rulewright.checking import types as t
from rulewright.checking.walk import descendants
from rulewright.figures import Entry as Figure
from rulewright.figures import decimal
from rulewright.naming.addresses import anchor
from rulewright.naming.names import ROSTER_SUFFIX, name_from
from rulewright.runtime.specials import specials_of
from rulewright.site.entries import Entry
from rulewright.site.markup import words
from rulewright.site.volumes import Volume
from rulewright.trees import frozen

_MOST_COLUMNS = 9  # beside a name, on a phone
_SHORT_HEADING = 3  # letters: WS, Ld
_SHORT_TEXT = 6  # Melee, 2D6+1
_BLANK = ("", "–", "-", "No")


@frozen
class Line:
    """One row of a catalogue: its figures, which stand in columns, and the rest, which runs on under them."""

    title: str
    anchor: str
    figures: tuple[str, ...]
    rest: tuple[tuple[str, Markup], ...]


@frozen
class Profiles:
    title: str
    columns: tuple[str, ...]
    lines: tuple[Line, ...]


@frozen
class Unit:
    title: str
    facts: tuple[str, ...]  # its category and size
    cost: str
    profiles: Profiles | None
    rest: tuple[tuple[str, Markup], ...]


@frozen
class ArmySheet:
    units: tuple[Unit, ...]
    cost: str
    equipment: tuple[Profiles, ...]
    specials: tuple[Entry, ...]


class _Held(NamedTuple):
    catalogue: str
    row: str


def rosters_in(book: b.Book) -> list[b.Catalogue]:
    declarations = book.declarations.values()
    return [it for it in declarations if isinstance(it, b.Catalogue) and it.name.endswith(ROSTER_SUFFIX)]


def army_sheet(volume: Volume) -> ArmySheet:
    """Of every catalogue whose name ends in `_roster`."""
    return _Sheet(volume).of(rosters_in(volume.book))


class _Sheet:
    def __init__(self, volume: Volume) -> None:
        self._volume, self._compiled = volume, volume.compiled
        self._catalogues = {
            n: it for n, it in volume.book.declarations.items() if isinstance(it, b.Catalogue)
        }
        self._rows = {_Held(name, row.name): row for name, it in self._catalogues.items() for row in it.rows}

    def of(self, rosters: Sequence[b.Catalogue]) -> ArmySheet:
        chosen = [_Held(roster.name, row.name) for roster in rosters for row in roster.rows]
        models = {held: self._named(held, "profiles") for held in chosen}
        used = self._reached(chosen)
        # A mount is among its unit's profiles as well as in its rider's field.
        printed = {_plain_name(self._rows[it].title) for each in models.values() for it in each}
        records = {self._catalogues[it.catalogue].record for each in models.values() for it in each}
        equipment: dict[str, list[_Held]] = {}
        for held in sorted(used.keys() - set(chosen), key=lambda held: (held.row, held.catalogue)):
            record = self._catalogues[held.catalogue].record
            is_mount = _plain_name(self._rows[held].title) in printed and self._shares_figures(
                record, records
            )
            if record not in records and not is_mount:
                equipment.setdefault(record, []).append(held)
        values = [self._compiled.program.constant(held.catalogue)[held.row] for held in used]
        names = {special._name for value in values for special in specials_of(value)}
        specials = sorted(
            map(self._volume.entry, names), key=lambda entry: (entry.title.casefold(), entry.name)
        )
        return ArmySheet(
            # What has no models, such as the army's own rules, comes last.
            tuple(
                self._unit(held, models[held]) for held in sorted(chosen, key=lambda held: not models[held])
            ),
            _points(sum((_cost(self._fields(held)) for held in chosen), Fraction(0))),
            tuple(self._profiles(equipment[record]) for record in sorted(equipment)),
            tuple(specials),
        )

    def _unit(self, held: _Held, models: Sequence[_Held]) -> Unit:
        fields = self._fields(held)
        category, size = (fields[name].text if name in fields else "" for name in ("category", "models"))
        facts = ["" if size in (*_BLANK, "1") else f"{size} models", category]
        # The profiles name their own gear. The rest is what they had no place for.
        theirs = self._reached(models)
        rest = [
            (label, words(fields[field.name].words))
            for field, label in self._labelled(held)
            if field.name not in ("name", "category", "models", "cost", "profiles")
            and fields[field.name].text not in _BLANK
            and not ((named := self._named(held, field.name)) and all(each in theirs for each in named))
        ]
        profiles = self._profiles(models) if models else None
        title = self._rows[held].title
        return Unit(title, tuple(filter(None, facts)), _points(_cost(fields)), profiles, tuple(rest))

    def _profiles(self, rows: Sequence[_Held]) -> Profiles:
        figures = {held: self._fields(held) for held in rows}
        labelled = [
            (field, label)
            for field, label in self._labelled(rows[0])
            if field.name not in ("name", "cost") and self._tells_something(field, label, figures)
        ]
        columns = {field.name: label for field, label in labelled if _is_figure(field, figures)}
        spare = [name for name, label in columns.items() if len(label) > _SHORT_HEADING]
        for name in spare if len(columns) > _MOST_COLUMNS else ():
            del columns[name]
        lines: list[Line] = []
        for held, fields in figures.items():
            row, given = self._rows[held], self._given(held)
            rest = [
                (label, words(fields[field.name].words))
                for field, label in labelled
                if field.name not in (*columns, *spare)
                and field.name in given
                and fields[field.name].text not in _BLANK
            ]
            rest += [("Note", words((row.note,)))] if row.note else []
            if len(rest) > 1 and lines and tuple(rest) == lines[0].rest:
                rest = [("Otherwise", words((f"as {lines[0].title}",)))]
            cells = tuple(fields[name].text or "–" for name in columns)
            lines.append(Line(row.title, anchor(*held), cells, tuple(rest)))
        return Profiles(self._record(rows[0]).title, tuple(columns.values()), tuple(lines))

    def _tells_something(self, field: b.Input, label: str, figures: dict[_Held, dict[str, Figure]]) -> bool:
        texts = {fields[field.name].text for fields in figures.values()}
        if len(label) <= _SHORT_HEADING:
            return not texts <= set(_BLANK)
        return any(field.name in self._given(held) for held in figures) and not texts <= {*_BLANK, "0", '0"'}

    def _shares_figures(self, record: str, others: set[str]) -> bool:
        def names(record: str) -> set[str]:
            declaration = self._volume.book.declarations[record]
            assert isinstance(declaration, b.Record)
            return {field.name for field in declaration.fields}

        return any(names(record) <= names(other) for other in others)

    def _record(self, held: _Held) -> b.Record:
        record = self._volume.book.declarations[self._catalogues[held.catalogue].record]
        assert isinstance(record, b.Record)
        return record

    def _labelled(self, held: _Held) -> Iterator[tuple[b.Input, str]]:
        return ((it, it.title or self._compiled.english.label(it.name)) for it in self._record(held).fields)

    def _fields(self, held: _Held) -> dict[str, Figure]:
        return self._compiled.figures.fields(self._catalogues[held.catalogue], self._rows[held].value)

    def _given(self, held: _Held) -> dict[str, e.Expression]:
        return {argument.name: argument.value for argument in self._rows[held].value.arguments}

    def _named(self, held: _Held, field: str | None = None) -> list[_Held]:
        """The rows that a row's cells name, or that one of them does."""
        cells = [value for name, value in self._given(held).items() if field in (name, None)]
        return [_Held(it.catalogue, it.name) for it in descendants(*cells) if isinstance(it, e.RowRef)]

    def _reached(self, rows: Sequence[_Held]) -> dict[_Held, None]:
        found, pending = dict.fromkeys(rows), list(rows)
        while pending:
            new = [each for each in self._named(pending.pop()) if each not in found]
            found |= dict.fromkeys(new)
            pending += new
        return found


def _is_figure(field: b.Input, figures: dict[_Held, dict[str, Figure]]) -> bool:
    type = t.present(field.type)
    is_short = all(len(fields[field.name].text) <= _SHORT_TEXT for fields in figures.values())
    return isinstance(type, t.Whole | t.Fractional) or type is t.AMOUNT or (type is t.TEXT and is_short)


def _plain_name(title: str) -> str:
    return name_from(title.partition(" (")[0])


def _cost(fields: dict[str, Figure]) -> Fraction:
    answer = fields["cost"].answer if "cost" in fields else None
    return (answer and answer.number) or Fraction(0)


def _points(cost: Fraction) -> str:
    return f"{decimal(cost)} pts" if cost else ""
