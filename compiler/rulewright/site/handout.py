"""The hand-out: the final wording of each rule, for every choice among the patches that bear on it.

The page holds them all, and its script only picks out those that match the ticks.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import groupby

from attrs import Factory, define, evolve, frozen
from markupsafe import Markup

from rulewright.checking import book as b
from rulewright.checking.walk import inputs_of
from rulewright.english.text import plain
from rulewright.linking.contents import chapter_key
from rulewright.linking.model import PatchRef, Rivals
from rulewright.pipeline import Compiled
from rulewright.site.bearing import Bearing, first_name, rows_of
from rulewright.site.entries import Entry, entry_of
from rulewright.site.links import without_anchors
from rulewright.site.markup import OPEN_LINK, one_line
from rulewright.site.rendering import Templates
from rulewright.site.tables import Cell, words_cell

_FEW_PATCHES = 3  # of more that may bear on a part, those that make no difference are first weeded out
_MOST_CHOICES = 64  # past this, a part is worded only for each patch by itself and for the whole book
_MOST_BOOKS_KEPT = 32
_ROW_TITLE = "name"

Choice = frozenset[PatchRef]


@define(eq=False)
class Part:
    """A declaration without its rows, or some cells of one row. `wordings` is by choice of `patches`."""

    name: str
    patches: Choice
    row: str | None = None
    fields: Sequence[str] = ()
    wordings: dict[Choice, Markup] = Factory(dict)

    @property
    def choices(self) -> dict[Markup, list[Choice]]:
        """By wording. That of the base game comes first."""
        found: dict[Markup, list[Choice]] = {self.wordings[Choice()]: []}
        for choice, wording in self.wordings.items():
            found.setdefault(wording, []).append(choice)
        return found


@frozen
class Rule:
    title: str
    lines: Sequence[Sequence[Part]]  # the declaration, then each row that can change


def handout_of(
    compiled: Compiled, refs: Sequence[PatchRef], rivals: Sequence[Rivals], templates: Templates
) -> dict[str, list[Rule]]:
    """By chapter. `refs` are the patches that can be ticked."""
    games = _Games(compiled, refs, rivals)
    alone = ((ref, games.book(games.with_needs([ref]))) for ref in refs)
    bearing = Bearing(games.base, ((ref, book) for ref, book in alone if book.ok))
    rules = {name: lines for name in bearing.versions if (lines := _lines(name, bearing))}
    _word([part for lines in rules.values() for line in lines for part in line], games, templates)
    order = {first_name(each): at for at, each in enumerate(compiled.book.declarations.values())}
    titles = {chapter_key(each.title): each.title for each in compiled.book.chapters}
    chapters: dict[str, list[Rule]] = {title: [] for title in titles.values()}
    for name in sorted(rules, key=lambda name: order.get(name, len(order))):
        head, *rows = rules[name]
        first, rows = bearing.versions[name][0], list(filter(_can_change, rows))
        if _can_change(head) or rows:
            title = titles.get(chapter_key(first.chapter), first.chapter)
            chapters.setdefault(title, []).append(Rule(first.title, [head, *rows]))
    return {title: found for title, found in chapters.items() if found}


def _word(parts: Sequence[Part], games: _Games, templates: Templates) -> None:
    """Gives each part its wordings. Checking a book is slow, so all that are wanted are asked for at once."""
    wording = _Wording(games, templates)
    crowded = [part for part in parts if len(part.patches) > _FEW_PATCHES]
    wording.prepare(
        (part, choice)
        for part in crowded
        for choice in games.likely_probes(part.patches, partial(wording.of, part))
    )
    for part in crowded:
        part.patches = games.telling(part.patches, partial(wording.of, part))
    wanted = [(part, choice) for part in parts for choice in games.choices(part.patches)]
    wording.prepare(wanted)
    for part, choice in wanted:
        if (words := wording.of(part, choice)) is not None:
            part.wordings[choice & part.patches] = words


def _can_change(line: Sequence[Part]) -> bool:
    return any(len(part.choices) > 1 for part in line)


def _lines(name: str, bearing: Bearing) -> list[list[Part]]:
    versions = [each for each in bearing.versions[name] if not each.is_workings]
    lists = [each for each in versions if isinstance(each, b.Catalogue | b.Table) and rows_of(each)]
    fields = dict.fromkeys([_ROW_TITLE, *(column for each in lists for column in each.columns)])
    lines = [[Part(name, bearing.on(name))]] if versions else []
    for row in dict.fromkeys(row for each in lists for row in rows_of(each)):
        if patches := bearing.on(name, row):
            # A row that many patches change is worded a few cells at a time.
            runs = (
                groupby(fields, partial(bearing.on, name, row)) if len(patches) > 1 else [(patches, fields)]
            )
            lines.append([Part(name, key, row, [*run]) for key, run in runs])
    return lines if any(part.patches for line in lines for part in line) else []


class _Games:
    """The books that ticking can make. One that extends nothing keeps the patches that it applies."""

    def __init__(self, compiled: Compiled, refs: Sequence[PatchRef], rivals: Sequence[Rivals]) -> None:
        self.base = compiled.parent or compiled
        self.book = lru_cache(_MOST_BOOKS_KEPT)(self._book)
        self._compiled = compiled
        self._places = {ref: place for place, ref in enumerate(refs)}
        self._rivals = [Choice(group.patches) for group in rivals]
        self._needs = {each.ref: each.needs for each in compiled.book.patches if each.ref in self._places}
        self._applied = [each.ref for each in compiled.book.patches if each.applied]
        self._kept = [ref for ref in self._applied if ref not in self._places]
        self._whole = Choice(self._applied).difference(self._kept)
        self._checked: list[Choice] = []  # the latest books of several patches

    def with_needs(self, refs: Iterable[PatchRef]) -> Choice:
        found = list(refs)
        for ref in found:
            found += [need for need in self._needs[ref] if need in self._needs and need not in found]
        return Choice(found)

    def choices(self, patches: Choice) -> list[Choice]:
        """One playable choice for each way in which `patches` can be ticked."""
        found = {Choice(): Choice()}
        for ref in self._in_order(patches):
            for choice in filter(self._is_playable, [self.with_needs([*each, ref]) for each in found]):
                found.setdefault(choice & patches, choice)
            if len(found) > _MOST_CHOICES:
                return self._samples(patches)
        return list(found.values())

    def packed(self, wanted: Iterable[tuple[Part, Choice]]) -> dict[Choice, list[tuple[Part, Choice]]]:
        """One book serves all the parts for which it has the right patches."""
        books: dict[Choice, list[tuple[Part, Choice]]] = {}
        packs: list[tuple[set[PatchRef], set[PatchRef], list[tuple[Part, Choice]]]] = []
        for part, choice in wanted:
            if not choice or self._lead(choice):
                books.setdefault(choice, []).append((part, choice))
                continue
            unticked = part.patches - choice
            at_hand = (self._whole, *self._checked)
            if known := next((it for it in at_hand if choice <= it and not it & unticked), None):
                books.setdefault(known, []).append((part, choice))
                continue
            for taken, barred, served in packs:
                if not (taken & unticked or barred & choice) and self._is_playable(choice | taken):
                    taken |= choice
                    barred |= unticked
                    served.append((part, choice))
                    break
            else:
                packs.append((set(choice), set(unticked), [(part, choice)]))
        for taken, _, served in packs:
            books.setdefault(Choice(taken), []).extend(served)
        return books

    def likely_probes(self, patches: Choice, word: Callable[[Choice], Markup | None]) -> Iterator[Choice]:
        """What `telling` will ask for, if each patch that changes a word does so by itself."""
        kept = Choice()
        for ref in sorted(self._in_order(patches), key=lambda ref: len(self.with_needs([ref]))):
            alone = self.with_needs([ref])
            kept |= {ref} if word(alone) != word(self.with_needs(alone & kept)) else Choice()
        for probe in self._probes(patches, kept):
            yield from (probe, self.with_needs(probe & kept)) if (probe & patches) - kept else ()

    def telling(self, patches: Choice, word: Callable[[Choice], Markup | None]) -> Choice:
        """Leaves out those that change no word: by themselves, or all together on top of the others."""
        kept = Choice()
        while True:
            probes = (each for each in self._probes(patches, kept) if (each & patches) - kept)
            found = next((it for it in probes if word(it) != word(self.with_needs(it & kept))), None)
            if found is None:
                return kept
            start, added = found & kept, self._in_order(found & patches - kept)
            before = word(self.with_needs(start))
            count = bisect_left(
                range(1, len(added)),
                True,
                key=lambda n: word(self.with_needs([*start, *added[:n]])) != before,
            )
            kept |= {added[count]}

    def _probes(self, patches: Choice, kept: Choice) -> Iterator[Choice]:
        yield from (self.with_needs([ref]) for ref in self._in_order(patches))
        for choice in filter(self._is_playable, self._samples(kept)):
            for ref in self._in_order(patches - kept):
                more = self.with_needs([*choice, ref])
                choice = more if more & kept == choice & kept and self._is_playable(more) else choice
            yield choice

    def _samples(self, patches: Choice) -> list[Choice]:
        """None of them, each by itself, and all that the book plays."""
        picks = [[], *([each] for each in self._in_order(patches)), patches.intersection(self._applied)]
        return list(dict.fromkeys(map(self.with_needs, picks)))

    def _lead(self, choice: Choice) -> PatchRef | None:
        """The one that needs all the others, if any: `check` has compiled that book already."""
        return next((ref for ref in choice if self.with_needs([ref]) == choice), None)

    def _is_playable(self, choice: Choice) -> bool:
        return all(len(choice & group) < 2 for group in self._rivals)

    def _in_order(self, refs: Iterable[PatchRef]) -> list[PatchRef]:
        return sorted(refs, key=self._places.__getitem__)

    def _book(self, choice: Choice) -> Compiled:
        if not choice:
            return self.base
        lead = self._lead(choice)
        if lead and not self._kept and (patch := self._compiled.alone.patch(lead)).alone:
            return patch.within
        if choice == self._whole:
            return self._compiled
        self._checked = [choice, *self._checked[: _MOST_BOOKS_KEPT // 2]]
        return self._compiled.alone.together([*self._kept, *self._in_order(choice)])


class _Wording:
    """A rule's first layer without its odds and examples; of its rulings, only the new."""

    def __init__(self, games: _Games, templates: Templates) -> None:
        self._games = games
        self._templates = templates
        self._known: dict[tuple[Part, Choice], Markup | None] = {}

    def prepare(self, wanted: Iterable[tuple[Part, Choice]]) -> None:
        unknown = dict.fromkeys(each for each in wanted if each not in self._known)
        for shared, served in self._games.packed(unknown).items():
            for part, choice in served if self._games.book(shared).ok else ():
                self._known[part, choice] = self._printed(part, shared)

    def of(self, part: Part, choice: Choice) -> Markup | None:
        """None if those patches do not build together."""
        if (part, choice) not in self._known:
            self._known[part, choice] = self._printed(part, choice)
        return self._known[part, choice]

    def _printed(self, part: Part, choice: Choice) -> Markup | None:
        book, base = self._games.book(choice), self._games.base
        if not book.ok:
            return None
        now, was = (
            each.book.declarations.get(each.book.aliases.get(part.name, part.name)) for each in (book, base)
        )
        if now is not None and now.is_workings:
            return Markup()
        if part.row is None:
            entry = _entry(now, was, book) if now else None
            html = self._templates.render("handout-rule.html", entry=entry, gone=None if now else was)
        else:
            title, old_title = _row_title(now, part.row, book), _row_title(was, part.row, base)
            html = self._templates.render(
                "handout-row.html",
                title=(title or (now and old_title)) if _ROW_TITLE in part.fields else None,
                cells=_cells(now, was, part, book) if title else None,
            )
        return Markup(one_line(without_anchors(OPEN_LINK.sub(r"\3", html))))


def _entry(now: b.Declaration, was: b.Declaration | None, book: Compiled) -> Entry:
    rulings = tuple(each for each in now.about.rulings if was is None or each not in was.about.rulings)
    bare = evolve(now, about=evolve(now.about, rulings=rulings))
    if isinstance(bare, b.Catalogue):
        bare = evolve(bare, rows=())
    elif isinstance(bare, b.Table) and rows_of(bare):
        bare = evolve(bare, cells=())
    return entry_of(bare, book, is_brief=True)


def _row_title(declaration: b.Declaration | None, row: str, book: Compiled) -> str | None:
    if isinstance(declaration, b.Catalogue):
        return next((each.title for each in declaration.rows if first_name(each) == row), None)
    if isinstance(declaration, b.Table) and row in rows_of(declaration):
        return plain(book.english.keys(declaration.keys[0], (row,)))
    return None


def _cells(
    now: b.Declaration | None, was: b.Declaration | None, part: Part, book: Compiled
) -> list[tuple[str, Cell]]:
    """By heading, without the columns that other patches have added for other rows."""
    assert isinstance(now, b.Catalogue | b.Table) and part.row is not None
    value = rows_of(now)[part.row]
    entries = book.figures.fields(now, value)
    known = {each.name for each in value.arguments}
    known.update(was.columns if isinstance(was, b.Catalogue | b.Table) else ())
    return [
        (field.title or book.english.label(field.name), words_cell(entries[field.name].words))
        for name in part.fields
        for field in inputs_of(book.book.declarations[value.name])
        if field.name == name and name in known and name in now.columns
    ]
