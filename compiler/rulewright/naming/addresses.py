"""Where things are on the site. Every address is relative to the site's root.

A permanent link names no chapter, and the page that it leads to knows every former name, so it outlives
renames and moves. `BookAddresses` gives the place where a thing is printed today.
"""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple, get_args
from urllib.parse import quote
from zlib import crc32

from rulewright.naming.names import name_from

BookPage = Literal[
    "index",
    "go",
    "a-z",
    "changes",
    "releases",
    "rulings",
    "checklist",
    "print",
    "quick-reference",
    "army_sheet",
]

COMPARISONS = "compare"

_LONGEST_SLUG = 50  # letters of up to four bytes each, within a file name's 255
_WINDOWS_DEVICES = {"con", "prn", "aux", "nul"} | {f"{port}{n}" for port in ("com", "lpt") for n in range(10)}
_SITE_FOLDERS = {"assets", "search", "templates", COMPARISONS}


class Address(NamedTuple):
    page: str  # a path without its extension: "runic/magic"
    anchor: str = ""

    @property
    def url(self) -> str:
        return f"{_quoted(self.page)}.html" + (f"#{_quoted(self.anchor)}" if self.anchor else "")


@lru_cache(maxsize=16384)  # a site has far more links than places
def _quoted(text: str) -> str:
    return quote(text)


def permanent_link(book: str, name: str, part: str | None = None) -> str:
    """Of a declaration, or of one of its rows or members: `runic/go.html#weapons.longbow`."""
    return book_page(book, "go", anchor(name, part)).url


def patch_link(book: str, patch: str) -> str:
    """The permanent link of a patch. `book` is the one that wrote it."""
    return book_page(book, "go", patch_anchor(book, patch)).url


def anchor(name: str, part: str | None = None) -> str:
    # The theme's own ids start with two underscores. No name holds a hyphen, so all of ours do.
    start = f"name-{name}" if name.startswith("__") else name
    return start if part is None else f"{start}.{part}"


def patch_anchor(book: str, patch: str) -> str:
    return f"patch-{book}.{patch}"


def change_anchor(name: str) -> str:
    return f"change-{name}"


def book_page(book: str, page: BookPage, anchor: str = "") -> Address:
    return Address(f"{book_folder(book)}/{page}", anchor)


def book_folder(book: str) -> str:
    """The book's name if every file system keeps it apart from all others; else a slug and a checksum."""
    plain = slug(book).replace("-", "_")
    if plain == book and plain not in _SITE_FOLDERS | _WINDOWS_DEVICES:
        return plain
    return f"{plain or 'book'}-{crc32(book.encode(errors='replace')):08x}"


def slug(title: str) -> str:
    folded = unicodedata.normalize("NFKC", title).casefold()
    return name_from(folded).replace("_", "-")[:_LONGEST_SLUG].strip("-")


def comparison_pages(chapters: Iterable[str]) -> dict[str, str]:
    """The pages that set the books side by side, by chapter."""
    return _chapter_pages(COMPARISONS, chapters)


def calculator_pages(book: str, rules: Iterable[str]) -> dict[str, Address]:
    """By each rule's first name. No chapter's page has an underscore."""
    pages = _chapter_pages("", rules)
    return {rule: Address(f"{book_folder(book)}/calculator_{page[1:]}") for rule, page in pages.items()}


def _chapter_pages(folder: str, chapters: Iterable[str]) -> dict[str, str]:
    pages = {}
    taken = {*get_args(BookPage), *_WINDOWS_DEVICES}
    for title in dict.fromkeys(chapters):
        stem = page = slug(title) or "chapter"
        number = 1
        while page in taken:
            number += 1
            page = f"{stem}-{number}"
        taken.add(page)
        pages[title] = f"{folder}/{page}"
    return pages


class BookAddresses:
    """The pages of one book, given its chapters' titles in reading order."""

    def __init__(self, book: str, chapters: Iterable[str]) -> None:
        self.book = book
        self._pages = _chapter_pages(book_folder(book), chapters)

    def chapter(self, title: str) -> Address:
        return Address(self._pages[title])

    def declaration(self, chapter: str, name: str, part: str | None = None) -> Address:
        return Address(self._pages[chapter], anchor(name, part))

    def patch(self, book: str, name: str) -> Address:
        """The note on a patch that this book applies or offers. `book` is the one that wrote it."""
        return book_page(self.book, "changes", patch_anchor(book, name))
