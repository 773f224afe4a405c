"""A book's frozen releases. Each is compiled only if it must be, and is let go soon after."""

from __future__ import annotations

import gc
from pathlib import Path

from attrs import frozen

from rulewright.pipeline import Compiled, Compiler
from rulewright.reading import Library
from rulewright.reading.releases import folder_digest
from rulewright.syntax import nodes

# The release that was compiled last. While serving, each save is compared with the same one.
_latest: dict[object, Compiled] = {}
_MOST_KEPT = 2  # a release's notes set it beside the one before


@frozen
class Frozen:
    """What a history needs of a release, short of its notes."""

    problem: str | None = None  # why it does not build
    written_version: str | None = None  # in its `book` block
    based_on: str | None = None  # the title of the book that it extends
    block: nodes.Release | None = None  # its own `release` block


class Archive:
    def __init__(self, library: Library, name: str) -> None:
        book = library.find(name)
        self.folders = book.releases if book else {}
        self._library = library
        self._name = name
        self._sources = {version: (name, folder_digest(folder)) for version, folder in self.folders.items()}
        self._kept: dict[str, Compiled] = {}

    def sources(self, version: str) -> object:
        """Changes with any file of the release."""
        return self._sources[version]

    def frozen(self, version: str) -> Frozen:
        key = "frozen", self.sources(version)
        return self._library.memory.get(key, lambda: _frozen(self.book(version), version))

    def book(self, version: str) -> Compiled:
        if version not in self._kept:
            if len(self._kept) == _MOST_KEPT:
                del self._kept[next(iter(self._kept))]
                gc.collect()  # a book is full of circles, and would wait long for the collector's own turn
            self._kept[version] = self._compiled(version)
        return self._kept[version]

    def _compiled(self, version: str) -> Compiled:
        memory = self._library.memory
        key = memory, self.folders[version], self.sources(version)
        if key in _latest:
            return _latest[key]
        _latest.clear()
        # A compiler keeps all that it has read, so each release has one of its own.
        book = Compiler(self._library.again()).book(f"{self._name}@{version}")
        if memory.keeps:
            _latest[key] = book
        return book

    def let_go(self) -> None:
        self._kept.clear()


def _frozen(book: Compiled, version: str) -> Frozen:
    if not book.ok:
        first = next(each for each in book.diagnostics if each.severity == "error")
        where = f"{Path(first.span.source.path).name}, line {first.span.line}"
        return Frozen(f"The frozen files of this release do not build ({where}): {first.message}")
    block = next((each for each in book.linked.releases if each.version == version), None)
    return Frozen(None, book.book.version, book.parent.book.title if book.parent else None, block)
