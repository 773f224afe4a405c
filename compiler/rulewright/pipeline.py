"""The whole compiler, in order: read, link, check; then English, Python and figures as they are wanted."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from attrs import evolve

from rulewright.checking import Checked, check
from rulewright.checking.book import Book
from rulewright.checking.expressions import Expression
from rulewright.diagnostics import Diagnostic, DiagnosticError, has_errors
from rulewright.errors import RulesError, in_order
from rulewright.linking import Linker
from rulewright.linking.model import LinkedBook, Origin, PatchRef
from rulewright.reading import Library
from rulewright.source import Source
from rulewright.syntax import parse_expression

if TYPE_CHECKING:
    from rulewright.english import English
    from rulewright.figures.working import Figures
    from rulewright.python.program import Program
    from rulewright.verifying import CompiledPatch, OnProgress, Verifier

    FiguresByPatch = dict[PatchRef | None, Figures]  # of each patch alone, and under None of the whole book

NOBODY = Origin("")


class Compiler:
    """Compiles the books of one library, each once."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self.linker = Linker(library.find, library.known_names)
        self._books: dict[tuple[str, tuple[str, ...]], Compiled] = {}
        self._earlier: dict[tuple[str, tuple[str, ...]], FiguresByPatch] = {}

    def book(self, name: str, extra: Sequence[str] = ()) -> Compiled:
        """A book, with the `extra` patches on top. Raises `RulesError` only if there is no such book."""
        key = name, tuple(extra)
        if key not in self._books:
            try:
                linked, diagnostics = self.linker.book(name, extra)  # reads and parses what it needs
            except DiagnosticError as failure:
                raise RulesError([failure.diagnostic]) from None
            release = name.partition("/")[0] + "/" if "@" in name else ""
            parent = self.book(release + linked.parent.name) if linked.parent else None
            # A patch given from outside may well change the answers of the book's own examples.
            owner = NOBODY if extra else Origin(linked.name)
            compiled = self._books[key] = Compiled(name, self.linker, linked, diagnostics, parent, owner)
            compiled.earlier = self._earlier.get(key, {})
        return self._books[key]

    def patch(self, compiled: Compiled, ref: PatchRef) -> CompiledPatch:
        """One of a book's patches, taken alone."""
        return compiled.verifier.patch(ref)

    def diagnose(self, compiled: Compiled, progress: OnProgress | None = None) -> list[Diagnostic]:
        """All that is wrong with a book: this also runs its examples, and tries each of its patches alone."""
        return compiled.verifier.diagnostics(progress) if compiled.ok else compiled.diagnostics

    def survey(
        self, names: Iterable[str] | None = None, progress: OnProgress | None = None
    ) -> tuple[list[Compiled], list[Diagnostic]]:
        """The library's own books, or those named, and all that is wrong with them."""
        books, found = [], [*self.library.diagnostics]
        for name in self.library.names if names is None else names:
            try:
                books.append(self.book(name))
                found += self.diagnose(books[-1], progress)
            except RulesError as failure:
                found += failure.diagnostics
        return books, in_order(found)

    def refreshed(self, library: Library) -> Compiler:
        """A compiler for the files as they are now. It keeps the books and figures that are unchanged."""
        fresh = Compiler(library)
        fresh._earlier = dict(self._earlier)
        for (name, extra), compiled in self._books.items():
            if compiled.ok and not extra and library.matches(self._digests(compiled)):
                fresh._books[name, extra] = compiled
            elif "figures" in vars(compiled):
                fresh._earlier[name, extra] = {None: compiled.figures, **compiled.verifier.patch_figures()}
        return fresh

    def _digests(self, compiled: Compiled) -> dict[str, str | None]:
        name = compiled.name
        sources = [name.partition("/")[0]] if "@" in name else compiled.linker.drawn_on(name)
        return {each: files.digest if (files := self.library.find(each)) else None for each in sources}


class Compiled:
    """A checked book. The back ends are never given one that has errors."""

    def __init__(
        self,
        name: str,
        linker: Linker,
        linked: LinkedBook,
        diagnostics: Iterable[Diagnostic],
        parent: Compiled | None,
        owner: Origin,
    ) -> None:
        self.name = name
        self.linker = linker
        self.linked = linked
        self.parent = parent
        self.owner = owner  # whose examples must hold here
        self.earlier: FiguresByPatch = {}  # as they were before the book's last edit
        if not linked.complete:
            # Without the book that it extends, nearly every name would be reported as unknown.
            linked = evolve(
                linked, header=None, entries={}, chapters=(), applied=(), offered=(), releases=(), parent=None
            )
            parent = None
        base = parent.checked if parent else None
        self.checked: Checked = check(
            linked, base, owner=owner, stage=lambda count: linker.first(linked, count)[0]
        )
        self.book: Book = self.checked.book
        inherited = [each for each in parent.diagnostics if each.severity == "error"] if parent else []
        self.diagnostics: list[Diagnostic] = in_order([*inherited, *diagnostics, *self.checked.diagnostics])
        self.ok = not has_errors(self.diagnostics)

    @cached_property
    def english(self) -> English:
        from rulewright.english import English

        return English(self._sound_book())

    @cached_property
    def program(self) -> Program:
        from rulewright.python.program import Program

        return Program(self._sound_book())

    @cached_property
    def figures(self) -> Figures:
        from rulewright.figures.working import Figures

        base = self.parent.figures if self.parent else None
        figures = Figures(self._sound_book(), self.program, self.english, base)
        if None in self.earlier:
            figures.succeed(self.earlier[None])
        return figures

    @cached_property
    def verifier(self) -> Verifier:
        from rulewright.verifying import Verifier

        return Verifier(self)

    def question(self, text: str) -> Expression:
        return typed_question(self.checked, text)

    def _sound_book(self) -> Book:
        if not self.ok:
            raise RulesError(self.diagnostics)
        return self.book


def typed_question(checked: Checked, text: str) -> Expression:
    """Types an expression against a book. Raises `RulesError` if it is wrong."""
    try:
        expression, diagnostics = checked.question(parse_expression(Source("question", text)))
    except DiagnosticError as failure:
        raise RulesError([failure.diagnostic]) from None
    if has_errors(diagnostics):
        raise RulesError(diagnostics)
    return expression
