"""The MkDocs plugin. It only hands MkDocs the pages that `pages.plan_site` gives."""

import logging
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from itertools import filterfalse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Environment
from mkdocs.config import config_options
from mkdocs.config.base import Config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, event_priority
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page

from rulewright.diagnostics import Diagnostic, DiagnosticError, has_errors
from rulewright.diagnostics.errors import Refusal, RulesError
from rulewright.pipeline import Compiled, Compiler
from rulewright.reading import Library
from rulewright.reading.decoding import decode, plain_newlines
from rulewright.site import settings
from rulewright.site.assets import STYLES
from rulewright.site.book_pages import titled
from rulewright.site.colours import palette_styles
from rulewright.site.markup import BLOCK
from rulewright.site.pages import Site, plan_site
from rulewright.site.preview import Outcome, Preview
from rulewright.site.project import TEMPLATES
from rulewright.site.proofing import Proofs, anchors_in, broken
from rulewright.site.prose import text_of
from rulewright.site.rendering import CompiledTemplates
from rulewright.site.search import OWN_PAGES, OwnPage
from rulewright.site.shells import Shells
from rulewright.site.stock_theme import is_stock, keep_environment
from rulewright.site.watching import Watcher
from rulewright.storage.folders import write_manifest
from rulewright.storage.garbage import collect_seldom, collect_sooner
from rulewright.storage.memory import Memory

if TYPE_CHECKING:  # it is slow to import, and a build has no server
    from mkdocs.livereload import LiveReloadServer

_log = logging.getLogger("mkdocs.plugins.rulewright")

_HELD = '<div class="rw-held"></div>'
_LEFT_OUT = (InclusionLevel.EXCLUDED, InclusionLevel.DRAFT)
_INDENT = re.compile(r"\n\s+")
_UNUSED_THEME_FILES = re.compile(r"assets/(javascripts/(lunr|workers)/|(javascripts|stylesheets)/.*\.map$)")


class Options(Config):  # type: ignore[no-untyped-call]
    rules = config_options.Type(str, default="rules")
    templates = config_options.Type(str, default=TEMPLATES)


class RulewrightPlugin(BasePlugin[Options]):  # type: ignore[no-untyped-call]
    """The command line sets `books` when it has compiled them already, or `rules` to name their folder.

    Given `read_later`, which has MkDocs read a page, it puts off its own pages and files until `fill_in`.
    """

    def __init__(self) -> None:
        self.books: tuple[Compiler, Sequence[Compiled]] | None = None
        self.rules: Path | None = None
        self.progress: Callable[[str], None] | None = None
        self.is_rehearsal = False
        self.read_later: Callable[[Page], None] | None = None
        self.problem: RulesError | None = None
        self._serving = False
        self._compiler: Compiler | None = None
        self._site: Site | None = None
        self._made_from: tuple[Compiler, Sequence[Compiled]] | None = None
        self._proofs: Proofs | None = None
        self._put_off: dict[str, Callable[[], bytes]] = {}
        self._nav: Navigation | None = None
        self._shells: Shells | None = None
        self._warnings: list[Diagnostic] = []
        self._pages: dict[str, str] = {}
        self._preview: Preview | None = None
        self._watcher: Watcher | None = None
        self._watched: list[Path] = []

    def on_startup(self, *, command: str, dirty: bool) -> None:
        # MkDocs keeps one instance for a whole process, and only its compiler should outlast a command.
        self.books = self.rules = self.progress = self.read_later = self.problem = None
        self.is_rehearsal = False
        self._serving = command == "serve"

    @event_priority(100)
    def on_config(self, config: MkDocsConfig) -> None:
        settings.complete(config)
        if is_stock(config):
            keep_environment(config.theme)

    def folders(self, config: MkDocsConfig) -> tuple[Path, Path]:
        """Where the rules and the author's templates are."""
        project = Path(config.config_file_path).parent
        return self.rules or project / self.config.rules, project / self.config.templates

    def make(self, config: MkDocsConfig, own: Sequence[str]) -> Site:
        rules, templates = self.folders(config)
        compiler, books = self._made_from = self.books or self._compile(rules)
        name, url = config.site_name, config.site_url
        site = plan_site(compiler, books, name, url, templates, own, is_rehearsal=self.is_rehearsal)
        if styles := site.files.makers.get(STYLES):
            colours = palette_styles(config.theme["palette"]).encode()
            site.files.makers[STYLES] = lambda: styles() + colours
        if not self.read_later:
            site.make_all(self.progress)
        return site

    def _compile(self, rules: Path) -> tuple[Compiler, Sequence[Compiled]]:
        (collect_sooner if self._serving else collect_seldom)()
        library = Library(
            rules, memory=self._compiler.library.memory if self._compiler else Memory.in_cache()
        )
        self._compiler = self._compiler.refreshed(library) if self._compiler else Compiler(library)
        books, diagnostics = self._compiler.survey()
        if has_errors(diagnostics):
            raise RulesError(diagnostics)
        self._warnings = diagnostics
        return self._compiler, books

    def on_files(self, files: Files, *, config: MkDocsConfig) -> Files:
        self._site, self._pages, self._warnings, self.problem, self._put_off = None, {}, [], None, {}
        try:
            own = own_files(files, config)
            self._site = self.make(config, [file.src_uri for file in own])
        except Exception as failure:
            if not self._serving and not isinstance(failure, RulesError | DiagnosticError):
                raise
            self.problem = as_problem(failure)
            if not self._serving:
                raise PluginError(str(self.problem)) from None
            _log.info("%s", self.problem)
            config.nav = []
            return Files([])  # the preview shows the problem at every address

        site = self._site
        files = Files(file for file in files if not _is_unused(file, config))
        front = next((file for file in own if file.src_uri in ("index.md", "README.md")), None)
        front_page = site.front_page(front.content_string if front else None).encode()
        if front:
            files.remove(front)
        self._add(site.pages, files, config)
        files.append(
            File.generated(config, "index.md", content=front_page, inclusion=InclusionLevel.INCLUDED)
        )
        self._add(site.files, files, config)
        config.nav = settings.navigation(config.nav, listed_pages(own), site.nav)
        return files

    def _add(self, contents: Mapping[str, bytes], files: Files, config: MkDocsConfig) -> None:
        assert self._site is not None
        for path in contents:
            if self.read_later:
                self._put_off[path] = partial(contents.__getitem__, path)
                content = titled(self._site.titles.get(path, ""), "").encode()
            else:
                content = contents[path]
            inclusion = InclusionLevel.NOT_IN_NAV if path in self._site.unlisted else InclusionLevel.INCLUDED
            files.append(File.generated(config, path, content=content, inclusion=inclusion))

    def is_put_off(self, file: File) -> bool:
        return file.src_uri in self._put_off

    def fill_in(self, file: File) -> None:
        if make := self._put_off.pop(file.src_uri, None):
            file.content_bytes = make()

    # Python-Markdown would read every block of HTML twice only to leave it as it is, and MkDocs would keep
    # two copies of it. So the blocks are held back until their page is written.

    @event_priority(100)
    def on_page_markdown(self, markdown: str, /, *, page: Page, **_: Any) -> str:
        return BLOCK.sub(_HELD, markdown) if self._is_ours(page) else markdown

    def on_page_content(self, html: str, /, *, page: Page, **_: Any) -> None:
        if self._site and not self._is_ours(page):
            section = [OWN_PAGES, *(it.title for it in page.ancestors)][-1] or OWN_PAGES
            self._site.own_pages.append(OwnPage(section, page.url, page.title or "", html))

    def _anchors_of(self, page: Page) -> set[str]:
        """MkDocs is told of those in the blocks too, as it checks links itself."""
        if self._is_ours(page):
            if self.read_later:
                self.read_later(page)
            page.present_anchor_ids = anchors_in(page.file.content_string) | (
                page.present_anchor_ids or set()
            )
        return page.present_anchor_ids or set()

    def _is_ours(self, page: Page) -> bool:
        return self._site is not None and page.file.src_uri in self._site.pages

    def on_nav(self, nav: Navigation, /, **_: Any) -> None:
        self._nav, self._shells = nav, None

    def on_env(self, env: Environment, /, *, config: MkDocsConfig, files: Files) -> None:
        if self._site and self._made_from:
            self._add(self._site.search, files, config)
            memory = self._made_from[0].library.memory
            env.bytecode_cache = CompiledTemplates(memory)
            has_config = Path(config.config_file_path).is_file()
            docs = Path(config.docs_dir) if has_config else None
            paths = [file.dest_uri for file in files if file.inclusion not in _LEFT_OUT]
            pages = [file.page for file in files if file.page]
            read = [page for page in pages if not self.is_put_off(page.file)]
            anchors = {page.file.dest_uri: cache(partial(self._anchors_of, page)) for page in pages}
            for target in [it for page in read for it in page.links_to_anchors or () if it.page]:
                anchors[target.dest_uri]()
            self._proofs = Proofs(*self._made_from, paths, anchors, docs)
            self._warnings += [*self._proofs.of_prose(), *self._proofs.of_settings(config)]
            for page in filterfalse(self._is_ours, pages):
                self._warnings += self._proofs.of_page(page)
            self._pages = {page.file.dest_uri: text_of(str(page.title)) for page in pages}
            if self._nav is not None and is_stock(config):
                self._shells = Shells(memory, config, self._nav, read)

    @event_priority(100)
    def on_post_page(self, output: str, /, *, page: Page, **_: Any) -> str:
        output = self._shells.of(page, output) if self._shells else output
        # Without this the theme asks a repository's host for its stars.
        output = output.replace(' data-md-component="source"', "")
        if not self._is_ours(page):
            return output
        if "<pre" not in output:
            output = _INDENT.sub("\n", output)  # half of the weight of the theme's HTML
        blocks = iter(BLOCK.findall(page.file.content_string))
        return re.sub(_HELD, lambda _: next(blocks, ""), output)

    def on_post_build(self, *, config: MkDocsConfig) -> None:
        if self._warnings:  # not as MkDocs' warnings, which would fail a strict build
            _log.info("%s", RulesError(self._warnings))
        if self._serving:
            self._watched = self.sources(config)
        if self._preview and self._watcher:
            self._preview.show(self.outcome())
            self._watcher.wait_for_locks(self.outcome().errors)
        # So that `rulewright build` may replace what a plain `mkdocs build` wrote.
        if self._compiler and not self._serving and not self.books:
            write_manifest(Path(config.site_dir), self._compiler.library.names)

    def on_serve(self, server: "LiveReloadServer", /, *, config: MkDocsConfig, **_: Any) -> None:
        """Only plain `mkdocs serve` comes here."""
        self._preview = Preview(server)
        self._preview.show(self.outcome())
        self._watcher = Watcher(server, lambda: self._watched)
        self._watcher.start()

    def on_shutdown(self) -> None:
        if self._watcher:
            self._watcher.stop()
        self._preview = self._watcher = None

    def sources(self, config: MkDocsConfig) -> list[Path]:
        """What the site is made from, or would be if it were there."""
        rules, templates = self.folders(config)
        read = self._compiler.library.files_read() if self._compiler else ()
        others = {path.parent for path in read if rules.resolve() not in path.resolve().parents}
        theirs = [config.docs_dir, config.theme.custom_dir, *config.watch]
        docs = Path(config.config_file_path).with_name("docs")
        return [rules, templates, docs, *others, *map(Path, filter(None, theirs))]

    def outcome(self, notices: Sequence[str] = ()) -> Outcome:
        """Of the last build. `notices` are MkDocs' own warnings."""
        if self.problem or not self._proofs:
            return Outcome(self.problem.diagnostics if self.problem else (), (), {})
        theirs = [broken(notice) for notice in notices if not self._proofs.is_about_other_book(notice)]
        return Outcome((), [*self._warnings, *theirs], self._pages)


def as_problem(failure: Exception) -> RulesError:
    """While serving, even a fault of our own becomes a page: an exception would leave the browser waiting."""
    if isinstance(failure, RulesError):
        return failure
    if isinstance(failure, DiagnosticError):
        return RulesError([failure.diagnostic])
    message = f"The rulebook could not be built ({type(failure).__name__}: {failure})."
    return Refusal(message, "Run `rulewright build` to learn more.", code="internal")


def _is_unused(file: File, config: MkDocsConfig) -> bool:
    return file.src_dir != config.docs_dir and _UNUSED_THEME_FILES.match(file.src_uri) is not None


def own_files(files: Files, config: MkDocsConfig) -> list[File]:
    """Those in the author's `docs` folder that are to be published, with the pages decoded."""
    own = [file for file in files if file.src_dir == config.docs_dir and file.inclusion not in _LEFT_OUT]
    for page in filter(File.is_documentation_page, own):
        _decode(page)
    return own


def listed_pages(own: Sequence[File]) -> list[str]:
    return [
        it.src_uri
        for it in own
        if it.is_documentation_page() and it.inclusion is not InclusionLevel.NOT_IN_NAV
    ]


def _decode(page: File) -> None:
    """A page is read as rule files are, however the editor saved it. MkDocs itself reads only UTF-8."""
    saved = page.content_bytes
    if b"\0" in saved or saved.decode("utf-8", "ignore").encode() != saved:
        page.content_string = plain_newlines(decode(saved, Path(page.abs_src_path or page.src_uri)))
