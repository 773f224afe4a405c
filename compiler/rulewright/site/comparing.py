"""The same rule in several books: which of them play it alike. The page's script marks the differences."""

from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from typing import assert_never
from urllib.parse import quote

from attrs import Factory, define

from rulewright.checking import book as b
from rulewright.naming.addresses import Address, anchor, comparison_pages
from rulewright.notes.shapes import amendments_by_chapter, logic_shape, shape
from rulewright.notes.sides import Side as Names
from rulewright.notes.words import gist
from rulewright.site.bearing import first_name
from rulewright.site.deferred import Deferred
from rulewright.site.entries import Entry
from rulewright.site.prose import text_of
from rulewright.site.tables import Table, only_rows
from rulewright.site.volumes import Chapter, Volume


@define(eq=False)
class Side:
    """Books in which a rule, or a chapter's opening, is the same, each with the place where it is printed."""

    entry: Entry | Chapter
    said: object
    logic: Hashable
    books: list[tuple[Volume, Address]] = Factory(list)


@define(eq=False)
class Comparison:
    chapter: str
    anchor: str
    sides: list[Side] = Factory(list)
    lacking: list[Volume] = Factory(list)  # the books of the same game that do not have it
    # Of a special rule: by chapter and book, what it does to that chapter's rules.
    amendments: dict[str, dict[Volume, Hashable]] = Factory(dict)
    address: Address | None = None  # only where there is a difference to show

    @property
    def title(self) -> str:
        return self.sides[0].entry.title

    @property
    def is_workings(self) -> bool:
        return all(isinstance(side.entry, Entry) and side.entry.is_workings for side in self.sides)

    @property
    def differs_in_logic(self) -> bool:
        return len({side.logic for side in self.sides}) > 1

    def groups(self, chapter: str) -> dict[Volume, int]:
        """Books have one number if it makes no difference, in that chapter, which of them is played."""
        keys: dict[Volume, Hashable] = {book: side for side in self.sides for book, _ in side.books}
        keys |= dict.fromkeys(self.lacking)
        if chapter != self.chapter:
            keys = {book: self.amendments[chapter].get(book) for book in keys}
        numbers = {key: number for number, key in enumerate(dict.fromkeys(keys.values()))}
        return {book: numbers[key] for book, key in keys.items()}

    def url(self, book: Volume) -> str:
        """Sets the book beside the nearest one that differs."""
        assert self.address is not None
        groups = self.groups(self.chapter)
        other = next(
            it for it in (*book.ancestors(), *groups) if groups.get(it, groups[book]) != groups[book]
        )
        pair = (book, other) if book in other.ancestors() else (other, book)
        return self.address.url.replace("#", f"?books={quote(pair[0].name)},{quote(pair[1].name)}#", 1)

    def table(self, side: Side) -> Table | None:
        """Of a catalogue, only the rows that differ."""
        tables = [
            it.entry.plain_table for it in self.sides if isinstance(it.entry, Entry) and it.entry.plain_table
        ]
        table = side.entry.plain_table if isinstance(side.entry, Entry) else None
        return only_rows(table, tables) if table and len(tables) > 1 and not self.lacking else table

    def add(self, volume: Volume, place: Address, entry: Entry | Chapter, logic: Hashable = None) -> None:
        side = next((it for it in self.sides if it.entry is entry and it.logic == logic), None)
        if side is None:
            said = _said(entry)
            side = next((it for it in self.sides if (it.said, it.logic) == (said, logic)), None)
            if side is None:
                self.sides.append(side := Side(entry, said, logic))
        side.books.append((volume, place))


@define
class ComparedChapter:
    title: str
    page: str
    own: list[Comparison] = Factory(list)
    from_elsewhere: list[Comparison] = Factory(list)
    workings: list[Comparison] = Factory(list)


def comparisons(volumes: Sequence[Volume]) -> Mapping[str, Comparison]:
    """By the name that each declaration was first given; a chapter's opening goes by `chapter TITLE`."""
    if len(volumes) == 1:
        return _uncompared(volumes[0])
    found: dict[str, Comparison] = {}
    for volume in volumes:
        volume.make_entries()
        names = Names(volume.compiled)
        names.new_names = {name: first_name(each) for name, each in volume.book.declarations.items()}
        for chapter in volume.chapters:
            if chapter.about.prose or chapter.about.figures or chapter.patch_lines:
                opening = found.setdefault(
                    f"chapter {chapter.title}", Comparison(chapter.title, "chapter-opening")
                )
                opening.add(volume, chapter.address, chapter)
        for name, declaration in volume.book.declarations.items():
            first, entry = first_name(declaration), volume.entry(name)
            comparison = found.setdefault(first, Comparison(declaration.chapter, anchor(first)))
            comparison.add(volume, volume.permanent[entry.anchor], entry, _logic(names, declaration))
            for title, does in amendments_by_chapter(names, declaration).items():
                comparison.amendments.setdefault(title, {})[volume] = does
    games = {volume: (volume, *volume.ancestors())[-1] for volume in volumes}
    pages = comparison_pages(title for volume in volumes for title in volume.chapter_titles)
    for comparison in found.values():
        having = {book for side in comparison.sides for book, _ in side.books}
        played = {games[book] for book in having}
        comparison.lacking = [it for it in volumes if it not in having and games[it] in played]
        if len(comparison.sides) > 1 or comparison.lacking:
            comparison.address = Address(pages[comparison.chapter], comparison.anchor)
    return found


def _uncompared(volume: Volume) -> Mapping[str, Comparison]:
    def alone(declaration: b.Declaration) -> Comparison:
        entry = volume.entry(declaration.name)
        side = Side(entry, None, None, [(volume, volume.permanent[entry.anchor])])
        return Comparison(declaration.chapter, anchor(first_name(declaration)), [side])

    return Deferred({first_name(it): partial(alone, it) for it in volume.book.declarations.values()})


def by_chapter(volumes: Sequence[Volume], compared: Mapping[str, Comparison]) -> list[ComparedChapter]:
    """Every chapter has a page, if any book differs from another."""
    differing = [each for each in compared.values() if each.address] if len(volumes) > 1 else []
    pages = comparison_pages(title for volume in volumes for title in volume.chapter_titles)
    chapters = {title: ComparedChapter(title, page) for title, page in pages.items()}
    for each in differing:
        home = chapters[each.chapter]
        (home.workings if each.is_workings else home.own).append(each)
        for title in each.amendments:
            if title != each.chapter and not each.is_workings and any(each.groups(title).values()):
                chapters[title].from_elsewhere.append(each)
    return list(chapters.values()) if differing else []


def _said(entry: Entry | Chapter) -> object:
    """The author's words, the figures and the odds: all that is in view but the compiler's own English."""
    about = entry.about
    texts = [about.prose, *(f"{it.question or ''} {it.prose}" for it in about.rulings)]
    odds = [(it.figure, it.panels) for it in about.figures]
    said: list[object] = [
        entry.title,
        [gist(text_of(it)) for it in texts],
        odds,
        [it.patch for it in entry.patch_lines],
    ]
    if isinstance(entry, Entry):
        table = entry.plain_table
        said += [entry.value, table and (table.columns, [row.said for row in table.rows])]
    return said


def _logic(names: Names, declaration: b.Declaration) -> Hashable:
    match declaration:
        case b.Rule() | b.Special():
            return logic_shape(names, declaration)
        case b.Record():
            return tuple((it.name, shape(names, it.default)) for it in declaration.fields if it.patch is None)
        case b.Table():
            return shape(names, declaration.formula)
        case b.Kind():
            return tuple(member.title for member in declaration.members)
        case b.Value() | b.Catalogue() | b.Effect():
            return None
        case _:
            assert_never(declaration)
