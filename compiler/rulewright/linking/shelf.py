"""The books that can see one another, and what the names of books and patches mean among them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from attrs import frozen

from rulewright.diagnostics import Diagnostic, DiagnosticError, did_you_mean, error
from rulewright.linking.contents import Contents, WrittenPatch, contents_of
from rulewright.linking.model import ParsedBook, PatchRef
from rulewright.syntax import nodes

FindBook = Callable[[str], ParsedBook | None]


@frozen(eq=False)
class Ties:
    """A patch's `needs`, `excludes` and `after` lines, each with the place where it was written."""

    needs: tuple[tuple[PatchRef, nodes.PatchName], ...]
    excludes: tuple[tuple[PatchRef, nodes.PatchName], ...]
    after: tuple[tuple[PatchRef, nodes.PatchName], ...]
    diagnostics: tuple[Diagnostic, ...]


class Shelf:
    """The present books are one shelf. Each release is another, which holds what was frozen with it."""

    def __init__(self, find_book: FindBook, book_names: Callable[[], Iterable[str]]) -> None:
        self._find_book = find_book
        self._book_names = book_names
        self._contents: dict[str, Contents | None] = {}
        self._ties: dict[WrittenPatch, Ties] = {}

    def find(self, name: str) -> Contents | None:
        if name not in self._contents:
            found = self._find_book(name)
            # A book may answer to its folder's name too, and must still be the one book.
            if found is not None and self._contents.get(found.name) is None:
                self._contents[found.name] = contents_of(found.name, found.files, found.diagnostics)
            self._contents[name] = self._contents[found.name] if found else None
        return self._contents[name]

    def book(self, name: nodes.Name) -> Contents:
        found = self.find(name.text)
        if found is None:
            hint = did_you_mean(name.text, self._book_names()) or (
                "A book is a folder of .rule files beside this one, or one that ships with Rulewright."
            )
            raise DiagnosticError(
                error("unknown-name", name.span, f"There is no book named `{name.text}`.", hint)
            )
        return found

    def lineage(self, contents: Contents) -> Iterator[Contents]:
        """The book, then the one that it extends, and so on, as far as they can be found."""
        seen = set()
        next_book: Contents | None = contents
        while next_book is not None and next_book not in seen:
            seen.add(next_book)
            yield next_book
            next_book = self.find(next_book.extends.text) if next_book.extends else None

    def patch(self, name: nodes.PatchName, asker: Contents) -> WrittenPatch | None:
        """None for a patch that could not be read, which has been reported."""
        wanted = name.name.text
        book = self.book(name.book) if name.book else asker
        if found := self._visible_patch(book, wanted):
            return found
        if any(wanted in each.unreadable for each in self.lineage(book)):
            return None
        message = f"The book `{book.name}` has no patch named `{wanted}`."
        hint = did_you_mean(wanted, (each for ancestor in self.lineage(book) for each in ancestor.patches))
        if wanted in book.plain:
            hint = f"`{wanted}` is a declaration. It comes along with any patch that names it."
        elif hint is None and name.book is None:
            hint = f"For a patch of another book, write that book's name first: `book.{wanted}`."
        raise DiagnosticError(error("unknown-name", name.name.span, message, hint))

    def _visible_patch(self, book: Contents, name: str) -> WrittenPatch | None:
        """A book's own patch, else one that it takes or inherits."""
        for ancestor in self.lineage(book):
            if name in ancestor.patches:
                return ancestor.patches[name]
            for use in ancestor.uses:
                lender = self.find(use.book.text) if use.book and use.name.text == name else None
                if lender and name in lender.patches:
                    return lender.patches[name]
        return None

    def ties(self, written: WrittenPatch) -> Ties:
        if written not in self._ties:
            faults: list[Diagnostic] = []
            patch = written.patch
            needs, excludes, after = (
                tuple(
                    (found.ref, name)
                    for name in names
                    if (found := self.patch_or_report(name, written.home, faults))
                )
                for names in (patch.needs, patch.excludes, patch.after)
            )
            self._ties[written] = Ties(needs, excludes, after, tuple(faults))
        return self._ties[written]

    def written(self, ref: PatchRef) -> WrittenPatch:
        """Of a patch that has been found before."""
        home = self.find(ref.book)
        assert home is not None
        return home.patches[ref.name]

    def patch_or_report(
        self, name: nodes.PatchName, asker: Contents, faults: list[Diagnostic]
    ) -> WrittenPatch | None:
        try:
            return self.patch(name, asker)
        except DiagnosticError as fault:
            faults.append(fault.diagnostic)
            return None

    def drawn_on(self, contents: Contents) -> list[Contents]:
        """The book and every book that it names, or that those name."""
        found = [contents]
        for book in found:
            patches = [written.patch for written in book.patches.values()]
            ties = [name for patch in patches for name in (*patch.needs, *patch.excludes, *patch.after)]
            for name in (book.extends, *(each.book for each in (*book.uses, *ties))):
                other = self.find(name.text) if name else None
                if other is not None and other not in found:
                    found.append(other)
        return found
