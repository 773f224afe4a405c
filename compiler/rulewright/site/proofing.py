"""Finds what would be broken on a site that builds: pictures, links, the logo and colours."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from html import unescape
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote, urlsplit

from markdown.extensions.toc import slugify

from rulewright.diagnostics import Diagnostic, did_you_mean, listed, warning
from rulewright.diagnostics.source import NOWHERE, Source, Span
from rulewright.naming.addresses import book_folder
from rulewright.pipeline import Compiled, Compiler
from rulewright.reading.decoding import decode, plain_newlines
from rulewright.reading.folders import folded, on_disk
from rulewright.site import colours
from rulewright.site.deferred import Deferred
from rulewright.site.prose import addresses_in
from rulewright.syntax import nodes
from rulewright.syntax.walk import children

if TYPE_CHECKING:
    from mkdocs.config.defaults import MkDocsConfig
    from mkdocs.structure.pages import Page

_ID = re.compile(r' id="([^"]*)"')
_HEADING = re.compile(r"^#+ (.*?)(?: \{ (?:#(\S+) )?.*\})?$", re.MULTILINE)  # see `markup.heading`
_WRITTEN_LAST = ("index.html", "sitemap.xml", "404.html")
_WORKED_OUT = "\ufffc"  # stands for a figure or a `[[link]]` in prose


def broken(message: str, hint: str | None = None, span: Span = NOWHERE) -> Diagnostic:
    return warning("broken-on-site", span, message, hint)


def anchors_in(page: str) -> set[str]:
    """Of one of our own pages, before MkDocs has read it."""
    headings = {id.replace("\\", "") or slugify(unescape(text), "-") for text, id in _HEADING.findall(page)}
    return {*_ID.findall(page), *headings}


class Proofs:
    """`paths` are those of all the site's files, and `anchors` find those of each page, if a link needs them.

    `docs` is the author's folder, if the site has one.
    """

    def __init__(
        self,
        compiler: Compiler,
        books: Sequence[Compiled],
        paths: Iterable[str],
        anchors: Mapping[str, Callable[[], Collection[str]]],
        docs: Path | None,
    ) -> None:
        self._anchors = Deferred({_as_published(page): find for page, find in anchors.items()})
        self._compiler, self._books, self._docs = compiler, books, docs
        self._paths = {*_WRITTEN_LAST, *map(_as_published, paths)}
        built = {compiled.name for compiled in books}
        self._other_books = {book_folder(name) for name in compiler.library.names if name not in built}

    def of_prose(self) -> Iterator[Diagnostic]:
        """In the author's own books, whose files can be mended."""
        library = self._compiler.library
        names = [name for book in self._books for name in self._compiler.linker.drawn_on(book.name)]
        for files in map(library.find, [name for name in dict.fromkeys(names) if "@" not in name]):
            for file in files.files if files and not library.is_shipped(files) else ():
                for prose in _prose_in(file):
                    yield from self._of_one(prose)

    def _of_one(self, prose: nodes.Prose) -> Iterator[Diagnostic]:
        text = "".join(part.text if isinstance(part, nodes.Words) else _WORKED_OUT for part in prose.parts)
        for kind, url in addresses_in(text) if "](" in text or "]:" in text else ():
            written = unquote(url)
            span = _place_of(prose.span, written, url)
            if kind == "unread":
                hint = "Put it in the `docs` folder, and write its path from there: `images/wheel.png`."
                yield broken(
                    "This picture's address cannot be used, so it prints as it is typed.", hint, span
                )
            elif _WORKED_OUT not in written and (path := self._missing(url)):
                beside = on_disk(Path(prose.span.source.path).parent, path)
                what = "picture" if kind == "picture" else "page or file"
                yield broken(f"The site has no {what} `{path}`.", self._advice(path, beside), span)
            elif _WORKED_OUT not in written and kind == "link":
                yield from self._of_anchor(url, span)

    def of_page(self, page: "Page") -> Iterator[Diagnostic]:
        """The anchors in one of the author's pages. MkDocs itself warns of its other addresses."""
        text = page.file.content_string
        whole = Span(Source(page.file.abs_src_path or page.file.src_uri, text), 0, len(text))
        for target, links in (page.links_to_anchors or {}).items():
            for anchor, written in links.items():
                yield from self._of_anchor(
                    f"{quote(target.src_uri)}#{anchor}", _place_of(whole, written), target.dest_uri
                )

    def _of_anchor(self, url: str, span: Span, published: str | None = None) -> Iterator[Diagnostic]:
        parts = urlsplit(url)
        path, anchor = unquote(parts.path), unquote(parts.fragment)
        # A browser knows `top` for itself, and what has `=` in it is for a page's script.
        if parts.scheme or parts.netloc or anchor in ("", "top") or "=" in anchor:
            return
        plain = published or _as_published(posixpath.normpath(path))
        known = self._anchors.get(plain if plain in self._anchors else f"{plain}/index.html")
        if not path:  # prose is printed on several pages, so any may be the one that is meant
            known = set().union(*self._anchors.values())
        if known is not None and anchor not in known:
            where = f"`{path}`" if path else "The site"
            hint = did_you_mean(anchor, known) or "To link to a rule or a table, write its name: `[[name]]`."
            yield broken(f"{where} has no place called `#{anchor}`.", hint, span)

    def of_settings(self, config: "MkDocsConfig") -> Iterator[Diagnostic]:
        file = Path(config.config_file_path)
        text = plain_newlines(decode(file.read_bytes(), file)) if file.is_file() else ""
        whole = Span(Source(str(file), text), 0, len(text))
        named = {config.theme.get(key): key for key in ("favicon", "logo")}
        named |= dict.fromkeys(config.extra_css, "style sheet")
        named |= dict.fromkeys(map(str, config.extra_javascript), "script")
        for url, what in named.items():
            if url and (path := self._missing(url)):
                advice = self._advice(path, on_disk(file.parent, path))
                yield broken(f"The site has no {what} `{path}`.", advice, _place_of(whole, url))
        for role, value in colours.chosen(config.theme["palette"]):
            if not colours.is_known(value) and not self._is_styled(value, config.extra_css):
                yield _unknown_colour(role, value, whole)

    def is_about_other_book(self, notice: str) -> bool:
        """MkDocs knows only the books of this build."""
        return any(re.search(rf"['/]{re.escape(folder)}/", notice) for folder in self._other_books)

    def _is_styled(self, colour: object, sheets: Iterable[str]) -> bool:
        """An author's style sheet may give a name of their own its colours."""
        paths = [self._docs / sheet for sheet in sheets] if self._docs and colour else []
        pattern = rf"data-md-color-\w+\W+{re.escape(str(colour))}\b".encode()
        return any(path.is_file() and re.search(pattern, path.read_bytes()) for path in paths)

    def _missing(self, url: str) -> str | None:
        """The path in an address, unless it is on the site or no concern of the site's."""
        parts = urlsplit(url)
        path = unquote(parts.path)
        if parts.scheme or parts.netloc or not path:
            return None
        if path.startswith("/"):  # from the host's root, which is the site's only if it has no sub-path
            return path if _as_published(path[1:]) in self._paths else None
        plain = _as_published(posixpath.normpath(path))
        is_there = plain in self._paths or f"{plain}/index.html" in self._paths or plain == "."
        return None if is_there or plain.partition("/")[0] in self._other_books else path

    def _advice(self, path: str, beside: Path) -> str:
        plain = posixpath.normpath(path.replace("\\", "/")).lstrip("/")
        names = {re.sub(r"\.html$", ".md", it) if plain.endswith(".md") else it for it in self._paths}
        if alike := _first(names, plain, folded):
            reason = "A web host tells capitals from small letters."
            if "\\" in path:
                reason = "An address has forward slashes."
            elif path.startswith("/"):
                reason = "With a slash in front, it is lost when the site is not at the root of its host."
            return f"Write `{alike}`. {reason}"
        if alike := _first(names, plain, lambda it: folded(posixpath.basename(it))):
            return f"Write `{alike}`. An address starts in the `docs` folder."
        if path.startswith("www."):
            return f"For another site, write `https://{path}`."
        if self._docs is None:
            return "Your own files go in a `docs` folder beside the rules, which needs a `mkdocs.yml` too."
        if beside.is_file():
            return (
                f"Move it to `{self._docs.name}/{plain.replace('../', '')}`. Only that folder is published."
            )
        same_kind = [it for it in names if it.endswith(posixpath.splitext(plain)[1]) and "assets/" not in it]
        return did_you_mean(plain, same_kind) or f"It is looked for in the `{self._docs.name}` folder."


def _first(names: Collection[str], wanted: str, key: Callable[[str], str]) -> str | None:
    return min((name for name in names if key(name) == key(wanted)), default=None)


def _as_published(path: str) -> str:
    return re.sub(r"\.md$", ".html", path)


def _prose_in(node: nodes.Node) -> Iterator[nodes.Prose]:
    if isinstance(node, nodes.Prose):
        yield node
    else:
        for child in children(node):
            yield from _prose_in(child)


def _place_of(within: Span, *spellings: str) -> Span:
    for spelling in spellings:
        if found := re.search(rf"(?<![\w/\\.-]){re.escape(spelling)}", within.text):
            return Span(within.source, within.start + found.start(), within.start + found.end())
    return Span(within.source, within.start, within.start)


def _unknown_colour(role: str, value: object, config: Span) -> Diagnostic:
    names = [name.replace("-", " ") for name in (*colours.NAMED, "black", "white")]
    hint = f'Give a code in quotes, such as "#003366", or one of these: {listed(names, "or")}.'
    if value is None:
        hint = f'A `#` starts a comment there, so put the code in quotes: `{role}: "#003366"`.'
    message = f"`{role}` has no colour that the theme knows, so it is drawn in indigo."
    return broken(message, hint, _place_of(config, f"{role}: {value}", f"{role}:", str(value)))
