"""The pages of one book."""

import json
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property, partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from markupsafe import Markup

from rulewright.checking import book as b
from rulewright.naming.addresses import Address, BookPage, anchor
from rulewright.site.army_sheet import army_sheet, rosters_in
from rulewright.site.bearing import first_name
from rulewright.site.calculators import Calculator, calculators_of
from rulewright.site.checklist import checklist_of, has_checklist
from rulewright.site.comparing import Comparison
from rulewright.site.entries import Entry
from rulewright.site.feed import feed_of
from rulewright.site.forms import can_be_tried
from rulewright.site.links import Links, without_links_to
from rulewright.site.listings import python_call
from rulewright.site.markup import block, theme_text
from rulewright.site.releases import Release
from rulewright.site.rendering import Templates
from rulewright.site.tables import Row
from rulewright.site.terms import Terms
from rulewright.site.volumes import Chapter, Volume

# Every page of a book lists its chapters, which would be quadratic. Past this, only its contents page does.
_MOST_CHAPTERS_IN_NAV = 50

Values = Mapping[str, Any]  # for a template


def titled(title: str, page: str) -> str:
    """The theme would unescape a title that it took from anywhere but the front matter."""
    hidden = "" if "\n## " in page else "hide: [toc]\n"
    return f"---\ntitle: {json.dumps(theme_text(title), ensure_ascii=False)}\n{hidden}---\n{page}"


class PlannedPage(NamedTuple):
    title: str  # of its window
    text: Callable[[], str]

    def made(self) -> bytes:
        return titled(self.title, self.text()).encode()


def pop_ups(texts: str) -> str:
    return str(block(f'<template class="rw-terms">{texts}</template>')) if texts else ""


class OldBook(NamedTuple):
    """Stands in the notes for a release, as a `Volume` does for the book that is extended."""

    title: str
    permanent: Mapping[str, Address]
    published: bool = True


class Bodies:
    """Each entry's HTML, made once for all the books, and all the builds, that share the entry."""

    def __init__(self, templates: Templates) -> None:
        self.templates = templates
        self._made: WeakKeyDictionary[Entry, dict[object, Markup]] = WeakKeyDictionary()

    def of(self, entry: Entry, paper: bool) -> Markup:
        def html() -> str:
            return without_links_to(
                entry.anchor, self.templates.render("body.html", entry=entry, paper=paper)
            )

        return self._once(entry, ("body", paper), html)

    def with_terms(self, entry: Entry, terms: Terms) -> Markup:
        return self._once(entry, terms.fingerprint, lambda: terms.linked(self.of(entry, False), entry))

    def pop_up(self, target: str, entry: Entry, row: Row | None) -> Markup:
        html = partial(self.templates.render, "term.html", target=target, entry=entry, row=row, patch=None)
        return self._once(entry, ("pop-up", target), html)

    def _once(self, entry: Entry, key: object, make: Callable[[], str]) -> Markup:
        made = self._made.setdefault(entry, {})
        if key not in made:
            made[key] = Markup(self.templates.remembered((entry.fingerprint, key), lambda: str(make())))
        return made[key]


class BookPages:
    """Knows its pages and files by path from the start, and makes each only when asked to."""

    def __init__(
        self,
        volume: Volume,
        bodies: Bodies,
        compared: Mapping[str, Comparison],
        site_url: str | None,
    ) -> None:
        self.pages: dict[str, PlannedPage] = {}
        self.files: dict[str, Callable[[], bytes]] = {}
        self.unlisted: set[str] = set()
        self.nav: list[Any] = []
        self.tools: list[tuple[BookPage, str]] = []
        self._volume = volume
        self._templates = bodies.templates
        self._bodies = bodies
        self._compared = compared
        self._site_url = site_url
        self._terms: dict[str, str] = {}
        self._rows = cache(_rows_of)
        self._declarations = {
            anchor(it.name): it for chapter in volume.chapters for it in chapter.declarations
        }
        self._linker = Terms(self._declarations.values())
        # There a tag on each would say nothing.
        self._chapters_of_specials = {it.title for it in volume.chapters if _is_mostly_specials(it)}

    @cached_property
    def _links(self) -> Links:
        return Links(self._volume.places)

    def _entries(self) -> Iterator[Entry]:
        return (self._volume.entry(it.name) for it in self._declarations.values())

    def prepare(self) -> None:
        """Fills the memory with the HTML that does not depend on the site's other books."""
        for entry in self._entries():
            self._bodies.with_terms(entry, self._linker)
            if not entry.is_workings:
                self._bodies.of(entry, paper=True)
                self._term(entry.anchor)

    def plan(self, *, is_rehearsal: bool = False) -> None:
        volume, declarations = self._volume, self._declarations.values()
        for chapter in volume.chapters:
            self._page(chapter.address, chapter.title, "chapter.md", partial(dict, chapter=chapter))
            if not chapter.is_listed:
                self.unlisted.add(f"{chapter.address.page}.md")
                self.nav.pop()
        if len(volume.chapters) > _MOST_CHAPTERS_IN_NAV:
            self.unlisted, self.nav = set(self.pages), []

        if rosters_in(volume.book):
            self._tool("army_sheet", "Army sheet", lambda: {"army": army_sheet(volume)})
        calculators = calculators_of(volume.book)

        def of_calculator(it: Calculator) -> Values:
            return {"calculator": it, "calculators": calculators, "entry": volume.entry(it.rule.name)}

        for each in calculators:
            self._page(
                each.address, f"{each.title} calculator", "calculator.md", partial(of_calculator, each)
            )
        if any(map(_is_listed_special, declarations)):
            self._tool("a-z", "Special rules A–Z", lambda: {"letters": self._specials()})
        if volume.has_notes:
            self._tool("changes", "Patch notes")
        if volume.releases:
            older = {it.anchor: self._old_chapters(it) for it in volume.releases}
            self._tool("releases", "Releases", lambda: {"older": older})
            feed = partial(feed_of, volume, self._templates, self._site_url)
            self.files[f"{volume.page('releases').page}.xml"] = feed
        if has_checklist(volume):
            checklist = partial(checklist_of, volume, self._templates, with_handout=not is_rehearsal)
            self._tool("checklist", "House-rule checklist", lambda: {"checklist": checklist()})
        abouts = [
            volume.book.about,
            *(it.written for it in volume.chapters),
            *(it.about for it in declarations),
        ]
        if any(it.rulings for it in abouts) or any(it.about.rulings for it in volume.patches):
            self._tool("rulings", "Rulings")
        if any(it.about.quick for it in declarations) or any(self._tables_and_values()):
            self._tool("quick-reference", "Quick reference", self._quick_reference)
        self._tool("print", "The whole book")
        self._page(
            volume.page("index"), "", "book.md", partial(dict, tools=self.tools, calculators=calculators)
        )
        self.nav.insert(0, f"{volume.page('index').page}.md")
        self.files[f"{volume.page('go').page}.html"] = self._permanent_links

    def _tool(self, page: BookPage, title: str, values: Callable[[], Values] = dict) -> None:
        self.tools.append((page, title))
        self._page(self._volume.page(page), title, f"{page}.md", values, paper=page == "print")

    def _page(
        self, address: Address, title: str, template: str, values: Callable[[], Values], paper: bool = False
    ) -> None:
        def entry_html(entry: Entry) -> Markup:
            return self._entry(entry, paper)

        def text() -> str:
            text = self._templates.render(
                template,
                book=self._volume,
                title=title,
                entry_html=entry_html,
                with_terms=self._linker.linked,
                **values(),
            )
            terms: set[str] = set()
            text = self._links.resolve(text, address.page, terms, on_page=self._printed() if paper else ())
            return text if paper else text + pop_ups(self.term_texts(terms, address.page))

        window = f"{title} · {self._volume.title}" if title else self._volume.title
        self.pages[f"{address.page}.md"] = PlannedPage(window, text)
        if title:
            self.nav.append({theme_text(title): f"{address.page}.md"})

    def _old_chapters(self, release: Release) -> OldBook | None:
        """Plans a page of the chapters from which that release took something, as they were before it."""
        if release.before is None:
            return None
        chapters = release.before.chapters
        page = f"{self._volume.page('releases').page}-before-{release.anchor}"
        places = {
            target: Address(page, target)
            for entries in chapters.values()
            for entry in entries
            for target in (entry.anchor, *_rows_of(entry))
        }
        title = f"{release.before.title}, version {release.previous}"

        def text() -> str:
            values = {"title": title, "release": release, "chapters": chapters, "body": self._bodies.of}
            html = self._templates.render("old-version.md", book=self._volume, **values)
            return Links(places).resolve(html, page)

        self.pages[f"{page}.md"] = PlannedPage(title, text)
        self.unlisted.add(f"{page}.md")
        return OldBook(f"version {release.previous}", places)

    def _printed(self) -> set[str]:
        """The anchors of the whole book's page, which leaves out the workings."""
        in_view = (entry for entry in self._entries() if not entry.is_workings)
        return {target for entry in in_view for target in (entry.anchor, *_rows_of(entry))}

    def _entry(self, entry: Entry, paper: bool) -> Markup:
        volume = self._volume
        declaration = volume.book.declarations[entry.name]
        return Markup(
            self._templates.render(
                "entry.html",
                book=volume,
                entry=entry,
                paper=paper,
                body=self._bodies.of(entry, paper) if paper else self._bodies.with_terms(entry, self._linker),
                among_specials=declaration.chapter in self._chapters_of_specials,
                badges=volume.badges(entry.name),
                formerly=volume.former_titles(declaration),
                old_anchors=[anchor(it) for it in volume.former_names(declaration)],
                comparison=self._compared[first_name(declaration)],
                can_be_tried=can_be_tried(declaration),
                python=None if paper else python_call(declaration, volume.book),
            )
        )

    def term_texts(self, terms: Iterable[str], page: str) -> str:
        return self._links.resolve("".join(map(self._term, sorted(terms))), page)

    def _term(self, target: str) -> str:
        """What a link to it shows before it is followed."""
        if target not in self._terms:
            owner = self._declarations.get(target.partition(".")[0])
            entry = self._volume.brief_entry(owner.name) if owner else None
            if entry and target == entry.anchor:
                self._terms[target] = str(self._bodies.pop_up(target, entry, None))
            elif entry and (row := self._rows(entry).get(target)):
                self._terms[target] = str(self._bodies.pop_up(target, entry, row))
            elif patch := self._volume.patch_at(target):
                values = {"target": target, "entry": None, "row": None, "patch": patch}
                self._terms[target] = self._templates.render("term.html", **values)
        return self._terms.get(target, "")

    def _quick_reference(self) -> Values:
        """What the author has marked `quick`. Failing that the tables and values, or else the catalogues."""
        if chosen := [self._volume.entry(it.name) for it in self._declarations.values() if it.about.quick]:
            return {"entries": chosen, "is_chosen": True}
        entries = list(self._tables_and_values())
        left_out = "List" if any(entry.kind == "Table" for entry in entries) else None
        return {"entries": [entry for entry in entries if entry.kind != left_out], "is_chosen": False}

    def _tables_and_values(self) -> Iterator[Entry]:
        """Those in view that have something to print."""
        for it in self._declarations.values():
            if isinstance(it, b.Table | b.Catalogue | b.Value) and not it.is_workings:
                entry = self._volume.brief_entry(it.name)
                yield from [entry] if entry.table or entry.value else []

    def _specials(self) -> dict[str, list[tuple[str, Entry, bool]]]:
        """By first letter: each title or other name, its entry, and whether it is a former title."""
        listed = []
        for declaration in self._volume.book.declarations.values():
            if _is_listed_special(declaration):
                entry = self._volume.entry(declaration.name)
                listed += [(name, entry, False) for name in dict.fromkeys((entry.title, *entry.also))]
                listed += [(title, entry, True) for title in self._volume.former_titles(declaration)]
        letters: dict[str, list[tuple[str, Entry, bool]]] = {}
        for item in sorted(listed, key=lambda item: _alphabetical(item[0])):
            first = _alphabetical(item[0])[:1]
            letters.setdefault(first.upper() if first.isalpha() else "#", []).append(item)
        return letters

    def _permanent_links(self) -> bytes:
        volume = self._volume
        places = {patch.anchor: volume.places[patch.anchor] for patch in volume.patches}
        # A link to what has been removed leads to the latest note that says so.
        for notes in reversed(volume.all_notes):
            places |= {name: volume.places[note] for name, note in notes.gone.items()}
        urls = {name: place.url.partition("/")[2] for name, place in (places | volume.permanent).items()}
        return self._templates.render("go.html", book=volume, urls=dict(sorted(urls.items()))).encode(
            errors="replace"
        )


def _is_listed_special(declaration: b.Declaration) -> bool:
    return isinstance(declaration, b.Special) and not declaration.is_workings


def _is_mostly_specials(chapter: Chapter) -> bool:
    in_view = [it for it in chapter.declarations if not it.is_workings]
    return 2 * sum(map(_is_listed_special, in_view)) > len(in_view)


def _rows_of(entry: Entry) -> dict[str, Row]:
    """Those that can be linked to, by anchor."""
    return {
        row.anchors[0]: row for row in (entry.plain_table.rows if entry.plain_table else ()) if row.anchors
    }


def _alphabetical(title: str) -> str:
    letters = unicodedata.normalize("NFKD", title.casefold())
    return "".join(letter for letter in letters if letter.isalnum() or letter == " ").strip()
