"""One book with all that the site says about it, worked out once: entries, notes, releases and addresses."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from weakref import WeakKeyDictionary

from attrs import evolve, frozen
from markupsafe import Markup

from rulewright.checking import book as b
from rulewright.english.text import Line, Lines
from rulewright.linking.model import PatchRef
from rulewright.naming.addresses import (
    Address,
    BookAddresses,
    BookPage,
    anchor,
    book_page,
    change_anchor,
    patch_anchor,
)
from rulewright.naming.names import default_title
from rulewright.notes import model as n
from rulewright.notes.comparison import changes_between, including_moves
from rulewright.notes.history import present_version
from rulewright.notes.sides import Sides
from rulewright.pipeline import Compiled, Compiler
from rulewright.site.changes import BookNotes, Notes, Patch, patch_of
from rulewright.site.entries import About, Entry, PatchLine, about_of, entry_of, file_of
from rulewright.site.layers import Alteration, Layers
from rulewright.site.listings import source_text
from rulewright.site.releases import Release, releases_of
from rulewright.site.tables import compared
from rulewright.storage.memory import digest


class Chapter:
    """What it prints is worked out when it is first asked for. `written` is what its own lines say."""

    def __init__(
        self, volume: Volume, title: str, written: b.About, declarations: Sequence[b.Declaration]
    ) -> None:
        self.title = title
        self.address = volume.addresses.chapter(title)
        self.written = written
        self.declarations = declarations
        self._volume = volume

    @cached_property
    def about(self) -> About:
        return about_of(self.written, self._volume.compiled)

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        return tuple(self._volume.entry(it.name) for it in self.declarations)

    @cached_property
    def patch_lines(self) -> tuple[PatchLine, ...]:
        return self._volume.patch_lines_under(self.title)

    @property
    def in_view(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.is_workings]

    @property
    def workings(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_workings]

    @property
    def is_listed(self) -> bool:
        """A chapter of workings alone keeps its page, but is left out of the contents."""
        has_rules = not all(it.is_workings for it in self.declarations)
        return bool(has_rules or self.patch_lines or self.about.prose or self.about.captions)


@frozen
class Badge:
    text: str
    target: str
    is_new: bool = False


_MOST_BADGES = 3
# While serving, a book whose sources have not changed stays the same object, and so keeps its entries.
_ENTRIES: WeakKeyDictionary[Compiled, tuple[dict[str, Entry], dict[str, Entry]]] = WeakKeyDictionary()


class Volume:
    """`parent` is the book that it extends, which has pages only if it is `published` too."""

    def __init__(
        self, compiler: Compiler, compiled: Compiled, parent: Volume | None, published: bool
    ) -> None:
        self.compiler = compiler
        self.compiled = compiled
        self.parent = parent
        self.published = published
        self.book = book = compiled.book
        self.name, self.title = book.name, book.title
        self.shelf: Mapping[str, Volume] = {}  # the books of its site, by name
        self.lenders = {patch.ref.book for patch in book.patches} - {book.name}  # whose patches it uses
        chapters = [it.title for it in book.chapters] + [it.chapter for it in book.declarations.values()]
        self.chapter_titles = list(dict.fromkeys(chapters))
        self.addresses = BookAddresses(book.name, self.chapter_titles)
        self._entries, self._brief_entries = _ENTRIES.setdefault(compiled, ({}, {}))
        self._patches: dict[PatchRef, Patch] = {}
        self._layers = Layers(compiled)

    def page(self, page: BookPage) -> Address:
        return book_page(self.name, page)

    def entry(self, name: str) -> Entry:
        """The very one of the extended book, if nothing that it draws on has changed."""
        if name not in self._entries:
            self._entries[name] = self._entry(name, is_brief=False)
        return self._entries[name]

    def brief_entry(self, name: str) -> Entry:
        """The whole one if that is at hand: see `entry_of`."""
        if name not in self._entries and name not in self._brief_entries:
            self._brief_entries[name] = self._entry(name, is_brief=True)
        return self._entries.get(name) or self._brief_entries[name]

    def make_entries(self) -> None:
        """Where all will be wanted, none need be made twice, in brief and whole."""
        for name in self.book.declarations:
            self.entry(name)

    def _entry(self, name: str, *, is_brief: bool) -> Entry:
        declaration, parent = self.book.declarations[name], self.parent
        older = self._older(declaration)
        if parent and older is declaration and self._fingerprint(name) == parent._fingerprint(name):
            entry = parent.brief_entry(name) if is_brief else parent.entry(name)
        else:
            entry = self._own_entry(declaration, is_brief)
            if parent and isinstance(older, b.Table | b.Catalogue) and entry.table:
                inherited = parent.brief_entry(older.name).plain_table
                entry = entry.changed(table=compared(entry.table, inherited, with_old=False))
        lines = self._patch_lines(self._layers.under_rule(name))
        return entry if lines == entry.patch_lines else entry.changed(patch_lines=lines)

    def _fingerprint(self, name: str) -> bytes:
        return self.compiled.memory.words_fingerprint(name)

    def _own_entry(self, declaration: b.Declaration, is_brief: bool) -> Entry:
        compiled, name = self.compiled, declaration.name
        key = "entry", name, source_text(compiled.linked.entries[name]), file_of(declaration), is_brief

        def made() -> Entry:
            entry = entry_of(declaration, compiled, is_brief=is_brief)
            return evolve(entry, fingerprint=digest(entry))

        # These reach much, and few edits to that move their figures. Tables and values have more figures.
        if isinstance(declaration, b.Rule | b.Special) and not is_brief:
            figures = partial(compiled.figures.fingerprint, declaration)
            return compiled.memory.by_words_and_figures(key, name, figures, made)
        return compiled.memory.by_words(key, name, made)

    def patch_lines_under(self, chapter: str) -> tuple[PatchLine, ...]:
        return self._patch_lines(self._layers.under_chapter(chapter))

    def _patch_lines(self, hidden: Sequence[Alteration]) -> tuple[PatchLine, ...]:
        lines = []
        for ref in dict.fromkeys(it.patch for it in hidden):
            line = self._line(ref)
            altered = (self.book.declarations[it.name] for it in hidden if it.patch == ref and not line)
            logic = tuple(each for it in altered for each in self._logic_by(ref, it))
            lines.append(PatchLine(ref, line, logic, tuple(self._layers.revisers(ref)) if line else ()))
        return tuple(lines)

    def _line(self, ref: PatchRef) -> Markup:
        volumes = (self, *self.ancestors())
        return next(it._patch(patch).line for it in volumes for patch in it.book.patches if patch.ref == ref)

    def _patch(self, patch: b.Patch) -> Patch:
        if patch.ref not in self._patches:
            made = partial(patch_of, patch, self.compiler, self.compiled)
            self._patches[patch.ref] = self.compiled.memory.by_sources(("patch", patch.ref), made)
        return self._patches[patch.ref]

    def _logic_by(self, ref: PatchRef, declaration: b.Declaration) -> Lines:
        """The lines that the patch wrote; all of them if it replaced the declaration."""

        def has_part(line: Line) -> bool:
            return ref in line.patches or any(map(has_part, line.children))

        english = self.compiled.english
        logic = english.logic(declaration)
        return tuple(filter(has_part, english.inputs(declaration) + logic)) or logic

    def _older(self, declaration: b.Declaration) -> b.Declaration | None:
        inherited = self.parent.book.declarations if self.parent else {}
        names = (declaration.name, *reversed(declaration.former_names))
        return next((inherited[name] for name in names if name in inherited), None)

    @cached_property
    def about(self) -> About:
        return about_of(self.book.about, self.compiled)

    @cached_property
    def chapters(self) -> list[Chapter]:
        """Those that have something to print: a file of patches alone makes no page."""
        held: dict[str, list[b.Declaration]] = {title: [] for title in self.chapter_titles}
        for declaration in self.book.declarations.values():
            held[declaration.chapter].append(declaration)
        abouts = {chapter.title: chapter.about for chapter in self.book.chapters}
        return [
            Chapter(self, title, abouts.get(title, b.About()), own)
            for title, own in held.items()
            if own or abouts[title] != b.About()
        ]

    @property
    def contents(self) -> list[Chapter]:
        return [chapter for chapter in self.chapters if chapter.is_listed]

    @cached_property
    def patches(self) -> list[Patch]:
        return list(map(self._patch, self.book.patches))

    def patch_at(self, target: str) -> Patch | None:
        return self._patch(self._by_anchor[target]) if target in self._by_anchor else None

    @cached_property
    def _by_anchor(self) -> dict[str, b.Patch]:
        return {patch_anchor(it.ref.book, it.ref.name): it for it in self.book.patches}

    @property
    def has_notes(self) -> bool:
        return bool(self.parent or self.book.patches)

    @cached_property
    def notes(self) -> BookNotes | None:
        """Against the book that it extends, or against itself without its patches."""

        def made() -> BookNotes:
            return BookNotes(including_moves(*self._comparison), self.compiled)

        return self.compiled.memory.by_sources("notes", made) if self.has_notes else None

    @cached_property
    def changes(self) -> Notes | None:
        """As much of the `notes` as other pages need, for which no example has to be worked again."""
        memory = self.compiled.memory
        return memory.by_sources("changes", lambda: Notes(self._comparison[0])) if self.has_notes else None

    @cached_property
    def _comparison(self) -> tuple[n.Notes, Sides]:
        sides = Sides(self.compiled.alone.base, self.compiled)
        return changes_between(sides), sides

    @cached_property
    def patch_refs(self) -> dict[PatchRef, Patch]:
        return {patch.ref: patch for patch in self.patches}

    @cached_property
    def releases(self) -> list[Release]:
        return releases_of(self.compiler, self.compiled, lambda old: self._unpublished(old).entry)

    def _unpublished(self, compiled: Compiled) -> Volume:
        """A frozen release has no pages of its own."""
        parent = self._unpublished(compiled.parent) if compiled.parent else None
        return Volume(self.compiler, compiled, parent, False)

    @cached_property
    def version(self) -> str | None:
        return present_version(self.compiled, [release.edition for release in self.releases])

    @property
    def all_notes(self) -> list[Notes]:
        """Of its releases, newest first, and then against the book that it extends."""
        return [notes for notes in (*(release.notes for release in self.releases), self.changes) if notes]

    def former_names(self, declaration: b.Declaration) -> list[str]:
        names = [
            *reversed(declaration.former_names),
            *(name for name, _ in self._renamed.get(declaration.name, ())),
        ]
        return [name for name in dict.fromkeys(names) if name not in self.book.declarations]

    def former_titles(self, declaration: b.Declaration) -> list[str]:
        titles = []
        for name in reversed(declaration.former_names):
            older = (it.book.declarations.get(name) for it in self.ancestors())
            titles.append(next((it.title for it in older if it), default_title(name)))
        titles += [title for _, title in self._renamed.get(declaration.name, ())]
        return [title for title in dict.fromkeys(titles) if title.casefold() != declaration.title.casefold()]

    @cached_property
    def _renamed(self) -> dict[str, list[tuple[str, str]]]:
        """Names and titles from earlier releases and books, which an author may change without a `rename`."""
        present = dict(self.book.aliases)
        steps = [
            (change.name, (change.before.name, change.before.title))
            for notes in self.all_notes
            for change in notes.changes
            if change.before and change.change == "renamed"
        ]
        if self.parent:
            steps += [(name, former) for name, formers in self.parent._renamed.items() for former in formers]
        renamed: dict[str, list[tuple[str, str]]] = {}
        for later, former in steps:
            name = present.get(later, later)
            if former[0] not in self.book.declarations:
                present[former[0]] = name
            renamed.setdefault(name, []).append(former)
        return renamed

    @cached_property
    def _renamed_rows(self) -> dict[tuple[str, str], list[str]]:
        """By a row's catalogue and name, the names that it had in earlier releases."""
        owners = {old: name for name, formers in self._renamed.items() for old, _ in formers}
        present: dict[tuple[str, str], str] = {}
        for change in (change for notes in self.all_notes for change in notes.changes):
            owner = owners.get(change.name, change.name)
            for old, new in change.renamed_parts:
                present[owner, old] = present.get((owner, new), new)
        renamed = {key: [*names] for key, names in self.parent._renamed_rows.items()} if self.parent else {}
        for (owner, old), name in present.items():
            renamed.setdefault((owner, name), []).append(old)
        return renamed

    def ancestors(self) -> Iterator[Volume]:
        volume = self.parent
        while volume:
            yield volume
            volume = volume.parent

    @cached_property
    def places(self) -> dict[str, Address]:
        """Where each anchor that this book's text may name is printed."""
        places: dict[str, Address] = {}
        for volume in (*reversed(list(self.ancestors())), self):
            for patch in volume.book.patches if volume.published else ():
                place = volume.addresses.patch(patch.ref.book, patch.ref.name)
                places[place.anchor] = places[f"patch-{patch.ref.name}"] = place
        for notes in self.all_notes:
            page: BookPage = "changes" if notes is self.changes else "releases"
            places |= {target: book_page(self.name, page, target) for target in notes.targets}
        return places | self.permanent

    @cached_property
    def permanent(self) -> dict[str, Address]:
        """Every name that a declaration or a row has had, and where it is now."""
        former: dict[str, Address] = {}
        present: dict[str, Address] = {}
        for it in self.book.declarations.values():
            rows = it.rows if isinstance(it, b.Catalogue) else ()
            for name in (*self.former_names(it), it.name):
                (present if name == it.name else former)[anchor(name)] = self.addresses.declaration(
                    it.chapter, it.name
                )
                for row in rows:
                    place = self.addresses.declaration(it.chapter, it.name, row.name)
                    for row_name in (
                        *self._renamed_rows.get((it.name, row.name), ()),
                        *row.former_names,
                        row.name,
                    ):
                        (present if (name, row_name) == (it.name, row.name) else former)[
                            anchor(name, row_name)
                        ] = place
            table = self.brief_entry(it.name).plain_table if isinstance(it, b.Table) else None
            for target in (target for each in (table.rows if table else ()) for target in each.anchors):
                present[target] = present[anchor(it.name)]._replace(anchor=target)
        return former | present

    @cached_property
    def _badges_from_notes(self) -> dict[str, list[Badge]]:
        badges: dict[str, list[Badge]] = {}
        own = {patch.ref for patch in self.book.patches}
        for change in self.changes.changes if self.changes else ():
            verb = change.verb
            titles = [ref.title for ref in change.patches if ref in own]
            if len(titles) > _MOST_BADGES:
                titles = [f"{len(titles)} house rules"]
            text = (
                f"{verb}: {', '.join(titles)}"
                if titles and titles != [change.title]
                else f"{verb} in {self.title}"
            )
            badges[change.name] = [Badge(text, change_anchor(change.name), change.change == "added")]
        # What is unreleased, and the latest release.
        for release in self.releases[: 1 + bool(self.releases and self.releases[0].version is None)]:
            for change in release.notes.changes if release.notes and release.previous else ():
                when = f"in {release.version}" if release.version else f"since {release.previous}"
                badge = Badge(
                    f"{change.verb} {when}", f"{release.anchor}-{change.name}", change.change == "added"
                )
                badges.setdefault(change.name, []).append(badge)
        return badges

    @cached_property
    def _inherited_patches(self) -> dict[object, str]:
        return {patch.ref: volume.title for volume in self.ancestors() for patch in volume.book.patches}

    def badges(self, name: str) -> list[Badge]:
        """This book's changes to a declaration, then those of the books that it extends."""
        earlier = {
            self._inherited_patches[ref]: patch_anchor(ref.book, ref.name)
            for ref in self.book.declarations[name].patches
            if ref in self._inherited_patches
        }
        return [
            *self._badges_from_notes.get(name, ()),
            *(Badge(f"From {it}", to) for it, to in earlier.items()),
        ]
