"""The whole site as Markdown pages and other files. Nothing here knows MkDocs, or writes to disk."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

from markupsafe import Markup

from rulewright.diagnostics.errors import Refusal
from rulewright.naming.addresses import COMPARISONS, book_folder
from rulewright.pipeline import Compiled, Compiler
from rulewright.site.assets import assets
from rulewright.site.book_pages import Bodies, BookPages, PlannedPage, pop_ups, titled
from rulewright.site.calculators import form_scripts, forms_of
from rulewright.site.changes import FILTERS
from rulewright.site.checklist import checklist_of
from rulewright.site.comparing import ComparedChapter, Comparison, by_chapter, comparisons
from rulewright.site.deferred import Deferred
from rulewright.site.engine_files import book_script, script_path
from rulewright.site.indexing import index_book
from rulewright.site.links import Links, without_anchors
from rulewright.site.markup import heading, theme_text
from rulewright.site.prose import text_of
from rulewright.site.rendering import Templates
from rulewright.site.search import OwnPage, SearchIndex
from rulewright.site.volumes import Volume
from rulewright.storage.memory import Memory

_PLACE_FOR_BOOKS = re.compile(r"^<!-- *books *-->$", re.MULTILINE)
_FENCE_OR_SECTION = re.compile(r"^(```|~~~).*?^\1|^(?P<section>## )", re.MULTILINE | re.DOTALL)


class Site:
    """Paths are from the `docs` folder. The `unlisted` pages are not in `nav`.

    A page or file is made when it is first asked for.
    """

    def __init__(self, name: str, volumes: Sequence[Volume], assets: Mapping[str, bytes]) -> None:
        self.name = name
        self.shelf = ""
        self.pages = Deferred[bytes]()
        self.titles: dict[str, str] = {}  # of the pages
        self.files = Deferred({path: partial(bytes, content) for path, content in assets.items()})
        self.nav: list[Any] = []
        self.unlisted: set[str] = set()
        self.search = Deferred({path: partial(self._search_file, path) for path in SearchIndex.PATHS})
        self.own_pages: list[OwnPage] = []  # for `search`
        self._volumes = volumes

    def add_page(self, path: str, page: PlannedPage) -> None:
        self.pages.makers[path], self.titles[path] = page.made, page.title

    def make_all(self, progress: Callable[[str], None] | None = None) -> None:
        """So that any mistake is met now. The search index must wait for the author's pages."""
        for volume in self._volumes:
            if progress:
                progress(f"Writing the pages of {volume.name}")
            volume.make_entries()
            for path in self.pages:
                if path.startswith(f"{book_folder(volume.name)}/"):
                    self.pages[path]
        for made in self.pages, self.files:
            list(made.values())

    def _search_file(self, path: str) -> bytes:
        return self._search_files[path]

    @cached_property
    def _search_files(self) -> dict[str, bytes]:
        index = SearchIndex()
        for volume in self._volumes:
            index_book(volume, index)
        for page in self.own_pages:
            index.add_page(page)
        return index.files()

    def front_page(self, own: str | None) -> str:
        """The author's `index.md` with the books at `<!-- books -->`, or before its first section."""
        if own is None:
            return titled(self.name, f"{heading(1, self.name)}{self.shelf}")
        own = own.replace("\r\n", "\n")
        if place := _PLACE_FOR_BOOKS.search(own):
            return own[: place.start()] + self.shelf + own[place.end() :]
        at = next((it.start() for it in _FENCE_OR_SECTION.finditer(own) if it["section"]), len(own))
        return own[:at] + self.shelf + own[at:]


def plan_site(
    compiler: Compiler,
    books: Sequence[Compiled],
    name: str,
    url: str | None = None,
    overrides: Path | None = None,
    own_files: Iterable[str] = (),
    *,
    is_rehearsal: bool = False,
) -> Site:
    """`own_files` are the author's, which may stand in for an asset but not for a page.

    A rehearsal leaves out the hand-outs, which are slow to word and only repeat the chapters.
    """
    bodies = _bodies(overrides, compiler.library.memory)
    templates = bodies.templates
    volumes = _volumes(compiler, books)
    ours = compiler.library.memory.get("assets", assets)
    site = Site(text_of(name), volumes, ours)
    compared = comparisons(volumes)
    written: dict[Volume, BookPages] = {}
    for volume in volumes:
        book = BookPages(volume, bodies, compared, url)
        book.plan(is_rehearsal=is_rehearsal)
        for path, page in book.pages.items():
            site.add_page(path, page)
        site.files.makers |= book.files | form_scripts(volume, volumes)
        site.files.makers[script_path(volume.book)] = partial(_engine_script, volume.compiled)
        site.unlisted |= book.unlisted
        site.nav.append({theme_text(volume.title): book.nav})
        written[volume] = book
    has_comparisons = _plan_comparisons(site, templates, compared, written)
    tools = {volume.name: book.tools for volume, book in written.items()}
    site.shelf = Links({}).resolve(
        templates.render("shelf.md", books=volumes, tools=tools, has_comparisons=has_comparisons), "index"
    )

    own = {path.casefold(): path for path in own_files}
    for path in (*site.pages, *(it for it in site.files if it not in ours)):
        stem = path.rpartition(".")[0].casefold()
        if clash := own.get(f"{stem}.md") or own.get(f"{stem}.html"):
            hint = "Give your page another name, or move it to another folder."
            raise Refusal(
                f"Your page {clash} has the address of one of the rulebook's own.", hint, code="site"
            )
    site.files.makers = {path: make for path, make in site.files.makers.items() if path.casefold() not in own}
    return site


def prepare_words(
    compiler: Compiler, compiled: Compiled, overrides: Path | None, *, is_rehearsal: bool
) -> None:
    """Fills the memory with what a book's pages say, whichever other books are on the site."""
    bodies, (volume,) = _bodies(overrides, compiler.library.memory), _volumes(compiler, [compiled])
    BookPages(volume, bodies, {}, None).prepare()
    _ = volume.all_notes, volume.notes  # asked for only to have them remembered
    checklist_of(volume, bodies.templates, with_handout=not is_rehearsal)


def prepare_scripts(compiled: Compiled) -> None:
    """Fills the memory with what a book's "Try it" loads."""
    forms_of(compiled)
    _engine_script(compiled)


def _bodies(overrides: Path | None, memory: Memory) -> Bodies:
    if overrides and overrides.is_dir():
        return Bodies(Templates(overrides, memory, **FILTERS))
    return _built_in(memory)


def _engine_script(compiled: Compiled) -> bytes:
    book, memory = compiled.book, compiled.memory
    key = "engine", book.name, list(book.declarations)
    return memory.by_logic(key, book.declarations, lambda: book_script(book, compiled.lowered)[1])


@lru_cache(1)
def _built_in(memory: Memory) -> Bodies:
    return Bodies(Templates(None, memory, **FILTERS))


def _volumes(compiler: Compiler, books: Sequence[Compiled]) -> list[Volume]:
    """Each book is followed by those that extend it."""
    made: dict[Compiled, Volume] = {}
    published = {each.name for each in books}

    def volume(compiled: Compiled) -> Volume:
        if compiled not in made:
            parent = volume(compiled.parent) if compiled.parent else None
            made[compiled] = Volume(compiler, compiled, parent, compiled.name in published)
        return made[compiled]

    def lineage(volume: Volume) -> list[tuple[bool, str]]:
        # A book that only gathers other books' patches comes after them.
        line = (*reversed(list(volume.ancestors())), volume)
        return [(bool(it.lenders), it.name) for it in line]

    volumes = sorted(map(volume, books), key=lineage)
    for each in volumes:
        each.shelf = {it.name: it for it in made.values()}
    return volumes


def _plan_comparisons(
    site: Site, templates: Templates, compared: Mapping[str, Comparison], books: Mapping[Volume, BookPages]
) -> bool:
    chapters = by_chapter(list(books), compared)
    for chapter in chapters:
        text = partial(_side_by_side, chapter, templates, books)
        site.add_page(f"{chapter.page}.md", PlannedPage(f"{chapter.title} · Side by side", text))
        site.unlisted.add(f"{chapter.page}.md")
    if chapters:
        index = f"{COMPARISONS}/index.md"
        text = partial(templates.render, "compare-index.md", chapters=chapters, books=list(books))
        site.add_page(index, PlannedPage("Compare the books", text))
        site.nav.append({"Compare the books": index})
    return bool(chapters)


def _side_by_side(chapter: ComparedChapter, templates: Templates, books: Mapping[Volume, BookPages]) -> str:
    page = chapter.page
    terms: dict[Volume, set[str]] = {}

    def printed_in(html: str, volume: Volume) -> Markup:
        return Markup(
            without_anchors(Links(volume.places).resolve(html, page, terms.setdefault(volume, set())))
        )

    text = templates.render("compare.md", chapter=chapter, books=list(books), printed_in=printed_in)
    return text + pop_ups("".join(books[volume].term_texts(found, page) for volume, found in terms.items()))
